"""`check`: against conditions written out here, in 60-digit arithmetic, apart from the claims."""

import gzip
import json
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.sparse
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from proxlemma.solvers import BadInput, GeometricBatches, LinearProblem
from proxlemma.verify import CATALOGUE, admissible_region, check_parameters, plan, symbols
from proxlemma.verify.parameters.theorems import Theorem

EXAMPLE = {"n_samples": 60000, "batch_size": 256, "epoch_length": 234, "lipschitz": 1}
FLAGS = "--n-samples 60000 --batch-size 256 --epoch-length 234"
WITH, WITHOUT = "with-replacement", "without-replacement"
SINE_OF_A_SIXTH = {"n_samples": 10, "batch_size": 2, "epoch_length": 2, "sampling": WITHOUT}
precise = mpmath.mp.clone()
precise.dps = 60


def largest_rho(method, n, m, m1, sampling, sets):
    n, m = precise.mpf(n), precise.mpf(m)
    p = 1 - (1 - 1 / n) ** m if sampling == WITH else m / n
    if method == "svrg":
        w = 0 if m1 == 1 else 1 / (2 * precise.sin(precise.pi / (2 * m1 - 1) / 2)) ** 2
    elif sets == 1 and sampling == WITH and m > 1:
        w = 1 / (1 - precise.sqrt(1 - p)) ** 2
    else:
        w = ((1 - p + precise.sqrt(1 - p + p * p)) / p) ** 2
    k = w / m * (1 if sampling == WITH else (n - m) / max(n - 1, 1))
    return 2 / (1 + precise.sqrt(1 + 4 * k))


def counts(digits):
    return st.integers(0, digits).flatmap(lambda k: st.integers(1, 10**k))


@st.composite
def choices(draw):
    method, n = draw(st.sampled_from(["svrg", "saga"])), draw(counts(12))
    sampling, batch = draw(st.sampled_from([WITH, WITHOUT])), draw(counts(9))
    choice = {"n_samples": n, "sampling": sampling, "lipschitz": draw(st.integers(1, 999)) / 100}
    choice["batch_size"] = batch if sampling == WITH else min(batch, n)
    own = {"epoch_length": counts(9)} if method == "svrg" else {"index_sets": st.integers(1, 2)}
    return method, choice | draw(st.fixed_dictionaries(own))


def verdicts(method, **choice):
    return [each.covered for each in check_parameters(method, **choice).certificates]


def test_the_example_is_outside_theorem_1_and_inside_the_sharp_rate(command):
    status, out, _ = command("check", "svrg", *FLAGS.split(), "--lr", "1/10", "--lipschitz", 1)
    assert status == 0
    assert all(text in out for text in ("8.656 > 1", "0.0336086 ", "0.101997 ", "uniformly drawn"))
    assert len(out.splitlines()) <= 24
    assert verdicts("svrg", **EXAMPLE, step_size=0.1) == [False, True]
    assert "0.9632 ≤ 1" in command("check", "svrg", *FLAGS.split()[2:], "--rho", 0.1)[1]


@given(choices())
@settings(max_examples=300)
def test_every_largest_step_is_covered_and_is_the_largest(drawn):
    method, choice = drawn
    check = check_parameters(method, **choice)
    shape = (choice.get(k) for k in ("n_samples", "batch_size", "epoch_length", "sampling"))
    true = largest_rho(method, *shape, choice.get("index_sets")) / choice["lipschitz"]
    assert check.max_step_size == pytest.approx(float(true), rel=1e-11)
    for at, certificate in enumerate(check.certificates):
        if largest := certificate.max_step_size:
            assert largest <= check.max_step_size
            assert verdicts(method, **choice, step_size=largest)[at]
            assert not verdicts(method, **choice, step_size=largest * (1 + 2e-11))[at]


@given(choices(), st.sampled_from([1e-9, 1e-4, 0.01, 0.3, 0.9, 0.99999, 1, 1.5]))
@settings(max_examples=300)
def test_each_repair_is_covered_and_no_nearer_one_is(drawn, rho):
    method, choice = drawn
    check = check_parameters(method, **choice, rho=rho)

    def covered(**change):
        return check_parameters(method, **(choice | {"rho": rho} | change)).covered

    if check.covered:
        assert set(check.repairs.values()) == {None}
        return
    assert covered(rho=None, step_size=check.repairs["step_size"])
    most = 10**15 if choice["sampling"] == WITH else choice["n_samples"]
    for name, back, end in (("batch_size", -1, most), ("epoch_length", 1, 1)):
        if repair := check.repairs[name]:
            assert covered(**{name: repair})
            assert not covered(**{name: repair + back})
        elif name in choice:
            assert not covered(**{name: end})


@pytest.mark.parametrize(
    ("method", "choice", "rho", "at"),
    [
        ("gd", {}, Fraction(1), 0),
        ("svrg", {"batch_size": 40, "epoch_length": 30}, Fraction(1, 10), 0),
        ("svrg", {"batch_size": 4, "epoch_length": 1}, Fraction(1), 1),
        ("svrg", SINE_OF_A_SIXTH, Fraction(3, 4), 1),
        ("saga", {"n_samples": 7, "batch_size": 7, "sampling": WITHOUT}, Fraction(1), 1),
        ("saga", {"n_samples": 75, "batch_size": 10, "index_sets": 2}, Fraction(1, 10), 0),
        ("dynamic", {"theta": 0.3}, Fraction(7, 10), 0),
    ],
)
def test_the_boundary_is_decided_exactly(method, choice, rho, at):
    assert verdicts(method, **choice, step_size=rho / 3, lipschitz=3)[at]
    assert not verdicts(method, **choice, step_size=rho / 3 + Fraction(1, 10**40), lipschitz=3)[at]


def test_a_float_means_its_decimal_and_a_strict_limit_is_left_out():
    assert check_parameters("gd", step_size=0.1, lipschitz=10).covered
    assert check_parameters("gd", step_size=np.float32(0.1), lipschitz=np.int64(10)).covered
    paper, sharp = check_parameters(
        "svrg", batch_size=100, epoch_length=1, rho=0.5, lipschitz=1
    ).certificates
    assert (paper.covered, paper.max_step_size, sharp.max_step_size) == (False, 0.499999999999, 1)


def test_a_changed_claim_changes_the_check(monkeypatch):
    stricter = replace(CATALOGUE["gd-rate"], given=4 * symbols.rho**2 <= 1)
    monkeypatch.setitem(CATALOGUE, "gd-rate", stricter)
    choice = check_parameters("svrg", **EXAMPLE).choice
    assert Theorem("gd-rate").largest(choice, Fraction(1)) == 0.5


def test_theorem_1_counts_whole_epochs():
    choice = {"n_samples": 1000, "batch_size": 100, "epoch_length": 7, "rho": 0.25, "lipschitz": 1}
    paper, sharp = check_parameters("svrg", **choice, gap=1, tol=0.01).certificates
    assert (paper.guarantee.n_steps, sharp.guarantee.n_steps) == (1603, 800)
    assert sharp.guarantee.gradient_calls == 1000 * 115 + 200 * 800
    assert verdicts("svrg", **choice, n_steps=100) == [False, True]
    assert check_parameters("svrg", **choice, gap=3, n_steps=100).guarantee.bound == 0.24


def test_the_papers_saga_rate_needs_two_sets():
    choice = {"n_samples": 1000, "batch_size": 100, "step_size": 0.1, "lipschitz": 1}
    one, two = (check_parameters("saga", **choice, index_sets=k, gap=1, tol=1) for k in (1, 2))
    assert [each.max_step_size for each in one.certificates] == [None, pytest.approx(0.383211)]
    assert two.certificates[0].max_step_size == pytest.approx(0.2207, abs=5e-5)
    assert (one.guarantee.gradient_calls, two.guarantee.gradient_calls) == (3000, 5000)


def test_the_noise_floor_of_sgd():
    choice = {"batch_size": 4, "step_size": 0.5, "lipschitz": 1, "gap": 1, "variance": 1}
    found = check_parameters("sgd", **choice, tol=0.26).guarantee
    assert (found.noise_floor, found.n_steps, found.gradient_calls) == (0.25, 400, 1600)
    stuck = check_parameters("sgd", **choice, tol=0.25).to_dict()
    assert (stuck["covered"], stuck["n_steps"]) == (True, None)
    assert "raise the batch" in stuck["certificates"][0]["buys"][-1]


def test_linear_rates():
    target = {"n_samples": 10, "lipschitz": 1, "gap": 1, "tol": "1/8"}
    descent = check_parameters("gd", step_size=1, mu=0.5, **target).guarantee
    assert (descent.factor, descent.n_steps, descent.gradient_calls) == (0.5, 3, 30)
    assert check_parameters("gd", step_size=1, mu=1, **target).guarantee.n_steps == 1
    stages = check_parameters("svrg", epoch_length=2, step_size=0.5, mu=0.1, **target).guarantee
    assert (stages.stage_steps, stages.n_stages, stages.gradient_calls) == (40, 3, 3 * (200 + 80))
    tested = check_parameters("dynamic", theta=0.5, step_size=0.5, mu=0.4, **target).guarantee
    assert (tested.factor, tested.n_steps, tested.gradient_calls) == (0.9, 20, None)


@pytest.mark.parametrize("growth", [None, 1.01, 2])
def test_growing_batches_cost_what_the_solver_draws(growth):
    problem = {"n_samples": 5000, "lipschitz": 1, "mu": 0.4, "variance": 1, "gap": 1, "tol": 1e-3}
    check = check_parameters("dynamic", step_size=0.5, growth=growth, **problem)
    found, solver = check.guarantee, GeometricBatches(growth=float(check.choice.growth))
    assert found.factor == pytest.approx(max(1 - 0.4 * 0.5 / 4, 1 / (growth or 2)))
    assert 5 * found.factor**found.n_steps <= 1e-3 < 5 * found.factor ** (found.n_steps - 1)
    drawn = sum(solver.draws_at(t, 5000) or 5000 for t in range(found.n_steps))
    assert drawn <= found.gradient_calls <= drawn + found.n_steps


def test_not_covered_is_not_divergence(command):
    words = ("check", "svrg", *FLAGS.split(), "--lipschitz", 1, "--lr")
    status, out, _ = command(*words, 0.2)
    assert status == 1
    assert "step 0.101997, or batch 1105, or epoch 112" in " ".join(out.split())
    assert "does not mean that it diverges" in out
    status, out, _ = command(*words, 1e-6, "--sampling", "reshuffle")
    assert (status, "Reshuffling is covered by nothing here" in out) == (1, True)


def test_without_l_it_says_for_which_l(command):
    status, out, _ = command("check", "svrg", *FLAGS.split(), "--lr", 0.1)
    assert (status, "covered if L ≤ 1.01997." in out) == (3, True)
    assert command("check", "svrg", *FLAGS.split(), "--rho", 0.1)[0] == 0


def test_saved_results_hold_the_region(command):
    _, out, _ = command("check", "svrg", *FLAGS.split(), "--lr", 0.1, "--lipschitz", 1, "--json")
    results = json.loads(out)
    region = results["region"]
    at = region["batch_sizes"].index(256)
    assert region["point"] == {"batch_size": 256, "value": 0.1}
    for curve, certificate in zip(region["curves"], results["certificates"], strict=True):
        assert curve["largest"][at] == certificate["max_step_size"]
        assert curve["largest"] == sorted(curve["largest"])


def test_the_region_as_a_formula():
    m, m1, eta = symbols.m, symbols.m1, symbols.eta
    sharp = admissible_region("svrg", epoch_length=234, lipschitz=1)
    assert sharp.free_symbols == {m, eta}
    inside = [sharp.subs({m: 256, eta: sympy.Rational(x)}) for x in ("0.101997", "0.101998")]
    assert inside == [sympy.true, sympy.false]
    paper = admissible_region("svrg", "svrg-rate", rho="1/3", n_steps=600)
    assert [paper.subs({m: k, m1: 3}) for k in (5, 6)] == [sympy.false, sympy.true]
    assert admissible_region("saga", sampling=WITHOUT, rho=0.1).free_symbols == {symbols.n, m}
    assert admissible_region("sgd", sampling="reshuffle") == sympy.false


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("gd --lr 0", "--step-size"),
        ("gd --lr -0.1", "--step-size"),
        ("gd --lr 1/0", "--step-size"),
        ("gd --lr 0,1", "--lr"),
        ("gd --lr 1e999999999", "--step-size"),
        ("gd --lipschitz nan", "--lipschitz"),
        ("gd --tol inf", "--tol"),
        ("gd --n-samples 1e16", "--n-samples"),
        ("gd --batch-size 2", "--batch-size"),
        ("gd --sampling reshuffle", "--sampling"),
        ("gd --lr 1 --rho 1", "--rho"),
        ("gd --mu 2 --lipschitz 1", "--mu"),
        ("gd --ridge 1", "--ridge"),
        ("gd --data x", "--loss"),
        ("gd --data x --loss hinge", "--loss"),
        ("gd --data x --loss squared --lipschitz 1", "--lipschitz"),
        ("gd -o out.csv", "--table"),
        ("sgd --batch-size 2.5", "--batch-size"),
        ("sgd --mu 1", "--mu"),
        ("sgd --sampling sometimes", "--sampling"),
        (f"sgd --n-samples 5 --batch-size 6 --sampling {WITHOUT}", "--batch-size"),
        ("svrg --lr 1", "--epoch-length"),
        ("saga --lr 1", "--n-samples"),
        ("saga --n-samples 5 --epoch-length 5", "--epoch-length"),
        ("saga --n-samples 5 --index-sets 3", "--index-sets"),
        ("dynamic --growth 1", "--growth"),
        ("dynamic --growth 2 --theta 0.5", "--growth"),
        ("--lr 1", "METHOD"),
    ],
)
def test_bad_input_names_the_flag(command, words, named):
    status, out, err = command("check", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


@pytest.mark.parametrize("value", [True, [1], float("nan"), 1j, pytest.param(10**5000, id="huge")])
def test_bad_values_in_python(value):
    with pytest.raises(BadInput, match=r"^step_size must be"):
        check_parameters("gd", step_size=value)
    with pytest.raises(BadInput, match="did you mean 'step_size'"):
        check_parameters("gd", stepsize=1)


def test_lr_is_a_keyword_as_it_is_a_flag():
    assert check_parameters("gd", lr=0.5, lipschitz=2).covered
    with pytest.raises(BadInput, match="only one"):
        check_parameters("gd", lr=0.5, step_size=0.5)


@pytest.mark.parametrize("job", [check_parameters, plan, admissible_region])
def test_a_method_is_needed(job):
    with pytest.raises(BadInput, match="unknown method None"):
        job(None)


@pytest.mark.parametrize("bad", [{"data": 3}, {"loss": np.ones(2)}, {"normalize": "no"}])
def test_bad_data_settings_in_python(bad):
    with pytest.raises(BadInput, match=f"^{next(iter(bad))} must be"):
        check_parameters("gd", **{"data": "a.csv", "loss": "squared"} | bad)


def from_file(path, content, loss="squared", **options):
    path.write_bytes(content)
    return check_parameters("gd", data=path, loss=loss, **options)


def test_l_is_that_of_the_largest_component_with_its_ridge(tmp_path):
    check = from_file(tmp_path / "a", b"1 1:3 2:4\n2 1:1\n", ridge=0.1, step_size="10/251")
    assert (check.n_samples, check.lipschitz, check.covered) == (2, 25.1, True)
    column = np.eye(100, 1)
    np.savez(tmp_path / "b.npz", X=(column - column.mean()) / column.std(), y=np.ones(100))
    lipschitz = check_parameters("gd", data=tmp_path / "b.npz", loss="squared").lipschitz
    assert lipschitz == pytest.approx(99)


def test_libsvm_as_it_is_found(tmp_path):
    text = b"# a comment\n1 qid:3 0:3 7:4 # another\n2 qid:3\n2 qid:4 1:1\n"
    check = from_file(tmp_path / "a.gz", gzip.compress(text), "logistic", normalize=True)
    assert (check.n_samples, check.lipschitz, check.max_step_size) == (2, 0.25, 4)
    assert any("all-zero" in note for note in check.notes)
    for line in (b"1 3:1 2:1", b"1 1:nan", b"1 1:inf"):
        with pytest.raises(BadInput, match="line 2"):
            from_file(tmp_path / "b", b"1 1:1\n" + line)
    with pytest.raises(BadInput, match="all zero"):
        from_file(tmp_path / "c", b"1 1:0\n")


@pytest.mark.parametrize("loss", ["squared", "logistic", "sigmoid", "nnpca"])
def test_the_gap_from_data_is_an_upper_bound(tmp_path, loss):
    rng = np.random.default_rng(0)
    X, y = np.outer(rng.uniform(1, 2, 30), [1, 0]), np.ones(30)
    np.savez(tmp_path / "a.npz", X=X, y=y)
    gap = check_parameters("gd", data=tmp_path / "a.npz", loss=loss).choice.gap
    reach = np.linspace(0, 1 if loss == "nnpca" else 30, 1001)[:, None] * [1, 0]
    values = LinearProblem(X, y, loss).smooth_value(reach)
    assert 0.9 * gap <= values[0] - values.min() <= gap


def test_samples_without_labels_still_give_l(tmp_path):
    np.save(tmp_path / "a.npy", [[3, 4], [1, 0]])
    squared, logistic = (
        check_parameters("gd", data=tmp_path / "a.npy", loss=loss)
        for loss in ("squared", "logistic")
    )
    assert (squared.lipschitz, squared.choice.gap) == (25, None)
    assert (logistic.lipschitz, float(logistic.choice.gap)) == (6.25, pytest.approx(np.log(2)))


def test_sparse_data_stays_sparse(tmp_path):
    wide = scipy.sparse.eye_array(10**5, 10**7, format="csr")
    scipy.sparse.save_npz(tmp_path / "a.npz", wide, compressed=False)
    check = check_parameters("gd", data=tmp_path / "a.npz", loss="nnpca")
    assert (check.n_samples, check.lipschitz) == (10**5, 2)
