"""The loop once more, compiled for linear models. Only `support` can be imported without numba."""
