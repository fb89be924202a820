"""`--table`: files as spreadsheets save them."""

import csv
import datetime
import json
from pathlib import Path

import openpyxl
import pytest

from proxlemma.solvers import BadInput
from proxlemma.verify import check_parameters, check_table, plan
from proxlemma.verify.parameters import sheets

SHARED = {"n_samples": 60000, "lipschitz": 1}
FLAGS = ("--n-samples", 60000, "--lipschitz", 1)
CLEAN = "batch_size,epoch_length,step_size\n256,234,0.1\n1024,234,0.25\n"
ROWS = [(256, 234, 0.1), (1024, 234, 0.25)]


@pytest.fixture
def swept(tmp_path):
    def sweep(content, method="svrg", **flags):
        path = tmp_path / "sweep.csv"
        if isinstance(content, openpyxl.Workbook):
            content.save(path := tmp_path / "sweep.xlsx")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return check_table(method, path, **SHARED | flags).to_dict()

    return sweep


def read(results):
    return [(row["batch_size"], row["epoch_length"], row["step_size"]) for row in results["rows"]]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_a_row_is_a_single_check(swept):
    results = swept(CLEAN, gap=1, tol=0.01)
    for row, (batch, epoch, step) in zip(results["rows"], ROWS, strict=True):
        choice = {"batch_size": batch, "epoch_length": epoch, "step_size": step}
        alone = check_parameters("svrg", **SHARED, **choice, gap=1, tol=0.01).to_dict()
        for key in ("covered", "max_step_size", "repairs", "n_samples", "gradient_calls"):
            assert row[key] == alone[key]
    assert [row["covered"] for row in results["rows"]] == [True, False]
    assert len(results["region"]["curves"]) == 2
    assert swept(CLEAN + "256,10,0.1\n")["region"] is None


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffBatch Size;Epoch length;lr\r\n256;234;0,1\r\n1.024;234;0,25\r\n",
        "Sweep 3, by step size;;\n;;\nbs;m₁;η\n256;234;1,0E-01\n;;\n1024;234;0,25\n\n",
        "batch\tepoch-length\tLearning rate\n256.0\t234\t1/10\n1024\t234\t0.25",
        ',Batch size (m),Epoch length,LR,,\n,256,234,0.1,,\n,"1,024",234,0.25,,\n',
        "bs,m1,lr,\n256,234,0.1,a remark\n1024,234,0.25,\n",
        "params.batch_size,config/epoch_length,param_lr\n256,234,0.1\n1024,234,0.25\n",
        'bs,m1,lr,batch norm\n256,234,0.1,"on,\noff"\n1024,234,0.25,"on"',
        "epochs,bs,m1,lr\n5,256,234,0.1\nepochs,bs,m1,lr\n5,1024,234,0.25\n",
    ],
)
def test_text_as_spreadsheets_save_it(swept, content):
    assert read(swept(content)) == ROWS


def test_a_title_that_names_a_setting_is_not_the_header(swept):
    assert read(swept("Step size\nlr\n0.1\n", batch_size=256, epoch_length=234)) == ROWS[:1]


def test_workbooks(swept):
    header = [None, "Batch Size", "Epoch Length", "lr"]
    book = workbook(
        ["My sweep"], [], header, [None, *ROWS[0]], [], [None, "1024", 234.0, 0.25, "?"]
    )
    book.create_sheet("Read me", 0).append(["nothing to see"])
    assert read(swept(book)) == ROWS
    book.copy_worksheet(book["Sheet"])
    with pytest.raises(BadInput, match="both hold settings"):
        swept(book)


def test_numbers_stored_as_text_in_a_workbook(swept):
    book = workbook(["bs", "m1", "lr"], [256, 234, "0,1"], ["1.024", 234, 1.125])
    assert read(swept(book)) == [ROWS[0], (1024, 234, 1.125)]


def test_a_date_or_an_uncomputed_formula_is_a_bad_row(swept):
    book = workbook(["lr"], [datetime.date(2024, 1, 10)], ["=1/10"], [0.1])
    assert swept(book, "gd", step_size=0.5)["counts"] == {"bad row": 2, "covered": 1}


def test_flags_fill_in_and_cells_win(swept):
    results = swept("name,lr\na,0.1\nb,\n", batch_size=256, epoch_length=234, rho=0.25)
    assert read(results) == [(256, 234, 0.1), (256, 234, 0.25)]


def test_methods_may_be_mixed(swept):
    text = "Method,batch,lr\nProxSVRG,256,0.1\nsaga,256,0.1\nGD,,0.1\nadam,1,0.1\n"
    rows = swept(text, None, epoch_length=234)["rows"]
    assert [row["verdict"] for row in rows] == ["covered", "not covered", "covered", "bad row"]


def test_a_bad_row_is_marked_and_the_rest_go_on(swept):
    bad = ["0,234,0.1", "2.5,234,0.1", "256,234,NaN", "256,234", ",234,0.1", "256,234,0,1"]
    rows = swept(CLEAN + "\n".join(bad) + "\n256,234,0.1\n")["rows"]
    errors = [row.get("error", "").split(" ")[0] for row in rows[2:]]
    assert errors == ["batch_size", "batch_size", "step_size", "step_size", "batch_size", "4", ""]
    assert [row["line"] for row in rows] == list(range(2, 11))
    (row,) = swept("bs;m1;lr\n1,024;234;1/10\n")["rows"]
    assert "could be a decimal" in row["error"]
    (row,) = swept("n\tm1\tlr\n60.000\t234\t1E-01\n")["rows"]
    assert "could be a decimal or 60000" in row["error"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("m,epoch length,lr\n1,1,1\n", "'m' could mean batch_size or epoch_length"),
        ("batch,epochs,lr\n1,1,1\n", "'epochs' could mean"),
        ("batch,m1,lr (x 1000)\n1,1,1\n", "could mean step_size or something else"),
        ("batch,m1,lr,shuffle\n1,1,1,yes\n", "'shuffle' could mean"),
        ("train_batch_size,m1,lr\n1,1,1\n", "'train_batch_size' could mean batch_size"),
        ("batch,m1,lr,Sampling rule\n1,1,1,reshuffle\n", "'Sampling rule' could mean sampling"),
        ('batch,m1,lr,note\n1,1,0.1,"a\n1,1,9,b\n', "line 2: a quote is opened and never closed"),
        ("batch,m1,lr,step size\n1,1,1,1\n", "both mean step_size"),
        ("batch,lr\n1,1\n", "epoch_length is needed"),
        ("1,2,3\n", "no header"),
        ("", "no header"),
        ("batch,m1,lr\n", "no rows"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_table_in_doubt_is_refused(swept, content, cause):
    with pytest.raises(BadInput, match=cause):
        swept(content)


def test_a_table_past_the_limit_is_refused(swept, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 1)
    with pytest.raises(BadInput, match="at most 1 rows"):
        swept(CLEAN)


@pytest.mark.parametrize("filler", ["\n", ","])
def test_vast_text_is_refused_before_it_is_parsed(swept, filler):
    with pytest.raises(BadInput, match="at most 2,097,152 lines"):
        swept(CLEAN + filler * 2**22)


@pytest.mark.parametrize(
    ("rows", "status"),
    [("1,1", 0), ("1,1\n1,", 3), ("1,\n2,1", 1), ("2,1\nx,1\n1,", 2)],
)
def test_a_table_exits_with_its_worst_row(command, rows, status):
    Path("t.csv").write_text(f"lr,L\n{rows}\n")
    assert command("check", "gd", "--table", "t.csv")[0] == status


def test_written_csv_keeps_the_users_columns_and_no_formula(command):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "-0.5", 'a "b",\nc', "\x1b[31mé"]
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["=note", "lr", "verdict"], *([x, "0.50", "?"] for x in texts)])
    status, out, _ = command("check", "gd", "--table", "t.csv", "--lipschitz", 1, "-o", "out.csv")
    with open("out.csv", newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert (status, "\x1b" in out) == (0, False)
    assert header[:5] == ["'=note", "lr", "verdict", "new_verdict", "max_step_size"]
    assert [row[0] for row in rows] == ["'" + x for x in texts[:4]] + texts[4:]
    assert {tuple(row[1:5]) for row in rows} == {("0.50", "?", "covered", "1")}


def test_semicolons_and_decimal_commas_are_written_back(command):
    Path("t.csv").write_text("bs;m1;lr\n256;234;0,1\n")
    command("check", "svrg", "--table", "t.csv", *FLAGS, "-o", "out.csv")
    assert Path("out.csv").read_text().splitlines()[1].startswith("256;234;0,1;covered;0,101997;")


def test_the_table_is_never_overwritten(command):
    Path("t.csv").write_text(CLEAN)
    status, _, err = command("check", "svrg", "--table", "t.csv", *FLAGS, "-o", "./t.csv")
    assert (status, "overwrite" in err, Path("t.csv").read_text()) == (2, True, CLEAN)


def test_the_data_is_never_overwritten(command):
    Path("t.csv").write_text("lr\n0.1\n")
    Path("d.csv").write_text("1,2\n")
    words = ("check", "gd", "--table", "t.csv", "--data", "d.csv", "--loss", "squared", "-o")
    assert (command(*words, "d.csv")[0], Path("d.csv").read_text()) == (2, "1,2\n")
    assert "cannot write" in command(*words, "x" * 300 + ".csv")[2]


@pytest.mark.parametrize("table", [None, 0, "", [{"lr": 1}]])
def test_a_table_is_a_path(table):
    with pytest.raises(BadInput, match="table must be the path of a file"):
        check_table("gd", table)


def test_a_table_of_plans(command):
    Path("t.csv").write_text("tol,batch\n1e-4,\n1e-2,32\n")
    status, out, _ = command("plan", "svrg", "--table", "t.csv", *FLAGS, "--gap", 1, "--json")
    second = plan("svrg", **SHARED, gap=1, tol=0.01, batch_size=32).gradient_calls
    calls = [row["gradient_calls"] for row in json.loads(out)["rows"]]
    assert (status, calls) == (0, [85_066_912, second])
