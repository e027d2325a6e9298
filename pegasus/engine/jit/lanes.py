"""What can be done with a `Vector`, besides `+`, `-`, `*` and `/` with another, and `*` with a number.

These are the plain Python forms. `vectors.py` gives Numba the same ones as single instructions.
"""

import numpy as np

from pegasus.engine.layout.rows import LANES, Vector


def filled(value: float) -> Vector:
    return np.full(LANES, value, np.float32)


def where_positive(test: Vector, vector: Vector) -> Vector:
    """Returns the vector with 0 in each lane in which `test` is not above 0."""
    return np.where(test > 0, vector, np.float32(0))


def with_first(vector: Vector, value: float) -> Vector:
    return np.concatenate([np.array([value], np.float32), vector[1:]])


def square_root(vector: Vector) -> Vector:
    return np.sqrt(vector)


def sum_of(vector: Vector) -> float:
    return float(vector.sum())
