"""How much searching each effort buys. Budgets are counts, never seconds, so a seed fixes a run."""

from dataclasses import dataclass
from typing import NamedTuple


class Budget(NamedTuple):
    instances: int  # tried for each drawn layout
    population: int  # of the optimiser
    generations: int


# By what one instance costs.
BUDGETS = {
    "direct": Budget(1024, 96, 50),
    "tree": Budget(128, 48, 40),
    "moments": Budget(16, 16, 6),
    "sampled": Budget(1, 0, 0),
    "one at a time": Budget(24, 20, 25),
}


@dataclass(frozen=True)
class Effort:
    layouts: int  # drawn per claim, shared among its strategies
    examples: int  # drawn from a strategy whose numbers cannot be moved
    climbs: int  # runs of the optimiser
    patience: float  # multiplies their generations


EFFORTS = {"quick": Effort(36, 500, 3, 1), "thorough": Effort(360, 5000, 10, 3)}
FEWEST_CASES = 50
FRESH_PATHS = 2048
