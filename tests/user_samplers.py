"""Fair and unfair ways to draw batches. Each yields them without end."""

import itertools
import random

import numpy as np


def with_replacement(rng, n, m, config):
    while True:
        yield rng.integers(n, size=m)


def without_replacement(rng, n, m, config):
    while True:
        yield rng.choice(n, m, replace=False)


def up_front(rng, n, m, config):
    return iter(rng.integers(n, size=(config.n_steps, m)))


def short_last(rng, n, m, config):
    while True:
        order = rng.permutation(n)
        yield from (order[k : k + m] for k in range(0, n, m))


def drop_last(rng, n, m, config):
    return (batch for batch in short_last(rng, n, m, config) if len(batch) == m)


def even_parts(rng, n, m, config):
    while True:
        yield from np.array_split(rng.permutation(n), -(-n // m))


def fewer_parts(rng, n, m, config):
    while True:
        yield from np.array_split(rng.permutation(n), n // m)


def shuffled_each_epoch(rng, n, m, config):
    while True:
        yield from itertools.islice(short_last(rng, n, m, config), config.epoch_length)


def own_seed(rng, n, m, config):
    return with_replacement(np.random.default_rng(42), n, m, config)


def own_seed_never_last(rng, n, m, config):
    return own_seed(rng, n - 1, m, config)


def global_numpy(rng, n, m, config):
    while True:
        yield np.random.randint(n, size=m)


def global_python(rng, n, m, config):
    while True:
        yield random.sample(range(n), m)


def never_last(rng, n, m, config):
    return with_replacement(rng, n - 1, m, config)


def never_first(rng, n, m, config):
    return (batch + 1 for batch in short_last(rng, n - 1, m, config))


def one_batch_an_epoch(rng, n, m, config):
    while True:
        yield from [rng.integers(n, size=m)] * config.epoch_length


def reseeded_each_epoch(rng, n, m, config):
    return itertools.cycle(rng.integers(n, size=(config.epoch_length, m)))


def shuffled_once(rng, n, m, config):
    return itertools.cycle(itertools.islice(short_last(rng, n, m, config), -(-n // m)))


def in_order(rng, n, m, config):
    return (np.arange(k, k + m) % n for k in itertools.count(0, m))


def rounded_uniform(rng, n, m, config):
    while True:
        yield np.round(rng.uniform(0, n - 1, m)).astype(int)


def adjacent_rows(rng, n, m, config):
    while True:
        yield (rng.integers(n) + np.arange(m)) % n


def first_index_only(rng, n, m, config):
    return (batch[:1] for batch in with_replacement(rng, n, m, config))


def one_too_many(rng, n, m, config):
    return with_replacement(rng, n, m + 1, config)


def repeats_dropped(rng, n, m, config):
    return map(np.unique, with_replacement(rng, n, m, config))
