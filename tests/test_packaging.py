import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ("cli", "reports", "solvers", "verify")


def test_the_wheel_is_whole_and_works_beside_a_users_solvers_py(tmp_path):
    pytest.importorskip("setuptools", minversion="70.1", reason="it builds the wheel")
    checkout, site, home = (tmp_path / name for name in ("checkout", "site", "home"))
    for folder in SOURCE:
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("__py*"))
    for file in ("__init__.py", "__main__.py", "py.typed", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, checkout)
    wanted = {p.relative_to(checkout) for f in SOURCE for p in (checkout / f).rglob("*.*")}
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=checkout, check=True, capture_output=True)
    with zipfile.ZipFile(next((checkout / "dist").glob("*.whl"))) as wheel:
        assert {f"proxlemma/{path.as_posix()}" for path in wanted} <= set(wheel.namelist())
        wheel.extractall(site)

    home.mkdir()
    for name in SOURCE:
        (home / f"{name}.py").write_text("raise SystemExit('imported the wrong module')")
    script = (
        "import proxlemma; print(proxlemma.__file__); from proxlemma.cli.main import main; "
        "raise SystemExit(main(['verify', 'young-step']))"
    )
    installed = os.environ | {"PYTHONPATH": str(site)}
    out = subprocess.check_output(
        [sys.executable, "-c", script], cwd=home, env=installed, text=True
    )
    assert out.startswith(str(site))
    assert "1 proved" in out
    assert sorted(path.stem for path in home.iterdir()) == sorted(SOURCE)
