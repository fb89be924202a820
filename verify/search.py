"""The search in floats: draw layouts, fan each out into instances, then climb from the best."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from ..solvers.arrays import Array
from ..solvers.errors import BadInput
from .case import Case, Layout, Space
from .claim import Claim, several
from .drawing import draw, simplest
from .effort import BUDGETS, Budget, Effort
from .gauge import SUSPICIOUS, Gauge, gauge_at, gauge_of
from .packing import known_case
from .shrink import shrunk
from .strategies import STYLES, WHOLE_SPACES, strategy_of

FEWEST_LAYOUTS = 3
RESCALED_EVERY = 4

Shrinker = Callable[[Case, Callable[[Case], bool]], Case | None]


@dataclass(frozen=True)
class Lead:
    """The best instance of one layout."""

    case: Case
    tightness: float
    shrink: Shrinker | None = None
    noise: float = 0
    runners_up: Array | None = None  # positions, best first


def _balanced(drawn: list[Case], count: int) -> Iterator[Layout]:
    """The drawn layouts, but with every setting in turn: Hypothesis may dwell on a few."""
    layouts = [case.layout for case in drawn if case.layout]
    space = layouts[0].space
    uses = [[0] * len(axis) for axis in space.axes]
    for layout in islice(cycle(layouts), count):
        picks = []
        for used, pick in zip(uses, layout.picks, strict=True):
            picks.append(pick if used[pick] <= min(used) + 1 else used.index(min(used)))
            used[picks[-1]] += 1
        yield space.layout(picks)


@dataclass
class Search:
    claim: Claim
    effort: Effort
    seed: int
    leads: list[Lead] = field(default_factory=list)
    faint: list[Lead] = field(default_factory=list)  # violations on a scale that rounding can reach
    infinite: bool = False
    tried: int = 0
    engines: dict[str, dict[str, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng([self.seed, zlib.crc32(self.claim.name.encode())])

    def run(self) -> "Search":
        for case in self.claim.hard_cases:
            self._try(known_case(case), None)
        strategies = several(self.claim.cases)
        for each in strategies:
            strategy = strategy_of(each) if isinstance(each, Space) else each
            seed = int(self.rng.integers(2**32))
            if isinstance(strategy, SearchStrategy) and strategy in WHOLE_SPACES:
                self._fan_out(strategy, self.effort.layouts // len(strategies), seed)
            else:
                self._try_as_drawn(strategy, self.effort.examples // len(strategies), seed)
        if not all(relation.is_Equality for relation in self.claim.conclusions):
            self._climb()
        return self

    def _budget(self, case: Case) -> Budget:
        slow = not self.claim.vectorized and case.engine != "sampled"
        return BUDGETS["one at a time" if slow else case.engine]

    def _count(self, case: Case, gauge: Gauge) -> None:
        self.tried += len(gauge.counted)
        self.infinite |= gauge.infinite
        if met := int(gauge.counted.sum()):
            tally = self.engines.setdefault(case.engine, {"cases": 0})
            tally["cases"] += met
            if case.engine != "direct":
                sizes = {"n": case.n * case.get("copies", 1), "n_steps": case.get("n_steps", 0)}
                tally |= {name: max(size, tally.get(name, 0)) for name, size in sizes.items()}

    def _try(self, case: Case, shrink: Shrinker | None) -> None:
        gauge = gauge_of(self.claim, [case])
        self._count(case, gauge)
        if gauge.counted[0]:
            self.leads.append(Lead(case, float(gauge.tightness()[0]), shrink))

    def _try_as_drawn(self, strategy: Any, count: int, seed: int) -> None:
        def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case | None:
            return simplest(strategy, count, seed, still_fails)

        for case in draw(strategy, count, seed):
            self._try(case, shrink)

    def _fan_out(self, strategy: Any, count: int, seed: int) -> None:
        count = max(count, FEWEST_LAYOUTS)
        for turn, layout in enumerate(_balanced(draw(strategy, count, seed), count)):
            case = Case(layout.settings)
            if case.engine == "sampled":
                if turn % FEWEST_LAYOUTS == 1:
                    self._try(layout.at(self._positions(layout, 2)[-1]), None)
                continue
            instances = self._budget(case).instances
            self._explore(layout, self._positions(layout, instances))
            if turn % RESCALED_EVERY == 1 and case.engine != "moments":
                layout = layout.rescaled(self.rng)
                positions = self._positions(layout, instances // 4)
                with suppress(BadInput):  # a measure need not work at every scale
                    self._note_faint(layout, positions, gauge_at(self.claim, layout, positions))

    def _positions(self, layout: Layout, count: int) -> Array:
        return np.vstack([layout.positions(style, self.rng, count // 2) for style in STYLES])

    def _explore(self, layout: Layout, positions: Array) -> None:
        positions = positions if layout.ranges else positions[:1]
        gauge = gauge_at(self.claim, layout, positions)
        noise = gauge.noise()
        tightness = gauge.tightness(noise)
        order = np.argsort(-tightness, kind="stable")
        case = layout.at(positions[order[0]])
        self._count(case, gauge)
        if gauge.counted.any():
            self.leads.append(Lead(case, tightness[order[0]], shrunk, noise, positions[order]))
        if tightness[order[0]] <= 1:
            self._note_faint(layout, positions, gauge)

    def _note_faint(self, layout: Layout, positions: Array, gauge: Gauge) -> None:
        tightness = gauge.tightness()
        if np.any(suspicious := tightness > SUSPICIOUS):
            best = np.argmax(np.where(suspicious, gauge.excess(), -np.inf))
            self.faint.append(Lead(layout.at(positions[best]), tightness[best], shrunk))

    def _climb(self) -> None:
        """Improve the best leads of each engine."""
        by_engine = defaultdict(list)
        for lead in sorted(self.leads, key=lambda lead: -lead.tightness):
            if lead.runners_up is not None and lead.runners_up.shape[1]:
                by_engine[lead.case.engine].append(lead)
        for leads in by_engine.values():
            share = self.effort.climbs if leads[0].case.engine != "moments" else 1
            for lead in leads[:share]:
                self.leads.append(self._climbed(lead))

    def _climbed(self, lead: Lead) -> Lead:
        from scipy.optimize import differential_evolution

        layout, budget = lead.case.layout, self._budget(lead.case)
        assert layout is not None
        assert lead.runners_up is not None

        def looseness(columns: Array) -> Array:
            gauge = gauge_at(self.claim, layout, columns.T)
            self._count(lead.case, gauge)
            return -np.minimum(gauge.tightness(lead.noise), 1e6)

        best = differential_evolution(
            looseness,
            [(0, 1)] * lead.runners_up.shape[1],
            init=lead.runners_up[: budget.population],
            maxiter=round(budget.generations * self.effort.patience),
            callback=lambda intermediate_result: intermediate_result.fun < -2,
            recombination=0.9,
            tol=1e-7,
            polish=False,
            vectorized=True,
            updating="deferred",
            rng=self.rng,
        )
        return replace(lead, case=layout.at(best.x), tightness=-best.fun, runners_up=None)
