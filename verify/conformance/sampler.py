"""Are the batches uniform and fresh? Each test is a bet that a correct sampler wins only rarely.

A bet scores every batch against a set that was fixed before the draw: some indices, or an earlier
batch. Its wealth, the product of exp(stake·score)/E exp(stake·score), has mean 1, so by Markov's
inequality it reaches 1/α with probability at most α. A set of indices is stored as a bit mask.
"""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...solvers.arrays import Array
from ...solvers.sampling import Sampling, every_batch
from .outcome import Objection
from .trials import Setting

ERROR_RATE = 1e-6
SHARES = 3 * 2 * 4  # of the error rate: settings, index sets, and ways to read one sampler
STAKES = np.outer([-1, 1], 0.1 * 2.0 ** np.arange(7)).ravel()
LAGS = range(1, 65)
UNKNOWN = 0  # the empty set, for a step whose batch made no difference
Run = Sequence[Array | None]


class Bet(NamedTuple):
    wealth: float  # its logarithm
    too_high: bool
    about: str
    lag: int = 0


def masks(run: Run) -> Array:
    return np.array([UNKNOWN if b is None else sum({1 << j for j in b.tolist()}) for b in run])


def members(mask: int) -> list[int]:
    return [j for j in range(int(mask).bit_length()) if mask >> j & 1]


def count(sets: Array) -> Array:
    return np.bitwise_count(sets).astype(int)


def distinct_runs(runs: Sequence[Run]) -> list[int]:
    """A solver with a seed of its own repeats its draws, and a repeat is no new evidence."""
    sets = [masks(run) for run in runs]
    same = [np.all((s == sets[0]) | (s == UNKNOWN) | (sets[0] == UNKNOWN)) for s in sets]
    return [0] + [i for i in range(1, len(runs)) if not same[i]]


def check_sampler(runs: Sequence[Run], setting: Setting, firsts: Sequence[Run] = ()) -> Sampling:
    """The sampling that these batches show. For a second index set, `firsts` holds the first."""
    kept = distinct_runs(runs)
    sets = np.array([masks(runs[i]) for i in kept])
    partners = np.concatenate([masks(firsts[i]) for i in kept]) if firsts else None
    steps, drawn = _first_of_each_pass(sets, setting), sets.ravel()
    law: Sampling = "without-replacement"
    subject = "the sets of table rows that it refreshes" if firsts else "its batches"
    if steps is not None:
        drawn, partners = drawn[steps], None if partners is None else partners[steps]
        subject += " at the start of a pass"
    elif setting.batch_size == 1 or np.any(count(drawn[drawn != UNKNOWN]) < setting.batch_size):
        law = "with-replacement"
    if (bet := _winning_bet(drawn, law, setting, partners)) is not None:
        raise _objection(bet, subject, drawn, setting)
    sizes = {len(batch) for run in runs for batch in run if batch is not None}
    if steps is None and (odd := sizes - {setting.batch_size}):
        reason = (
            f"some steps average over {min(odd)} samples when batch_size is {setting.batch_size}; "
            "an index that is drawn twice must count twice"
        )
        raise Objection("failed", "sampler", reason)
    return law if steps is None else "reshuffle"


def _passes(setting: Setting, n_steps: int) -> Iterator[Array]:
    """For each way of reshuffling, the pass that each step belongs to; −1 if it spans two."""
    n, m, t = setting.n, setting.batch_size, np.arange(n_steps)
    epoch, inner = np.divmod(t, setting.epoch_length)
    # A pass may begin anew with each epoch, and the step at the snapshot may draw nothing.
    for block, k in ((0, t), (epoch, inner), (0, t - epoch - 1), (epoch, inner - 1)):
        run_on = np.where(k * m // n == (k * m + m - 1) // n, k * m // n, -1)
        for number in (k // math.ceil(n / m), k // (n // m), run_on):
            yield np.where(number < 0, -1, block * n_steps + number)


def _first_of_each_pass(sets: Array, setting: Setting) -> Array | None:
    """If the batches are reshuffled, one step from each pass: those draws are independent."""
    steps, drawn = np.arange(sets.size), sets.ravel().tolist()
    fits = []
    for numbers in _passes(setting, sets.shape[1]):
        labels = (numbers + sets.size**2 * np.arange(len(sets))[:, None]).ravel()
        inside = steps[(np.tile(numbers, len(sets)) >= 0) & (sets.ravel() != UNKNOWN)]
        by_pass = itertools.groupby(inside.tolist(), labels.tolist().__getitem__)
        passes = [list(group) for _, group in by_pass]
        if all(_is_a_pass([drawn[i] for i in each], setting.batch_size) for each in passes):
            full = [each[0] for each in passes if drawn[each[0]].bit_count() >= setting.batch_size]
            # Passes that hold one known batch each would fit any sampler.
            if 3 * len(full) >= len(passes) and len(inside) > 1.2 * len(passes):
                fits.append((len(inside) - len(passes), full))
    if not fits:
        return None
    _, full = max(fits)  # parts of passes fit too, but are not independent
    size = statistics.mode(drawn[i].bit_count() for i in full)
    return np.array([i for i in full if drawn[i].bit_count() == size])


def _is_a_pass(sets: list[int], batch_size: int) -> bool:
    sizes = [each.bit_count() for each in sets]
    disjoint = sum(sets).bit_count() == sum(sizes)  # a carry in the sum loses a bit
    return disjoint and (batch_size == 1 or sizes.count(1) <= 1)


def _winning_bet(
    drawn: Array, law: Sampling, setting: Setting, partners: Array | None
) -> Bet | None:
    """The bet that refutes independent draws from `law`, if there is one."""
    sizes = count(drawn[drawn != UNKNOWN])
    size = int(sizes[0]) if law == "without-replacement" and sizes.size else setting.batch_size
    possible = masks(list(every_batch(law, setting.n, size)))
    bets = list(_bets(drawn, *np.unique(possible, return_counts=True), partners))
    enough = math.log(SHARES * len(bets) * len(STAKES) / ERROR_RATE)
    won = [bet for bet in bets if bet.wealth >= enough]
    # Batches that avoid each other would win other bets too, yet may be a correct reshuffling.
    telling = [bet for bet in won if bet.about in ("earlier", "partner")]
    telling = [bet for bet in telling if bet.too_high or _avoids(bet)]
    return max(telling if any(map(_avoids, won)) else won, default=None)


def _avoids(bet: Bet) -> bool:
    return not bet.too_high and (
        bet.about == "partner" or (bet.about == "earlier" and bet.lag == 1)
    )


def _bets(drawn: Array, possible: Array, ways: Array, partners: Array | None) -> Iterator[Bet]:
    every = np.arange(2 ** int(possible.max()).bit_length())
    overlap, equal = count(every[:, None] & every), (every[:, None] == every).astype(int)
    known = drawn != UNKNOWN

    def bets_on(score: Array, about: str, against: dict[int, Array]) -> Iterator[Bet]:
        fair = np.log(np.exp(STAKES[:, None, None] * score[:, possible]) @ (ways / ways.sum()))
        for lag, sets in against.items():
            total = score[sets[known], drawn[known]].sum()
            wealth = STAKES * total - fair @ np.bincount(sets[known], minlength=len(every))
            yield Bet(wealth.max(), STAKES[wealth.argmax()] > 0, about, lag)

    def fixed(sets: Array) -> dict[int, Array]:
        return {int(each): np.full(len(drawn), each) for each in sets}

    def earlier(sets: Array, lag: int) -> Array:
        return np.concatenate([np.full(lag, UNKNOWN), sets])[: len(sets)]

    yield from bets_on(overlap, "size", fixed(every[-1:]))
    yield from bets_on(overlap, "indices", fixed(every[1:-1]))
    if np.any(count(possible) > 1):
        yield from bets_on(equal, "batch", fixed(possible))
    yield from bets_on(overlap, "earlier", {lag: earlier(drawn, lag) for lag in LAGS})
    yield from bets_on(equal, "earlier", {1: earlier(drawn, 1)})
    if partners is not None:
        yield from bets_on(overlap, "partner", {k: np.roll(partners, k) for k in (-1, 0, 1)})


def _objection(bet: Bet, subject: str, drawn: Array, setting: Setting) -> Objection:
    known = drawn[drawn != UNKNOWN]
    times = [int(np.sum(known >> j & 1)) for j in range(setting.n)]
    witness = {
        "n": setting.n,
        "batch_size": setting.batch_size,
        "first_batches": [members(each) for each in known[:8]],
        "batches_per_index": times,
    }
    if _avoids(bet) and 0 not in times and count(known).max() >= min(2, setting.batch_size):
        reason = (
            f"{subject} overlap less than independent draws do, as under reshuffling, "
            "but in no pattern of passes that this check knows"
        )
        return Objection("inconclusive", "sampler", reason, **witness)
    reason = f"{subject} {_symptom(bet, known, times, setting)}"
    return Objection("failed", "sampler", reason, **witness, error_rate=ERROR_RATE)


def _symptom(bet: Bet, known: Array, times: list[int], setting: Setting) -> str:
    if setting.batch_size > 1 and np.all(count(known) == 1):
        advice = "; if the code has no batches, check it with batch_size=1"
        return f"hold one sample each: only one of {setting.batch_size} indices counts{advice}"
    if bet.about == "partner":
        return "are neither the batch itself nor drawn independently of the batches"
    if bet.about == "earlier" and (bet.too_high or 0 not in times):
        how = "repeat" if bet.too_high else "avoid"
        return f"are not drawn afresh: they {how} what was drawn {bet.lag} draw(s) before"
    if 0 in times:
        return f"never hold index {times.index(0)}, in {len(known)} steps on {setting.n} samples"
    if bet.about == "size":
        return f"hold too {'many' if bet.too_high else 'few'} distinct indices"
    if bet.about == "batch":
        how = "often" if bet.too_high else "seldom"
        return f"are not uniform: the set {members(bet.lag)} is drawn too {how}"
    most, least = int(np.argmax(times)), int(np.argmin(times))
    return (
        f"are not uniform: {times[most]} of them hold index {most}, "
        f"but only {times[least]} hold index {least}"
    )
