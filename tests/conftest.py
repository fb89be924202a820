from pathlib import Path

import hypothesis
import pytest

from proxlemma.cli.main import main

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    group = parser.getgroup("proxlemma")
    group.addoption("--effort", choices=("quick", "thorough"), default="quick", help="per claim")
    group.addoption("--claim-seed", type=int, default=0, help="the seed of each claim's search")
    group.addoption(
        "--report",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="write the findings of the claims that ran (.html, .pdf or .json); may be repeated",
    )


def pytest_configure(config):
    for path in config.getoption("report"):
        if path.suffix.lower() not in (".html", ".pdf", ".json"):
            raise pytest.UsageError(f"--report {path} must end in .html, .pdf or .json")


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("report"):
        return
    from proxlemma.cli.output import encode
    from proxlemma.verify import CATALOGUE
    from proxlemma.verify.results import write_whole
    from proxlemma.verify.run import Verification

    outcomes = [x for kind in ("passed", "failed") for x in terminalreporter.stats.get(kind, [])]
    found = {f["claim"]: f for x in outcomes for key, f in x.user_properties if key == "finding"}
    if not found:
        terminalreporter.write_line("no claim ran, so no report was written")
        return
    run = Verification([], {}, config.getoption("effort"), config.getoption("claim_seed"))
    results = run.to_dict() | {"findings": [found[name] for name in CATALOGUE if name in found]}
    for path in config.getoption("report"):
        write_whole(path, encode(results, path.suffix.lower()))
        terminalreporter.write_line(f"wrote {path}")


@pytest.fixture
def seed(request):
    return request.config.getoption("claim_seed")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, and returns (status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
