"""The prox of g = ‖x‖₁ + ‖x‖²/2, with its two parts in the wrong order and in the right one.

proxlemma check-prox examples/own_prox.py:faulty --value examples/own_prox.py:elastic_net
proxlemma check-prox examples/own_prox.py:fixed --value examples/own_prox.py:elastic_net
"""

import numpy as np

from proxlemma.verify import check_prox


def elastic_net(x):
    return np.sum(abs(x) + x**2 / 2)


def soft_threshold(v, threshold):
    return np.sign(v) * np.maximum(abs(v) - threshold, 0)


def faulty(v, step):
    return soft_threshold(v / (1 + step), step)


def fixed(v, step):
    return soft_threshold(v, step) / (1 + step)


if __name__ == "__main__":
    print(check_prox(faulty, elastic_net))
    print(check_prox(fixed, elastic_net))
