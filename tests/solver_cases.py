"""The correct solvers and the planted faults, each with what its verdict must say."""

import itertools
from functools import partial

import user_samplers as draw
import user_styles as style
from user_solvers import gd, saga, sgd, svrg


def entry(solver, words, check=None, **arguments):
    """(method, solver, options of the check, words that its reason must hold)."""
    methods = (name for name in ("svrg", "saga", "sgd") if name in solver.__name__)
    method = arguments.get("method") or next(methods, "gd")
    return method, partial(solver, **arguments), check or {}, words


WITH, WITHOUT = "sampling with replacement", "without replacement"
SHUFFLED, UNCOVERED = "reshuffling. No theorem", "No theorem"
ONE, BARE = {"batch_size": 1}, {"batch_size": 1, "prox": False}

CORRECT = {
    "gd": entry(gd, "gd-rate"),
    "gd, logging": entry(gd, "gd-rate", log=True),
    "gd, no prox": entry(gd, "gd-rate", {"prox": False}, fault="no prox"),
    "sgd": entry(sgd, WITH),
    "sgd, logging": entry(sgd, WITH, log=True),
    "sgd, no prox": entry(sgd, "sgd-rate", BARE, fault="no prox", sampler=draw.up_front),
    "sgd, float32": entry(style.sgd_in_single_precision, WITH, {"prox": False}),
    "sgd, np.random": entry(sgd, WITH, sampler=draw.global_numpy),
    "sgd, random": entry(sgd, WITHOUT, sampler=draw.global_python),
    "sgd, drop last": entry(sgd, SHUFFLED, sampler=draw.drop_last),
    "sgd, even parts": entry(sgd, SHUFFLED, sampler=draw.even_parts),
    "sgd, fewer parts": entry(sgd, SHUFFLED, sampler=draw.fewer_parts),
    "svrg": entry(svrg, "svrg-rate and svrg-rate-sharp"),
    "svrg, logging": entry(svrg, WITHOUT, log=True, sampler=draw.without_replacement),
    "svrg, own seed": entry(svrg, WITH, sampler=draw.own_seed),
    "svrg, short last batch": entry(svrg, SHUFFLED, sampler=draw.short_last),
    "svrg, shuffled each epoch": entry(svrg, SHUFFLED, sampler=draw.shuffled_each_epoch),
    "svrg, averaged": entry(svrg, "averaged snapshot, sampling", snapshot="mean before"),
    "svrg, averaged restart": entry(svrg, "each epoch starts", snapshot="mean, restart"),
    "svrg, stored gradients": entry(style.svrg_with_stored_gradients, WITH),
    "svrg, no idle draw": entry(style.svrg_without_a_draw_at_the_snapshot, SHUFFLED),
    "svrg, rows": entry(style.svrg_on_rows, WITH),
    "svrg, rows in float32": entry(style.svrg_on_rows, WITH, dtype="f4"),
    "svrg, own gradient": entry(style.svrg_with_its_own_gradient, WITH),
    "svrg, ours": entry(style.ours, SHUFFLED, method="svrg", sampling="reshuffle"),
    "saga": entry(saga, "one index set and a filled first table"),
    "saga, zero table": entry(saga, UNCOVERED, zero=True, sampler=draw.without_replacement),
    "saga, short last batch": entry(saga, SHUFFLED, sampler=draw.short_last),
    "saga, two sets, logging": entry(saga, "saga-rate and saga-rate-sharp", sets=2, log=True),
    "saga, two sets, zero table": entry(saga, "two index sets and a zero", sets=2, zero=True),
    "saga, scalars": entry(style.saga_with_scalars, "zero first table", ONE),
    "saga, scalars, no prox": entry(
        style.saga_with_scalars, "zero first table", BARE, use_prox=False
    ),
    "saga, scalars in float32": entry(style.saga_with_scalars, WITH, ONE, dtype="f4"),
    "saga, lazy l1": entry(style.lazy_l1_saga, WITH, ONE),
    "saga, lazy": entry(style.lazy_saga, "zero first table", BARE),
    "saga, points": entry(style.saga_with_points, "two index sets"),
    "saga, float32": entry(style.saga_in_single_precision, WITHOUT),
    "saga, ours": entry(style.ours, SHUFFLED, method="saga", index_sets=2, sampling="reshuffle"),
}

STEP_FAULTS = {
    "prox without the step": "prox is taken with step 1",
    "prox before the step": "prox comes before",
    "step halved": "step is 0.5 times",
    "step 1% too long": "step is 1.01 times",
    "threshold halved": "shrinks 0.5 times",
    "prox twice": "shrinks 2 times",
    "no prox": "prox=False",
    "uphill": "uphill",
    "clipped at 30": "differs",
    "no prox where v is 0": "differs",
}
OWN_FAULTS = {
    gd: {"last sample left out": "leaves out sample 6"},
    sgd: {
        "sum": "summed",
        "momentum": "step 2 differs",
        "one step short": "stopped after 59 of",
        "one step more": "one step more",
        "too many steps": "takes more than",
        "returns x0": "returns iterate 0",
        "returns the mean": "not return the last iterate",
    },
    svrg: {
        "never refreshed": "step 6 differs from the reference: the snapshot was not refreshed",
        "refreshed every step": "refreshed at every step",
        "stale full gradient": "full gradient is stale",
        "overwritten by logging": "overwritten, perhaps by logging",
        "sum": "summed",
        "different index sets": "different index sets",
        "sign flipped": "sign in the correction",
        "plain SGD": "plain SGD",
    },
    saga: {
        "updated before use": "is updated before it is used",
        "never updated": "never updated",
        "stores the next iterate": "next iterate",
        "mean with 1/m": "1/batch_size, not 1/n",
        "mean never updated": "mean is not updated",
        "rows never stored": "keeps its first rows",
        "repeat enters twice": "in the previous batch, and its change entered the mean",
        "one row refreshed": "table rows that it refreshes hold one sample each",
        "SAG": "as in SAG",
        "sum": "summed",
    },
}
SAMPLER_FAULTS = {
    draw.first_index_only: "batch_size=1",
    draw.one_batch_an_epoch: "not drawn afresh",
    draw.never_last: "never hold index 4",
    draw.never_first: "never hold index 0",
    draw.reseeded_each_epoch: "not drawn afresh",
    draw.shuffled_once: "not drawn afresh",
    draw.in_order: "its batches",
    draw.rounded_uniform: "not uniform",
    draw.adjacent_rows: "not uniform",
    draw.repeats_dropped: "must count twice",
}
FAULTY = {
    **{
        f"{solver.__name__}, {fault}": entry(solver, words, fault=fault)
        for solver, faults in OWN_FAULTS.items()
        for fault, words in (faults | STEP_FAULTS).items()
    },
    **{
        f"{solver.__name__}, {sampler.__name__}": entry(solver, words, sampler=sampler)
        for solver, (sampler, words) in zip(
            itertools.cycle((svrg, saga, sgd)), SAMPLER_FAULTS.items()
        )
    },
    **{
        f"saga with {name}, {fault}": entry(saga, OWN_FAULTS[saga][fault], fault=fault, **variant)
        for name, variant in {"two sets": {"sets": 2}, "logging": {"log": True}}.items()
        for fault in ("updated before use", "stores the next iterate", "mean with 1/m", "SAG")
    },
    "saga, stops at 0": entry(saga, "stops early", fault="stops when standing still", zero=True),
    "saga with a zero table, SAG": entry(saga, "as in SAG", fault="SAG", zero=True),
    "sgd, short batch": entry(sgd, "short batch", fault="short batch", sampler=draw.short_last),
    "svrg with logging, stale": entry(svrg, "stale", fault="stale full gradient", log=True),
    "svrg, snapshot a step early": entry(svrg, "iterate 4, not iterate 5", snapshot="last but one"),
    "svrg, snapshot is x": entry(
        style.svrg_with_stored_gradients, "share its memory", copies=False
    ),
    "svrg, one sample, own seed": entry(svrg, "never hold", ONE, sampler=draw.own_seed_never_last),
    "saga, lazy update forgets": entry(style.lazy_saga, "differs", BARE, forgets=True),
    "saga, lazy l1 crosses zero": entry(style.lazy_l1_saga, "", ONE, crosses_zero=True),
    "svrg, own gradient": entry(style.svrg_with_its_own_gradient, "not refreshed", refreshes=False),
    "sgd, batch too large": entry(
        sgd, "4 samples where batch_size is 3", sampler=draw.one_too_many
    ),
    "gd, prox first": entry(style.prox_first, "prox comes before"),
}
