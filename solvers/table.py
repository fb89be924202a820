"""A table of rows that never appears to change, yet is updated at the cost of the new rows."""

import numpy as np

from .arrays import Array, row_index, rows


class Table:
    """The newest version owns the array; an older one keeps only what was overwritten."""

    def __init__(self, array: Array) -> None:
        self._array = array.copy()
        self._undo: tuple[Table, tuple[Array, ...], Array] | None = None

    def rows(self, idx: Array) -> Array:
        return rows(self._own(), idx)

    def replaced(self, idx: Array, values: Array) -> "Table":
        """A table with `values` in rows `idx`."""
        array = self._own()
        leading = np.broadcast_shapes(array.shape[:-2], idx.shape[:-1], values.shape[:-2])
        where = row_index(leading, idx)
        if leading != array.shape[:-2]:
            newer = Table(np.broadcast_to(array, (*leading, *array.shape[-2:])))
        else:
            newer = object.__new__(Table)
            newer._array, newer._undo = array, None
            self._undo = (newer, where, array[where])
        newer._array[where] = values
        return newer

    def _own(self) -> Array:
        changes, version = [], self
        while version._undo is not None:
            version, where, overwritten = version._undo
            changes.append((where, overwritten))
        if changes:
            self._array, self._undo = version._array.copy(), None
            for where, overwritten in reversed(changes):
                self._array[where] = overwritten
        return self._array
