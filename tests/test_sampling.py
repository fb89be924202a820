"""The random sampler must draw what the sample tree enumerates."""

import numpy as np
import pytest
from scipy.stats import chisquare

from proxlemma.solvers.sampling import Sampler, every_batch


def is_fresh_and_uniform(batches, sampling, n):
    """Each pair of consecutive batches is equally likely."""
    allowed = {tuple(b): i for i, b in enumerate(every_batch(sampling, n, batches.shape[1]))}
    codes = np.array([allowed[tuple(batch)] for batch in batches])
    pairs = np.bincount(codes[::2] * len(allowed) + codes[1::2], minlength=len(allowed) ** 2)
    return chisquare(pairs).pvalue > 1e-6


def drawn(sampling, n, batch_size, steps=20000):
    return Sampler(sampling, n, np.random.default_rng(0)).block(steps, batch_size)


@pytest.mark.parametrize("sampling", ["with-replacement", "without-replacement"])
@pytest.mark.parametrize(("n", "batch_size"), [(3, 1), (3, 2), (5, 2), (3, 3)])
def test_batches_are_fresh_and_uniform(sampling, n, batch_size):
    assert is_fresh_and_uniform(drawn(sampling, n, batch_size), sampling, n)


@pytest.mark.parametrize(
    "fault", [lambda b: b % 2, lambda b: b[:, [0, 0]], lambda b: np.repeat(b[::4], 4, axis=0)]
)
def test_a_faulty_sampler_would_be_noticed(fault):
    assert not is_fresh_and_uniform(fault(drawn("with-replacement", 3, 2)), "with-replacement", 3)


@pytest.mark.parametrize(("n", "batch_size"), [(400, 20), (400, 21), (400, 300)])
def test_large_batches_have_no_repeats_and_no_favourites(n, batch_size):
    batches = drawn("without-replacement", n, batch_size, 2000)
    assert np.all(np.diff(np.sort(batches)) > 0)
    assert chisquare(np.bincount(batches[:, 0], minlength=n)).pvalue > 1e-6


@pytest.mark.parametrize("paths", [2, 5])
def test_reshuffling_reads_fresh_permutations_across_blocks(paths):
    sampler = Sampler("reshuffle", 7, np.random.default_rng(0), (paths,))
    batches = np.concatenate([sampler.block(steps, 3) for steps in (1, 4, 2, 7)])
    passes = np.moveaxis(batches, 1, 0).reshape(-1, 7)
    assert np.all(np.sort(passes) == np.arange(7))
    assert len(np.unique(passes, axis=0)) == len(passes)
