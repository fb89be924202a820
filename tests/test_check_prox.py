import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import user_proxes as users

from proxlemma import solvers
from proxlemma.solvers import BadInput
from proxlemma.verify import assert_prox, check_prox
from proxlemma.verify.conformance.inputs import Input
from proxlemma.verify.conformance.laws import Probe
from proxlemma.verify.conformance.optimality import nearby_feasible
from proxlemma.verify.conformance.user_prox import UserProx

EXAMPLE = Path(__file__).parents[1] / "examples" / "own_prox.py"
# benchmarks/conformance.py runs all the operators, on many seeds.
LEFT_OUT = ("heavy", "returns a", "simplex, is", "huber", "psd", "l1 ball", "groups", "long")
# Without its value function, a light penalty's fault is as small as an iterative error.
NO_PROX = [k for k, entry in users.FAULTY.items() if entry[3] == "prox" and "light" not in k]


@pytest.mark.parametrize("name", [name for name in users.CORRECT if not name.startswith(LEFT_OUT)])
def test_a_correct_prox_passes(name):
    prox, value, options = users.CORRECT[name]
    assert assert_prox(prox, value, **{"shape": 4, **options}).has_value


@pytest.mark.parametrize("v", [[-3.64156454, 3.64156454, 3.64156454, 3.64156454], [3, 3, 3, -3]])
def test_an_output_that_misses_an_exact_sum_by_rounding_is_not_blamed(v):
    prox = UserProx(*users.CORRECT["simplex, exact sum"][:2], shape=(4,))
    probe = Probe(prox, Input(np.array(v, dtype=float), 1.0, 0))
    assert abs(nearby_feasible(probe) - probe.p).max() < 1e-12


def test_all_our_penalties_are_tried():
    ours = {getattr(solvers, name) for name in solvers.__all__} - {solvers.Penalty}
    kinds = {kind for kind in ours if isinstance(kind, type) and issubclass(kind, solvers.Penalty)}
    assert {type(penalty) for penalty in users.OURS} == kinds


@pytest.mark.parametrize("name", users.FAULTY)
def test_a_fault_fails_and_the_right_part_is_blamed(name):
    prox, value, options, fault = users.FAULTY[name]
    result = check_prox(prox, value, **options)
    assert (result.verdict, result.fault) == ("failed", fault)
    witness = json.loads(json.dumps(result.to_dict(), allow_nan=False))["witness"] or {}
    if "better" in witness:
        v, got, better = (np.array(witness[key]) for key in ("v", "got", "better"))

        def objective(x):
            g = users.inside(value(x)) if isinstance(value(x), np.bool_) else value(x)
            return g + np.sum((x - v) ** 2) / (2 * witness["step"])

        assert np.array_equal(got, prox(v, witness["step"]))
        assert objective(better) < objective(got)


@pytest.mark.parametrize("name", NO_PROX)
def test_an_operator_that_is_no_prox_at_all_fails_without_a_value(name):
    prox, _, options, _ = users.FAULTY[name]
    assert check_prox(prox, **options).verdict == "failed"


def test_a_pass_without_a_value_says_how_little_it_means():
    result = check_prox(users.FAULTY["threshold halved"][0])
    assert (result.verdict, result.shapes) == ("passed", ((4,), (1,), (2,), (9,)))
    assert "some convex function" in result.reason


def test_the_witness_is_small_and_its_better_point_is_the_true_prox():
    result = check_prox(*users.FAULTY["threshold lacks the step"][:2])
    v, step = np.array(result.witness["v"]), result.witness["step"]
    assert "ignores the step" in result.reason
    assert np.count_nonzero(v) == 1
    assert result.witness["better"] == pytest.approx(users.soft(v, step / 2))


def test_a_prox_of_one_entry_may_return_a_number():
    assert_prox(lambda v, step: users.soft(v.item(), step), users.l1, shape=1)


def test_a_constant_factor_is_measured():
    assert "0.5 times the value function" in check_prox(*users.FAULTY["factor 2"][:2]).reason


def test_an_iterative_prox_is_not_blamed_and_the_advised_tol_passes_it():
    result = check_prox(users.noisy, users.l1, 4)
    assert (result.verdict, result.fault) == ("inconclusive", "inexact")
    assert_prox(users.noisy, users.l1, 4, tol=float(result.reason.rpartition("tol=")[2]))


def test_tol_does_not_hide_a_wrong_prox():
    assert check_prox(*users.FAULTY["factor 1.01"][:2], tol=1e-5).verdict == "failed"


def test_trouble_at_a_shape_that_was_not_asked_for_is_inconclusive():
    def onto_plane(v, step):
        return v - (v.sum() - 1) / 4

    assert check_prox(onto_plane).verdict == "inconclusive"
    assert check_prox(onto_plane, shape=4).verdict == "passed"
    assert check_prox(users.groups).shapes == ((4,),)


def test_a_value_that_is_never_finite_is_inconclusive():
    assert check_prox(users.soft, lambda x: np.inf).verdict == "inconclusive"


def test_a_crash_shows_the_users_line():
    with pytest.raises(AssertionError, match=r"IndexError.*user_proxes\.py, line"):
        assert_prox(users.FAULTY["crashes"][0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"prox": users.l1}, r"prox\(v, step\)"),
        ({"prox": users.Ridge}, "give an instance"),
        ({"value": users.soft}, r"value\(x\)"),
        ({"shape": (0,)}, "at least 1"),
        ({"shape": ()}, "1 to 8 axes"),
        ({"shape": (10**6, 10**6)}, "at most 2500"),
        ({"tol": float("nan")}, "finite positive"),
        ({"tol": 2}, "below 1"),
        ({"tol": 1e-300}, "at least 1e-14"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(BadInput, match=words):
        check_prox(**{"prox": users.soft, **arguments})


def test_the_example_finds_the_fault_and_passes_the_fix(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    out = capsys.readouterr().out
    assert "faulty failed" in out
    assert "fixed passed" in out


def test_the_command_exits_with_the_verdict(command):
    value = f"--value={EXAMPLE}:elastic_net"
    status, out, _ = command("check-prox", f"{EXAMPLE}:faulty", value, "--shape=2x3", "--json")
    results = json.loads(out)
    assert (status, results["kind"], results["shapes"]) == (1, "check-prox", [[2, 3]])
    assert command("check-prox", f"{EXAMPLE}:fixed", "--shape=(3,)")[0] == 0
    assert command("check-prox", f"{users.__file__}:noisy")[0] == 3
    assert command("check-prox", f"{users.__file__}:noisy", "--tol=1/10000")[0] == 0
    for flag in ("--shape=wide", "--tol=1/0", "--value="):
        assert command("check-prox", f"{EXAMPLE}:fixed", flag)[0] == 2


def test_a_script_is_kept_from_our_flags_output_and_folder(tmp_path):
    (tmp_path / "script.py").write_text(
        "import argparse, os, sys\n"
        "argparse.ArgumentParser().parse_args()\n"
        "os.write(1, b'raw'), print('plain', file=sys.__stdout__)\n"
        "os.mkdir('runs'), os.chdir('runs')\n"
        "def prox(v, step): return v\n"
    )
    words = [
        sys.executable,
        "-m",
        "proxlemma",
        "check-prox",
        "script.py:prox",
        "--json",
        "-oa.json",
    ]
    out = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(out) == json.loads((tmp_path / "a.json").read_bytes())
