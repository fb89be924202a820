"""Was the solver at this point? The answer ignores the order of its calls, and so its logging."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...solvers.arrays import Array
from .recorder import Call, Record

SAME_POINT = 2e-5  # one step in single precision, on points of size 10
SAME_MARGIN = 1e-11  # one number could agree by chance, so it must agree to double precision
APART = 1e3  # keeps the margins of different samples apart on one axis


class Points:
    def __init__(self, points: Sequence[Array], dim: int, within: float = SAME_POINT) -> None:
        from scipy.spatial import cKDTree

        stacked = np.reshape(points, (-1, dim))
        self.points = np.unique(stacked[np.all(np.isfinite(stacked), axis=1)], axis=0)
        self.within, self._tree = within, cKDTree(self.points)

    def nearest(self, candidates: Array) -> tuple[Array, Array]:
        """For each row, the distance to the solver's point (infinite if none), and that point."""
        distances, which = self._tree.query(candidates, p=np.inf, distance_upper_bound=self.within)
        if not len(self.points):
            return distances, candidates
        return distances, self.points.take(which, axis=0, mode="clip")


class Margins:
    """For code that never shows a whole iterate: `dloss` without a prox, or lazy updates."""

    def __init__(self, calls: Sequence[Call], X: Array, within: float = SAME_MARGIN) -> None:
        idx = np.concatenate([call.idx for call in calls])
        margins = np.concatenate([call.margins for call in calls])
        self.X, self._pairs = X, Points([np.column_stack([APART * idx, margins])], 2, within)

    def nearest(self, candidates: Array) -> tuple[Array, Array]:
        pairs = np.empty((len(candidates), len(self.X), 2))
        pairs[..., 0], pairs[..., 1] = APART * np.arange(len(self.X)), candidates @ self.X.T
        return self._pairs.nearest(pairs)[0].min(axis=1), candidates


Sightings = Points | Margins


def sighted(sightings: Sightings, candidates: Array) -> Array:
    """One truth value for each point in `candidates`, which may have any leading axes."""
    flat = np.nan_to_num(candidates.reshape(-1, candidates.shape[-1]), posinf=APART, neginf=APART)
    found: Array = np.isfinite(sightings.nearest(flat)[0]).reshape(candidates.shape[:-1])
    return found


class Evidence:
    """The ways to look at one record."""

    def __init__(self, record: Record) -> None:
        X, dim = record.trial.problem.X, record.trial.problem.dim
        self.record = record
        asked = [call.point for call in record.calls if call.point is not None]
        if bare := [call for call in record.calls if call.point is None]:
            outputs = np.reshape(record.prox_outputs, (-1, dim))
            asked += list(outputs[sighted(Margins(bare, X, SAME_POINT), outputs)])
        returned = [] if record.returned is None else [record.returned]
        self.asked = Points(asked, dim)  # where it wanted a gradient
        self.shown = Points(asked + record.prox_outputs + returned, dim)
        self.margins = Margins(record.calls, X)

    def visited(self, candidates: Array) -> Any:
        """Did it want a gradient there?"""
        return sighted(self.asked, candidates) | sighted(self.margins, candidates)
