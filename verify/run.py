"""Testing many claims, or one inside a test."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..solvers.errors import BadInput, one_of, whole
from .betting import MOST_CLAIMS
from .claim import Claim
from .claims import CATALOGUE
from .effort import EFFORTS
from .finding import Finding
from .parallel import Outcome, spread
from .results import Results, envelope, to_json, write_whole
from .summary import finding_in_words
from .user_code import load_module
from .verdict import check_claim

Selection = str | Path | Claim
ENOUGH_FOR_PROCESSES = 6  # fewer claims are done before a second process has started


@dataclass(frozen=True)
class Verification:
    findings: Sequence[Finding]
    missing: dict[str, BaseException]  # each claim that has no finding, and why
    effort: str
    seed: int

    @property
    def as_expected(self) -> bool:
        return not self.missing and all(finding.expected for finding in self.findings)

    def to_dict(self) -> Results:
        findings = [finding.to_dict() for finding in self.findings]
        missing = [
            {"claim": name, "reason": str(error), "bad_input": isinstance(error, BadInput)}
            for name, error in self.missing.items()
        ]
        body = {"effort": self.effort, "findings": findings, "missing": missing}
        return envelope("verify", self.seed, body)


def select(wanted: Iterable[Selection]) -> dict[str, Claim]:
    """The claims that these names, files and objects stand for."""
    chosen: dict[str, Claim] = {}
    for claim in (claim for each in dict.fromkeys(wanted) for claim in _claims_in(each)):
        if chosen.setdefault(claim.name, claim) is not claim:
            raise BadInput(f"two different claims are named {claim.name!r}")
    if len(chosen) > MOST_CLAIMS:
        raise BadInput(f"one run takes at most {MOST_CLAIMS} claims")
    return chosen


def _claims_in(wanted: Selection) -> list[Claim]:
    if isinstance(wanted, Claim):
        return [wanted]
    if not isinstance(wanted, Path) and not str(wanted).lower().endswith(".py"):
        return [CATALOGUE[one_of("claim", wanted, CATALOGUE)]]
    members = vars(load_module(wanted)).values()
    listed = (x for each in members for x in (each if isinstance(each, list | tuple) else [each]))
    own = [x for x in listed if isinstance(x, Claim) and CATALOGUE.get(x.name) is not x]
    if not own:
        raise BadInput(f"{wanted} defines no Claim at its top level")
    return [replace(claim, file=str(wanted)) for claim in dict.fromkeys(own)]


def verify_claims(
    *claims: Selection,
    effort: str = "quick",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_done: Callable[[str], None] | None = None,
) -> Verification:
    """Test the catalogue, or the given names, files and claims. `jobs` never changes the findings.

    If the run is interrupted or a claim fails to run, the finished findings are kept and the
    rest are listed as missing. A mistake in the only claim raises BadInput.
    """
    chosen = select(claims) or CATALOGUE
    work = partial(_check, effort=one_of("effort", effort, EFFORTS), seed=whole("seed", seed, 0))
    findings: dict[str, Finding] = {}
    missing: dict[str, BaseException] = dict.fromkeys(chosen, KeyboardInterrupt("interrupted"))
    with suppress(KeyboardInterrupt):
        for name, (_, finding, error) in _outcomes(work, chosen, effort, jobs, scheduler):
            if isinstance(error, BadInput) and len(chosen) == 1:
                raise error
            if error is None:
                findings[name] = finding
                del missing[name]
            else:
                missing[name] = error
            if on_done:
                on_done(name)
    in_order = [findings[name] for name in chosen if name in findings]
    return Verification(in_order, missing, effort, seed)


def _outcomes(
    work: Callable[[str | Claim], Finding],
    claims: dict[str, Claim],
    effort: str,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[tuple[str, Outcome]]:
    # Ours travel by name. A user's claim may hold anything, so it stays in this process.
    ours = [name for name, claim in claims.items() if CATALOGUE.get(name) is claim]
    theirs = [claim for name, claim in claims.items() if name not in ours]
    yield from ((theirs[each.position].name, each) for each in spread(work, theirs, jobs=1))
    if jobs is None and effort == "quick" and len(ours) < ENOUGH_FOR_PROCESSES:
        jobs = 1
    yield from ((ours[each.position], each) for each in spread(work, ours, jobs, scheduler))


def _check(task: str | Claim, effort: str, seed: int) -> Finding:
    return check_claim(CATALOGUE[task] if isinstance(task, str) else task, effort=effort, seed=seed)


def assert_claim(claim: Claim | str, *, effort: str = "quick", seed: int = 0) -> Finding:
    """Fail a test unless the verdict is the expected one."""
    __tracebackhide__ = True
    (claim,) = select([claim]).values()
    return assert_expected(check_claim(claim, effort=effort, seed=seed), effort, seed)


def assert_expected(finding: Finding, effort: str, seed: int) -> Finding:
    __tracebackhide__ = True
    if finding.expected:
        return finding
    own_file = "" if finding.claim in CATALOGUE else f" {finding.file or 'FILE.py'}"
    lines = [f"{finding.claim}: {finding.verdict}", *finding_in_words(finding.to_dict())]
    if finding.witness:
        name = "".join(c if c.isalnum() else "-" for c in finding.claim)[:100]
        path = Path("out", f"witness-{name}.json")
        with suppress(BadInput):
            write_whole(path, to_json(Verification([finding], {}, effort, seed).to_dict()).encode())
            lines.append(f"replay the witness: proxlemma replay {path}{own_file}")
    again = own_file.strip() or finding.claim
    lines.append(f"search again: proxlemma verify {again} --seed {seed} --effort {effort}")
    raise AssertionError("\n".join(lines))
