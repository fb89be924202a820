"""claims, verify and replay, as a user runs them."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from proxlemma.verify import CATALOGUE, verify_claims

ERRATA = ["young-step-printed", "svrg-variance-printed", "svrg-minibatch-rate-printed-epoch"]
OWN = """
from sympy import symbols
from proxlemma.verify import Claim
from proxlemma.verify.strategies import Range, cases

a = symbols("a")
mine = Claim({name!r}, then=a <= 1, given={given}, cases=cases(x=Range(0, 2)), measure={measure})
"""


def own_file(tmp_path, name="mine", given="()", measure="lambda c: {a: c.x}"):
    (tmp_path / "own.py").write_text(OWN.format(name=name, given=given, measure=measure))
    return "own.py"


@pytest.fixture(scope="module")
def saved():
    return json.dumps(verify_claims(*ERRATA, "young-step").to_dict())


def test_claims_lists_the_catalogue_with_its_notes(command):
    status, out, _ = command("claims")
    assert status == 0
    assert all(name in out for name in CATALOGUE)
    assert "Table 2 swaps" in out


def test_claims_shows_a_statement_and_its_errata(command):
    assert "4ρ²m₁²/m + ρ ≤ 1" in command("claims", "svrg-rate")[1]
    assert "prox-step-printed" in command("claims", "prox-step")[1]
    assert "corrected by prox-step" in command("claims", "prox-step-printed")[1]


def test_each_erratum_links_to_a_statement_that_is_none():
    corrections = {claim.corrected_by for claim in CATALOGUE.values()} - {None}
    assert all(CATALOGUE[name].corrected_by is None for name in corrections)
    assert all(("printed" in c.name) == bool(c.corrected_by) for c in CATALOGUE.values())


def test_verify_prints_a_table_and_a_witness(command):
    status, out, err = command("verify", "young-step", "young-step-printed", "independent-sum")
    assert status == 0
    assert "1 > 1/2, confirmed by exact rational arithmetic" in out
    assert "1 proved, 1 held, 1 refuted: all as expected" in out
    assert "not a proof" in out
    assert "[3/3]" in err


def test_json_is_alone_on_stdout_and_the_same_as_the_file(command, tmp_path):
    status, out, _ = command(
        "verify", "young-step-printed", "--json", "--seed", 3, "-o", "a/r.json"
    )
    results = json.loads(out)
    assert (status, results["format"], results["kind"], results["seed"]) == (0, 1, "verify", 3)
    (finding,) = results["findings"]
    assert (finding["verdict"], finding["expected"]) == ("refuted", True)
    assert Fraction(finding["witness"]["lhs"]) > Fraction(finding["witness"]["rhs"])
    assert (tmp_path / "a" / "r.json").read_text() == out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["verify", "svrg-rte"], "did you mean 'svrg-rate'"),
        (["claims", "SVRG_RATE"], "did you mean 'svrg-rate'"),
        (["verify", "--seed", "-1"], "--seed"),
        (["verify", "--jobs", "0"], "--jobs"),
        (["verify", "--effort", "hard"], "--effort"),
        (["verify", "-o", "results.txt"], "must end in"),
        (["verify", "absent.py"], "does not exist"),
        (["replay", "absent.json"], "cannot read"),
        (["verfy"], "invalid choice"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, words, message):
    status, out, err = command(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_an_unwritable_output_does_not_lose_the_results(command, tmp_path):
    (tmp_path / "file").write_text("kept")
    status, out, err = command("verify", "young-step", "-o", "file/r.json")
    assert (status, (tmp_path / "file").read_text()) == (2, "kept")
    assert "cannot write" in err
    assert "proved" in out


def test_own_claims_are_verified_and_replayed_only_with_their_file(command, tmp_path):
    file = own_file(tmp_path, name="[red]\x1b[2J")
    status, out, err = command("verify", file, "-o", "r.json")
    assert status == 1
    assert "[red]\\x1b[2J" in out
    assert "\x1b" not in out + err
    assert json.loads((tmp_path / "r.json").read_text())["findings"][0]["file"] == file
    assert command("replay", "r.json")[0] == 2
    assert command("replay", "r.json", file)[0] == 0


def test_inconclusive_exits_3(command, tmp_path):
    assert command("verify", own_file(tmp_path, given="a < -1"))[0] == 3


def test_a_broken_claim_is_named_and_the_others_are_kept(command, tmp_path):
    status, out, _ = command("verify", own_file(tmp_path, measure="lambda c: {}"), "young-step")
    assert status == 2
    assert "missing: mine" in out
    assert "1 proved, 1 missing" in out


def test_an_interrupted_run_keeps_what_it_finished():
    def interrupt(name):
        raise KeyboardInterrupt

    results = verify_claims("young-step", "prox-step", on_done=interrupt).to_dict()
    assert [each["claim"] for each in results["findings"]] == ["young-step"]
    assert [(x["claim"], x["reason"]) for x in results["missing"]] == [("prox-step", "interrupted")]


def test_replay_reproduces_saved_witnesses(command, tmp_path, saved):
    (tmp_path / "r.json").write_text(saved)
    status, out, _ = command("replay", "r.json")
    assert status == 0
    assert "3 of 3 witnesses reproduced" in out


@pytest.mark.parametrize(
    ("position", "edit"),
    [
        (0, lambda w: w.update(lhs="2")),
        (0, lambda w: w["numbers"].update(a=["3/2"])),
        (0, lambda w: w["numbers"].update(eta="-1")),
        (0, lambda w: w["numbers"].update(eta="1e999999999")),
        (0, lambda w: w["values"][0].update(value="7")),
        (0, lambda w: w.clear()),
        (1, lambda w: w["settings"].update(n_steps=10**9)),
        (2, lambda w: w["settings"].update(epoch_length=14, n_steps=4578)),
        (2, lambda w: w["numbers"].update(lipschitz="1/2")),
    ],
)
def test_an_edited_witness_fails(command, tmp_path, saved, position, edit):
    results = json.loads(saved)
    edit(results["findings"][position]["witness"])
    (tmp_path / "r.json").write_text(json.dumps(results))
    status, out, _ = command("replay", "r.json")
    assert status == 1
    assert "2 of 3" in out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b'{"format": 1, "kind": "ver', "not JSON"),
        (b"\xff\xfe\x00", "not JSON"),
        (b"[" * 100000, "not JSON"),
        (b'{"format": NaN}', "not JSON"),
        (b"[]", "no format number"),
        (b'{"format": 2, "kind": "verify"}', "upgrade"),
        (b'{"format": 1, "kind": "plan"}', "results of verify"),
        (b'{"format": 1, "kind": "verify", "findings": 3}', "damaged"),
    ],
    ids=range(9),
)
def test_a_damaged_results_file_is_named(command, tmp_path, content, message):
    (tmp_path / "r.json").write_bytes(content)
    status, _, err = command("replay", "r.json")
    assert status == 2
    assert message in err


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([None, True, -1, 10**30, 0.5, "", "x", [], [[]], {}]))
def test_replay_survives_any_wrong_value(command, tmp_path, saved, data, value):
    results = json.loads(saved)
    results["findings"] = results["findings"][1:2]
    container, key = data.draw(st.sampled_from(list(places(results))))
    container[key] = value
    (tmp_path / "r.json").write_text(json.dumps(results))
    assert command("replay", "r.json")[0] in (0, 1, 2)


def process(*words, **options):
    return subprocess.run([sys.executable, "-m", "proxlemma", *words], text=True, **options)


def test_a_terminal_without_unicode_gets_ascii():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = process("claims", "svrg-rate", env=ascii_only, capture_output=True)
    assert "4rho^2m1^2/m + rho <= 1" in done.stdout


def test_a_closed_pipe_is_no_error_message():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("claims", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "w") as full:
        done = process("claims", stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_what_a_users_file_prints_stays_out_of_the_json(command, tmp_path):
    lemma = (Path(__file__).parents[1] / "examples" / "own_lemma.py").read_text(encoding="utf-8")
    (tmp_path / "loud.py").write_text(f"{lemma}\nprint('loaded')", encoding="utf-8")
    _, out, err = command("verify", "loud.py", "--json")
    assert json.loads(out)["kind"] == "verify"
    assert "loaded" in err
