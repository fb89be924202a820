"""Loading the Python files that a user names, and pointing at their lines."""

import importlib.util
import sys
import sysconfig
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from ..solvers.errors import BadInput, one_of

_NOT_THE_USERS = (
    *(Path(__file__).resolve().parents[1] / name for name in ("solvers", "verify", "cli")),
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib")),
)


def load_module(path: str | Path) -> ModuleType:
    """Run a file as a module, with its folder importable as it is for a script."""
    file = Path(path).resolve()
    spec = importlib.util.spec_from_file_location(f"_proxlemma_user_{file.stem}", file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise BadInput(
            f"{path} is not a Python file" if file.exists() else f"{path} does not exist"
        )
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BadInput(f"cannot load {path}: {describe_error(error)}") from error
    return module


def load_object(reference: str) -> Any:
    """The object that FILE.py:NAME names."""
    path, colon, name = reference.rpartition(":")
    if not colon or not name.isidentifier():
        raise BadInput(f"{reference!r} should have the form FILE.py:NAME")
    members = {k: v for k, v in vars(load_module(path)).items() if not k.startswith("__")}
    return members[one_of(f"name in {path}:", name, members)]


def describe_error(error: BaseException) -> str:
    """The exception, and the innermost line of the user's own code that led to it."""
    summary = str(error) if isinstance(error, BadInput) else f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename).resolve()
        if file.is_file() and not any(map(file.is_relative_to, _NOT_THE_USERS)):
            return f"{summary} ({file.name}, line {frame.lineno}: {frame.line})"
    return summary
