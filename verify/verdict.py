"""From a search to a finding: confirm, shrink, and say no more than was shown."""

from dataclasses import replace
from functools import partial

from ..solvers.errors import one_of, whole
from .case import Case
from .claim import Claim
from .effort import EFFORTS, FEWEST_CASES, FRESH_PATHS, Effort
from .finding import Finding, Verdict
from .gauge import SUSPICIOUS, gauge_of
from .judge import CLEAR_RATIO, Judgement, judge
from .proofs import proof_of
from .search import Lead, Search
from .shrink import size

NEARLY_TIGHT = 1 - 1e-6
NEAREST_JUDGED, FAINT_JUDGED, LOOSE_JUDGED, SHRUNK = 2, 6, 8, 3
MOST_INEXACT = 24  # witnesses in floats, before we stop looking for an exact one


def check_claim(claim: Claim, *, effort: str | Effort = "quick", seed: int = 0) -> Finding:
    """Search for a violation of the claim, and check its proof if it has one."""
    budget = effort if isinstance(effort, Effort) else EFFORTS[one_of("effort", effort, EFFORTS)]
    search = Search(claim, budget, whole("seed", seed, least=0)).run()
    judgement, proof = _judged(search), proof_of(claim)
    # Sampling can refute but not confirm, so it adds nothing to the count.
    cases = sum(tally["cases"] for engine, tally in search.engines.items() if engine != "sampled")

    verdict: Verdict = "inconclusive"
    if judgement.witness:
        verdict, reason = "refuted", f"confirmed by {judgement.witness.confirmation}"
    elif judgement.doubt:
        reason = f"a case seems to violate the claim, but {judgement.doubt}"
    elif search.infinite:
        reason = "the measure gave an infinite value on a case that met the hypotheses"
    elif cases < FEWEST_CASES:
        reason = (
            f"only {cases} of {search.tried} cases met the hypotheses and were evaluated without "
            f"sampling; it takes {FEWEST_CASES}"
        )
    elif proof is None:
        verdict, reason = "held", f"no violation in {cases:,} cases, which is not a proof"
    elif proof.rejection:
        verdict, reason = "held", f"the certificate was rejected: {proof.rejection}"
    else:
        verdict, reason = "proved", f"the certificate checks, and {cases:,} cases agree"

    wanted = "refuted" if claim.corrected_by else "held" if proof is None else "proved"
    identity = all(relation.is_Equality for relation in claim.conclusions)
    meaningful = not identity and verdict != "inconclusive" and (judgement.tightness or 0) < 1e100
    return Finding(
        claim=claim.name,
        source=claim.source,
        file=claim.file,
        statement=claim.statement(),
        verdict=verdict,
        expected=verdict == wanted,
        reason=reason,
        cases=cases,
        tightness=judgement.tightness if meaningful else None,
        witness=judgement.witness,
        engines=search.engines,
        proof=proof.to_dict() if proof and verdict == "proved" else None,
    )


def _judged(search: Search) -> Judgement:
    """A confirmed violation; or else any doubt, and the highest tightness that can be trusted."""
    claim = search.claim
    leads = sorted(search.leads, key=lambda lead: -lead.tightness)
    sampled = [lead for lead in leads if lead.case.engine == "sampled"]
    leads = [lead for lead in leads if lead.case.engine != "sampled"]
    suspects = sorted((lead for lead in leads if lead.tightness > SUSPICIOUS), key=_simplicity)
    nearest = [lead for lead in leads if NEARLY_TIGHT <= lead.tightness <= SUSPICIOUS]
    nearest.sort(key=lambda lead: lead.case.engine == "moments")  # slowest to judge

    doubt, attempts, confirmed, tightness = "", 0, list[Judgement](), list[float]()
    for lead in [*suspects, *nearest[:NEAREST_JUDGED], *search.faint[:FAINT_JUDGED]]:
        judgement = judge(claim, lead.case)
        clear = lead.tightness > CLEAR_RATIO and not any(lead is each for each in search.faint)
        worth_trying = judgement.witness or (judgement.doubt and clear)
        if lead.shrink and (_is_exact(judgement) or (worth_trying and attempts < SHRUNK)):
            attempts += 1
            smaller = lead.shrink(lead.case, partial(_still_fails, claim, _is_exact(judgement)))
            if smaller and (simple := judge(claim, smaller)).witness:
                judgement = simple
        confirmed += [judgement] if judgement.witness else []
        # Shrinking is greedy, so where it is cheap a few starts give a tidier witness.
        enough = attempts >= SHRUNK or lead.case.engine != "direct" or not lead.noise
        if (enough and any(map(_is_exact, confirmed))) or len(confirmed) >= MOST_INEXACT:
            break
        if judgement.tightness is not None:
            tightness.append(judgement.tightness)
        elif judgement.doubt and clear:
            doubt = judgement.doubt
        elif judgement.doubt and lead.tightness <= SUSPICIOUS:
            tightness.append(min(float(lead.tightness), 1.0))

    if confirmed:
        return min(confirmed, key=lambda each: (not _is_exact(each), len(str(each.witness))))
    if sampled and sampled[0].tightness > 1:
        judgement = judge(claim, _with_fresh_paths(sampled[0].case, search))
        if judgement.witness or judgement.doubt:
            return judgement
    return replace(_tightest(claim, leads, max(tightness, default=None)), doubt=doubt)


def _with_fresh_paths(case: Case, search: Search) -> Case:
    fresh = {"seed": int(search.rng.integers(2**32)), "paths": FRESH_PATHS}
    return replace(case, settings={**case.settings, **fresh})


def _tightest(claim: Claim, leads: list[Lead], so_far: float | None) -> Judgement:
    """Rounding can also make a loose bound look tight, as 0 ≤ 0 does at a minimiser."""
    best = Judgement(so_far)
    for lead in [lead for lead in leads if lead.tightness < NEARLY_TIGHT][:LOOSE_JUDGED]:
        if best.tightness is None or best.tightness < NEARLY_TIGHT * lead.tightness:
            judgement = judge(claim, lead.case)
            if judgement.tightness is not None and judgement.tightness >= (best.tightness or 0):
                best = judgement
    return best


def _simplicity(lead: Lead) -> tuple[bool, int]:
    return lead.tightness < CLEAR_RATIO, size(lead.case)


def _is_exact(judgement: Judgement) -> bool:
    return judgement.witness is not None and judgement.witness.exact


def _still_fails(claim: Claim, exactly: bool, case: Case) -> bool:
    if gauge_of(claim, [case]).tightness()[0] <= SUSPICIOUS:
        return False
    # An exact recursion is too slow for every trial; the end result is judged in any case.
    if case.engine == "moments":
        return True
    judgement = judge(claim, case)
    return _is_exact(judgement) if exactly else judgement.witness is not None
