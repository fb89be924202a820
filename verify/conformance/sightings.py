"""Was the solver at this point? The answer ignores the order of its calls, and so its logging."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...solvers.arrays import Array
from .recorder import Call, Record

SAME_POINT = 2e-5  # one step in single precision, on points of size 10
SAME_MARGIN = 1e-11  # one number could agree by chance, so it must agree to double precision


class Sightings:
    def nearest(self, candidates: Array) -> tuple[Array, Array]:
        """For each row, the distance to the solver's point (infinite if none), and that point."""
        raise NotImplementedError

    def holds(self, candidates: Array) -> Array:
        """One truth value for each point in `candidates`, which may have any leading axes."""
        flat = candidates.reshape(-1, candidates.shape[-1])
        found = np.asarray(np.isfinite(flat).all(axis=1))
        found[found] = np.isfinite(self.nearest(flat[found])[0])
        return found.reshape(candidates.shape[:-1])


class Points(Sightings):
    def __init__(self, points: Sequence[Array], dim: int, within: float) -> None:
        from scipy.spatial import cKDTree

        stacked = np.reshape(list({each.tobytes(): each for each in points}.values()), (-1, dim))
        self.points = stacked[np.isfinite(stacked).all(axis=1)]
        self.within, self._tree = within, cKDTree(self.points)

    def nearest(self, candidates: Array) -> tuple[Array, Array]:
        distances, which = self._tree.query(candidates, p=np.inf, distance_upper_bound=self.within)
        if not len(self.points):
            return distances, candidates
        return distances, self.points.take(which, axis=0, mode="clip")


class Margins(Sightings):
    """For code that never shows a whole iterate: `dloss` without a prox, or lazy updates."""

    def __init__(self, calls: Sequence[Call], X: Array, within: float) -> None:
        # Complex numbers sort by sample, and then by margin. The first and last pair are guards.
        pairs = np.concatenate([[-1, len(X)], *(call.idx + 1j * call.margins for call in calls)])
        self.X, self.within, self._pairs = X, within, np.sort(pairs[np.isfinite(pairs)])

    def nearest(self, candidates: Array) -> tuple[Array, Array]:
        pairs = np.arange(len(self.X))[:, None] + 1j * (self.X @ candidates.T)
        after = self._pairs[:-1].searchsorted(pairs)
        gaps = np.minimum(abs(self._pairs[after] - pairs), abs(self._pairs[after - 1] - pairs))
        distances = gaps.min(axis=0)
        return np.where(distances < self.within, distances, np.inf), candidates


class Evidence:
    """The ways to look at one record."""

    def __init__(self, record: Record) -> None:
        self.record, self.trial = record, record.trial
        self.within = SAME_POINT * record.trial.scale
        self.bare_calls = [call for call in record.calls if call.point is None]
        (problem, x0, config), outputs = record.trial, record.prox_outputs
        asked = [call.point for call in record.calls if call.point is not None]
        if self.bare_calls and outputs:
            points = np.array([x0, *outputs])
            used = points[Margins(self.bare_calls, problem.X, self.within).holds(points)]
            asked += list(used) if len(used) > config.n_steps / 2 else []
        self.asked = self.near(asked)  # where it wanted a gradient
        # Some code first sends x0 through the prox, to make it feasible.
        starts = (x0, problem.prox(x0, config.step_size))
        self.start = next((x for x in starts if self.asked.holds(x) or self.margins.holds(x)), None)
        returned = [] if record.returned is None else [record.returned]
        # Code that computes its own gradients from X and y shows its iterates to the prox alone.
        self.by_proxes = self.start is None and any(map(self.near(outputs).holds, returned))
        if self.by_proxes:
            self.start, asked = x0, [x0, *outputs]
            self.asked = self.near(asked)
        self.shown = self.near(asked + outputs + returned)

    @cached_property
    def margins(self) -> Margins:
        return Margins(self.record.calls, self.trial.problem.X, SAME_MARGIN * self.trial.scale)

    def near(self, points: Sequence[Array], slack: float = 1) -> Points:
        return Points(points, self.trial.problem.dim, slack * self.within)
