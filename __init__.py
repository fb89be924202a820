"""Checks the convergence theory of stochastic proximal methods."""
