import itertools
import json
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
import solver_cases as cases
import user_samplers as draw
import user_solvers as users

from proxlemma.solvers import BadInput
from proxlemma.verify import CATALOGUE, assert_solver, check_solver
from proxlemma.verify.conformance import trials
from proxlemma.verify.conformance.outcome import Objection
from proxlemma.verify.conformance.recorder import SAME_DATA
from proxlemma.verify.conformance.sampler import check_sampler
from proxlemma.verify.conformance.variants import VARIANTS

EXAMPLE = Path(__file__).parents[1] / "examples" / "faulty_saga.py"
# benchmarks/conformance.py runs all the solvers, on many seeds.
SOME_CORRECT = (
    "gd, logging",
    "sgd, even parts",
    "svrg, own seed",
    "svrg, averaged restart",
    "svrg, rows in float32",
    "saga, two sets, zero table",
    "saga, lazy l1",
    "saga, scalars in float32",
    "svrg, own gradient",
)
SAMPLERS = list(cases.SAMPLER_FAULTS)[3:-1]
SLOW = ["stale", "one sample", *(sampler.__name__ for sampler in SAMPLERS)]
SOME_FAULTY = [name for name in cases.FAULTY if name.split(", ")[1] not in SLOW]
SETTING = trials.ANY_BATCH[-1]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(SOME_CORRECT)))
def test_correct_code_passes_and_its_variant_is_named(seed, name):
    method, solver, options, words = cases.CORRECT[name]
    assert words in assert_solver(solver, method, seed=seed, **options).reason


@pytest.mark.parametrize("name", SOME_FAULTY)
def test_a_fault_fails_with_its_cause(name):
    method, solver, options, words = cases.FAULTY[name]
    result = check_solver(solver, method, **options)
    assert (result.verdict, result.covered_by) == ("failed", ())
    assert words in result.reason


def test_a_margin_that_hides_the_wrong_entry_does_not_hide_the_cause():
    method, solver, _, words = cases.FAULTY["saga, prox before the step"]
    assert words in check_solver(solver, method, seed=249).reason


def test_a_table_that_was_filled_at_zero_is_a_variant():
    def solver(problem, x, config):
        grads, first = problem.grads, iter([0 * x])
        problem.grads = lambda point, idx: grads(next(first, point), idx)
        return users.saga(problem, x, config)

    assert "filled at x = 0" in assert_solver(solver, "saga", batch_size=1).variant


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_that_fits_by_chance_does_not_hide_one_of_another_size(seed):
    def in_single_precision(problem, x, config):
        prox = problem.prox
        problem.prox = lambda v, step: prox(v, step).astype("f4")
        return users.saga(problem, x, config, sampler=draw.fewer_parts)

    assert_solver(in_single_precision, "saga", seed=seed)


def test_a_sampler_that_never_repeats_a_batch_does_not_pass():
    def never_again(rng, n, m, config):
        for _, same in itertools.groupby(draw.with_replacement(rng, n, m, config), set):
            yield next(same)

    with pytest.raises(Objection):
        check_sampler(drawn_by(never_again), SETTING)


def drawn_by(sampler, seed=0):
    config = trials.Config(1, SETTING.batch_size, SETTING.epoch_length, SETTING.n_steps, seed)
    rngs = np.random.default_rng(seed).spawn(SETTING.runs)
    streams = [sampler(rng, SETTING.n, SETTING.batch_size, config) for rng in rngs]
    runs = [[next(stream) for _ in range(SETTING.n_steps)] for stream in streams]
    # As with SVRG, the batch that begins an epoch is hidden.
    return [[b if t % SETTING.epoch_length else None for t, b in enumerate(run)] for run in runs]


@pytest.mark.parametrize(
    ("sampler", "sampling"),
    [
        (draw.with_replacement, "with-replacement"),
        (draw.without_replacement, "without-replacement"),
        (draw.short_last, "reshuffle"),
        (draw.drop_last, "reshuffle"),
        (draw.fewer_parts, "reshuffle"),
        (draw.shuffled_each_epoch, "reshuffle"),
    ],
)
def test_a_fair_sampler_is_named(sampler, sampling):
    assert {check_sampler(drawn_by(sampler, seed), SETTING) for seed in range(3)} == {sampling}


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_an_unfair_sampler_fails(sampler):
    with pytest.raises(Objection) as caught:
        check_sampler(drawn_by(sampler), SETTING)
    assert caught.value.verdict == "failed"
    assert cases.SAMPLER_FAULTS[sampler] in caught.value.reason


def test_an_unknown_way_to_reshuffle_is_not_blamed():
    def skips_a_batch_now_and_then(rng, n, m, config):
        return (batch for batch in draw.drop_last(rng, n, m, config) if rng.random() < 0.95)

    with pytest.raises(Objection) as caught:
        check_sampler(drawn_by(skips_a_batch_now_and_then), SETTING)
    assert caught.value.verdict == "inconclusive"


def test_the_witness_is_the_first_step_that_differs():
    witness = check_solver(cases.FAULTY["sgd, threshold halved"][1], "sgd").witness
    problem, step = trials.lasso(7, prox=True), witness["run"]["step_size"]
    moved = witness["x"] - step * problem.grad(np.array(witness["x"]), witness["batch"])
    assert witness["step"] == 1
    assert witness["expected"] == pytest.approx(problem.prox(moved, step))
    assert witness["got"] == pytest.approx(problem.prox(moved, step / 2))


UNREADABLE = {
    "never asks": ("gd", lambda p, x, c: np.linalg.lstsq(p.X, p.y)[0]),
    "no gradient at x0": ("gd", lambda p, x, c: users.gd(p, 0 * x, c)),
    "tuple that is not one point": ("gd", lambda p, x, c: (users.gd(p, x, c), [])),
    "int that is not one point": ("gd", lambda p, x, c: 10**400),
    "not in problem.X": ("gd", lambda p, x, c: p.grad_rows(x, 2 * p.X, p.y)),
    "not in problem.y": ("gd", lambda p, x, c: p.dloss(p.X @ x, np.sign(p.y))),
    "step shrinks": ("sgd", lambda p, x, c: users.sgd(p, x, c, "decay")),
    "at random": ("svrg", lambda p, x, c: users.svrg(p, x, c, snapshot="random, restart")),
}


@pytest.mark.parametrize("words", UNREADABLE)
def test_what_is_not_understood_is_neither_passed_nor_blamed(words):
    method, solver = UNREADABLE[words]
    result = check_solver(solver, method)
    assert result.verdict == "inconclusive"
    assert words in result.reason


def test_a_fault_that_needs_a_long_run_fails_at_the_end_point():
    def drifts_late(problem, x, config):
        return users.gd(problem, x, config) + (config.n_steps > 300)

    assert "short runs are right" in check_solver(drifts_late, "gd").reason


def test_an_exception_shows_the_users_line():
    def off_by_one(problem, x, config):
        problem.grad(x, problem.n)

    with pytest.raises(AssertionError, match=r"IndexError.*problem\.grad\(x, problem\.n\)"):
        assert_solver(off_by_one, "sgd")


def test_an_endless_solver_is_cut_off_even_if_it_catches_errors():
    def endless(problem, x, config):
        while True:
            try:
                problem.grad(x)
            except Exception:
                continue

    assert check_solver(endless, "gd").fault == "endless"


def test_an_iterate_that_is_not_finite_is_saved_as_strict_json():
    result = check_solver(lambda p, x, c: users.gd(p, x - 0 * p.grad(x) + np.nan, c), "gd")
    assert "not finite" in result.reason
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["witness"]["got"][0] == "nan"


def test_global_generators_give_the_same_result_and_are_left_alone():
    def solver(problem, x, config):
        return users.sgd(problem, x, config, "sum", draw.global_numpy)

    before = np.random.get_state()[1].tolist(), random.getstate()
    assert check_solver(solver, "sgd") == check_solver(solver, "sgd")
    assert (np.random.get_state()[1].tolist(), random.getstate()) == before


@pytest.mark.parametrize("prox", [True, False])
@pytest.mark.parametrize("n", [3, 5, 7])
def test_the_problems_have_the_planted_minimiser_and_distinct_labels(n, prox):
    problem = trials.lasso(n, prox)
    assert abs(problem.gradient_mapping(trials.MINIMISER, 0.1)).max() < 1e-12
    assert np.diff(np.sort(problem.y)).min() > 100 * SAME_DATA


def test_the_far_problem_has_distinct_labels():
    problem = trials.far_trial(True, np.random.default_rng(0)).problem
    assert np.diff(np.sort(problem.y)).min() > 100 * SAME_DATA


def test_every_theorem_that_is_cited_is_in_the_catalogue():
    cited = {name for variants in VARIANTS.values() for v in variants for name in v.theorems}
    assert cited <= CATALOGUE.keys()


@pytest.mark.parametrize(
    ("solver", "options", "words"),
    [
        (users.gd, {"method": "sagga"}, "did you mean 'saga'"),
        (users.gd, {"method": "sgd", "batch_size": 32}, "can only be 1"),
        (users.gd, {"method": "gd", "seed": -1}, "seed"),
        (users.gd, {"method": "gd", "prox": "no"}, "True or False"),
        (lambda X, y: None, {"method": "gd"}, r"solver\(problem, x0, config\)"),
        (None, {"method": "gd"}, "cannot be called"),
    ],
)
def test_bad_input_is_named(solver, options, words):
    with pytest.raises(BadInput, match=words):
        check_solver(solver, **options)


def test_the_example_finds_the_fault_and_passes_the_fix(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    out = capsys.readouterr().out
    assert "faulty failed" in out
    assert "in the previous batch" in out
    assert "fixed passed" in out


def test_the_command_prints_json_alone_and_exits_with_the_verdict(command):
    Path("mine.py").write_text(
        "def plain(problem, x, config):\n"
        "    print('working')\n"
        "    for _ in range(config.n_steps):\n"
        "        x = x - config.step_size * problem.grad(x)\n"
        "    return x\n"
        "def silent(problem, x, config):\n"
        "    pass\n"
    )
    status, out, _ = command("check-solver", "mine.py:plain", "--method=gd", "--no-prox", "--json")
    results = json.loads(out)
    assert (status, results["kind"], results["covered_by"]) == (0, "check-solver", ["gd-rate"])
    status, out, _ = command("check-solver", "mine.py:plain", "--method=gd")
    assert (status, "expected" in out) == (1, True)
    assert command("check-solver", "mine.py:silent", "--method=gd")[0] == 3
    assert command("check-solver", "mine.py:plian", "--method=gd")[0] == 2
