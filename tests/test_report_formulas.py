import pytest

from proxlemma.reports.formulas import Formula
from proxlemma.reports.words import largest, prose
from proxlemma.verify import CATALOGUE
from proxlemma.verify.phrases import short


def test_every_formula_of_the_catalogue_is_typeset():
    statements = [claim.statement() for claim in CATALOGUE.values()]
    found = [
        f for s in statements for part in ("given", "then", "where", "symbols") for f in s[part]
    ]
    assert len(found) > 200
    assert [f["latex"] for f in found if not Formula(f["text"], f["latex"]).math().pieces] == []


def test_a_formula_reads_as_in_the_paper_and_breaks_only_outside_brackets():
    def letters(sign):
        return sign.text + "".join(map(letters, sign.parts))

    pieces = Formula("", r"f(a + b) \le -\frac{4 \rho^2}{m} + \left\|y - s\right\|").math().pieces
    assert list(map(letters, pieces)) == ["f(a+b)≤", "−4ρ2m+", "‖y−s‖"]


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{1}",
        r"\unknown",
        r"\def\a{\a\a}\a",
        r"\begin{matrix}a&b\end{matrix}",
        r"x^{" * 500 + "}" * 500,
        "",
    ],
    ids=range(6),
)
def test_latex_that_is_not_known_is_shown_as_its_text(latex):
    assert Formula("x ≤ y", latex).math().pieces == ()


def test_numbers_and_scripts():
    assert [largest(0.1019979), largest(1 / 3), largest(None)] == ["0.101997", "0.333333", "–"]
    assert [short("-2/4"), short("1.0631310910e-6"), short("1.000")] == ["−1/2", "1.063131e−6", "1"]
    assert [getattr(part, "style", part) for part in prose("f_j, n^(2/3)")] == [
        "f",
        "sub",
        ", n",
        "sup",
        "",
    ]
    assert prose("batch_size and lr_0") == "batch_size and lr_0"
