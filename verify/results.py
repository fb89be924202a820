"""Results as plain data: the envelope that each one carries, and files of them."""

import json
import os
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..solvers.errors import BadInput

FORMAT = 1
LARGEST_FILE = 256 * 2**20
Results = dict[str, Any]


def envelope(kind: str, seed: int | None, body: Mapping[str, Any]) -> Results:
    versions = {name: version(name) for name in ("proxlemma", "numpy", "sympy", "hypothesis")}
    versions["python"] = platform.python_version()
    return {"format": FORMAT, "kind": kind, "versions": versions, "seed": seed, **body}


def to_json(results: Results) -> str:
    return json.dumps(results, indent=1, allow_nan=False) + "\n"


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` only once all of `content` is on disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error


def load(path: str | Path) -> Results:
    """Saved results of any kind. The file is only ever read as data."""
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    if len(content) > LARGEST_FILE:
        raise BadInput(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB for results")
    try:
        results = json.loads(content, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is damaged or is not JSON: {error}") from error
    if not isinstance(results, dict) or type(results.get("format")) is not int:
        raise BadInput(f"{path} is not a proxlemma results file: it has no format number")
    if results["format"] > FORMAT:
        raise BadInput(
            f"{path} has format {results['format']}, newer than this proxlemma reads ({FORMAT}); "
            "upgrade proxlemma"
        )
    if results["format"] < 1 or not isinstance(results.get("kind"), str):
        raise BadInput(f"{path} is damaged: its format or kind is not valid")
    return results


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a number")
