import json

import numpy as np
import pytest

from proxlemma.reports.files import document_of
from proxlemma.solvers.methods.svrg import SVRG
from proxlemma.verify.claims import CATALOGUE, svrg
from proxlemma.verify.results import to_json
from proxlemma.verify.studies import exact, run_studies, sampled
from proxlemma.verify.studies.curves import right_side
from proxlemma.verify.symbols import Delta, L, S, T, m, m1, rho


@pytest.fixture(scope="module")
def results():
    return run_studies()


@pytest.fixture
def studies(results):
    return {study["name"]: study for study in results["studies"]}


def heights(study, part):
    return [np.array(curve["y"]) for curve in study[part]]


def test_a_seed_fixes_the_studies(results):
    again = sampled.svrg_under_both_bounds(np.random.default_rng(results["seed"]))
    assert again == results["studies"][0]


def test_the_studies_are_strict_json_that_a_report_can_draw(results):
    assert len(document_of(json.loads(to_json(results))).figures()) == len(results["studies"])


def test_every_bound_names_its_claim(studies):
    assert all(study["bounds"] for study in studies.values())
    assert {b["claim"] for study in studies.values() for b in study["bounds"]} <= CATALOGUE.keys()


@pytest.mark.parametrize("name", ["svrg-rate", "saga-rate"])
def test_a_run_lies_under_the_sharp_bound_which_lies_under_the_papers(studies, name):
    (measured,), (sharp, paper) = (heights(studies[name], part) for part in ("measured", "bounds"))
    assert np.all(measured < sharp)
    assert np.all(sharp < paper)
    assert measured[-1] > sharp[-1] / 4


@pytest.mark.parametrize("name", ["variance", "noise-floor", "pl-stages"])
def test_each_curve_lies_under_its_own_bound(studies, name):
    pairs = zip(heights(studies[name], "measured"), heights(studies[name], "bounds"), strict=True)
    assert [bool(np.all(measured <= bound)) for measured, bound in pairs] == [True, True]


def test_the_stages_are_guaranteed_to_halve_the_gap(studies):
    for bound in heights(studies["pl-stages"], "bounds"):
        assert bound[1:] / bound[:-1] == pytest.approx(0.5, rel=0.01)


def test_only_sgd_has_a_floor(studies):
    reduced, plain = heights(studies["noise-floor"], "measured")
    assert plain[-1] == pytest.approx(plain[-3], rel=0.01)
    assert reduced[-1] < reduced[-3] / 2 < plain[-1] / 100


def test_only_growing_batches_stay_under_the_envelope(studies):
    growing, fixed = heights(studies["dynamic-sampling"], "measured")
    (envelope,) = heights(studies["dynamic-sampling"], "bounds")
    assert np.all(growing < envelope)
    assert fixed[-1] > envelope[-1]


@pytest.mark.parametrize(("name", "diverges"), [("long-epochs", False), ("divergence", True)])
def test_only_the_printed_epoch_breaks_theorem_2(studies, name, diverges):
    corrected, printed = heights(studies[name], "measured")
    (bound,) = heights(studies[name], "bounds")
    assert np.all(corrected < bound)
    assert printed[-1] > bound[-1]
    assert (printed[-1] > 10 * printed[0]) == diverges


def test_scaling_an_epoch_agrees_with_running_the_recursion():
    case, lengths = exact.quadratic([0.01], spread=1, noise=0, side=4), 4 * np.array([3, 7, 50])
    scaled, run = exact.rates_by_scaling(case, lengths), exact.rates_after(case, lengths)
    assert scaled[S] == pytest.approx(run[S], rel=1e-9)


def test_no_bound_is_drawn_outside_its_conditions():
    values = {L: 1, Delta: 1, T: 10, m: 100, m1: 10, rho: 1 / 3}
    assert right_side(svrg.svrg_rate, values) == pytest.approx(1.8)
    with pytest.raises(ValueError, match="outside the conditions of svrg-rate"):
        right_side(svrg.svrg_rate, values | {m: 10})


def test_a_faulty_estimator_rises_above_the_variance_bound(monkeypatch):
    monkeypatch.setattr(SVRG, "estimate", lambda _, f, memory, x, draw: f.grad(x, draw.batch))
    study = sampled.variance_by_batch_size(np.random.default_rng(0))
    assert heights(study, "measured")[0][0] > heights(study, "bounds")[0][0]
