import bz2
import gzip
import lzma

import numpy as np
import pytest
from scipy import sparse

from proxlemma.solvers import BadInput
from proxlemma.solvers.data import LARGEST_TEXT, Dataset, load_data, normalized

X, Y = [[1.5, 0, 2000], [0, -0.25, 3]], [1, 0]
LIBSVM = "1 1:1.5 3:2000\n0 2:-0.25 3:3\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_data(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain", LIBSVM),
        ("zero-based.txt", "1 0:1.5 2:2000\n0 1:-0.25 2:3"),
        ("ranked", "\ufeff# top\r\n1 qid:1 1:1.5 3:2000 # why\r\n\r\n0 qid:2 2:-0.25 3:3\r\n"),
        ("a.gz", gzip.compress(LIBSVM.encode(), mtime=0)),
        ("a.bz2", bz2.compress(LIBSVM.encode())),
        ("a.xz", lzma.compress(LIBSVM.encode())),
    ],
    ids=lambda value: value if len(value) < 16 else "",
)
def test_libsvm_stays_sparse(read, name, content):
    data = read(name, content)
    assert (data.X.toarray().tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    "content",
    [
        "1.5,0,2000,1\n0,-0.25,3,0\n",
        "Label,a,b,c\r\n1,1.5,0,2000\r\n0,0,-0.25,3\r\n",
        "\ufeffResults, May;;;\n;;;\na;b;c;y\n1,5;0;2.000;1\n\n0;−0,25;3;0\n;;;\n",
        'sep=,\na,b,c,target\n"1,5",0,2 000,1\n0,"-0,25",3,0\n',
        "a\tb\tc\tclass\n1.5\t0\t2,000\t1\n0\t-0.25\t3\t0\n",
        ",a,b,c,y\n0,1.5,0,2e3,1\n1,0,-.25,3,0\n",
        "Id,a,b,c,y\nA17,1.5,0,2e3,1\nB4,0,-.25,3,0\n",
        "Unnamed: 0,a,b,c,y\n1001,1.5,0,2e3,1\n1002,0,-.25,3,0\n",
        "# a,b,c,y\n1.5,0,2000,1,\n0,-0.25,3,0,\n",
        " 1.5   0     2000  1\n 0    -0.25  3     0\n",
    ],
)
def test_tables_as_people_save_them(read, content):
    data = read("a.csv", content)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert "the label is column" in data.notes[-1]


def test_the_label_is_named_chosen_or_absent(read):
    content = "a,kind,b\n1,cat,2\n3,dog,4\n5,cat,6\n"
    for chosen in ("kind", 2, "2"):
        data = read("a.csv", content, label_column=chosen)
        assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4], [5, 6]], [0, 1, 0])
    assert read("a.csv", ",a,b\n0,1,2\n", label_column=2).y.tolist() == [1]
    assert read("a.csv", "a,b\n1,2\n", labels=False).X.tolist() == [[1, 2]]
    assert read("a.csv", "a,label\n1,2\n", labels=False).X.tolist() == [[1]]


@pytest.mark.parametrize("header", ["", "a,b,kind\n"])
@pytest.mark.parametrize("labels", [True, False])
def test_a_last_column_of_words_is_the_label(read, header, labels):
    data = read("a.csv", header + "1,2,cat\n3,4,dog\n", labels=labels)
    assert data.X.tolist() == [[1, 2], [3, 4]]
    assert data.y.tolist() == [0, 1] if labels else data.y is None


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "a.csv", "wb") as file:
        file.write(b"1,2\n" * 2**18)
        file.truncate(LARGEST_TEXT + 1)
    with pytest.raises(BadInput, match="limit of 8 GiB"):
        load_data(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", "1 1:1\n\n1 3:1 2:1\n", "line 3: .*sorted"),
        ("a", "1 1:1\n" * 700 + "1 1:nan\n", "line 701: .*NaN"),
        ("a", "1 1:1\ninf 1:1\n", "line 2: .*infinite"),
        ("a", "1 1:1\n1 2:", "line 2"),
        ("a", "1 1:1\n1 99999999999:1\n", "line 2"),
        ("a", "1 2000000000:1\n", "above the limit"),
        ("a.gz", gzip.compress(LIBSVM.encode(), mtime=0)[:-9], "cannot read"),
        ("a.csv", "", "no rows of numbers"),
        ("a.csv", "a,y\n1,2\n3\n", "line 3: it ends at column 1"),
        ("a.csv", "a,y\n1,2\n\ninf,1\n", "line 4, column 1: 'inf' is not a finite"),
        ("a.csv", "#DIV/0!,#N/A,1\n1,2,0\n", "line 1, column 1: '#DIV/0!'"),
        ("a.csv", "a,b,c\nbad,bad,1\n1,2,0\n", "line 2, column 1"),
        ("a.csv", "a;y\n1,234;1\n", "line 2, column 1: '1,234' could be a decimal or 1234"),
        ("a.csv", "a,y\n1,about 2\n3,4\n", "line 3, column 2: '4' is a number, but"),
        ("a.csv", 'a,y\n"1,2\n3,4\n', "line 2: a quote"),
        ("a.npy", b"\x93NUMPY\x01\x00\x03\x00{(\n", "cannot read"),
        ("a.csv", "0,1,2\n5,6,7\n", "could be a header"),
        ("a.csv", "0,1,2,kind\n5,6,7,cat\n", "could be a header"),
        ("a.csv", "1,.1\n0,.2\n1,.3\n0,.4\n", "the first column or the last"),
        ("a.csv", "label,target\n1,2\n", "'label' or 'target'"),
        ("a.csv", "é,y\n1,2\n".encode("latin-1"), "not UTF-8"),
        ("a.csv", "a,y\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("a.npy", "1,2\n", "not a NumPy file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_bad_file_is_named_with_its_fault(read, name, content, message):
    with pytest.raises(BadInput, match=message):
        read(name, content)


def test_numpy_files(tmp_path):
    np.save(tmp_path / "a.npy", X)
    np.savez(tmp_path / "b.npz", X=X, y=Y)
    sparse.save_npz(tmp_path / "c.npz", sparse.coo_array(np.array(X)))
    a, b, c = (load_data(tmp_path / name) for name in ("a.npy", "b.npz", "c.npz"))
    assert a.X.tolist() == b.X.tolist() == c.X.toarray().tolist() == X
    assert (a.y, b.y.tolist(), c.y) == (None, Y, None)


def test_bad_numpy_files_are_refused(tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([[{}]]))
    np.save(tmp_path / "nan.npy", [[1, 2], [np.nan, 3]])
    np.savez(tmp_path / "names.npz", a=X, b=X)
    np.savez(
        tmp_path / "wild.npz", format="csr", shape=(1, 2), data=[1.0], indices=[9], indptr=[0, 1]
    )
    np.savez(tmp_path / "tall.npz", format="coo", shape=(10**12, 1), data=[1.0], row=[0], col=[0])
    faults = {"pickled.npy": "pickle", "nan.npy": "row 1", "names.npz": "X and y"}
    faults |= {"wild.npz": "not a valid", "tall.npz": "above the limit", "absent": "No such file"}
    for name, message in faults.items():
        with pytest.raises(BadInput, match=message):
            load_data(tmp_path / name)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_normalizing_drops_and_counts_zero_rows(form):
    rows = [[3e200, 4e200], [0, 0], [-3e-200, 4e-200], [0, 0]]
    given = Dataset("a", form(rows), np.arange(4))
    data = normalized(given)
    assert np.allclose(data.X @ np.eye(2), [[0.6, 0.8], [-0.6, 0.8]])
    assert (data.dropped_rows, data.y.tolist(), type(data.X)) == (2, [0, 2], type(given.X))
    assert (given.X @ np.eye(2)).tolist() == rows
    with pytest.raises(BadInput, match="every row is zero"):
        normalized(Dataset("a", form([[0.0]])))


def test_a_column_headed_y_is_a_feature_beside_a_label(read):
    data = read("points.csv", "x,y,label\n1,2,0\n3,4,1\n")
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4]], [0, 1])
