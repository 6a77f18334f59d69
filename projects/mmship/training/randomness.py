"""Random numbers for transforms."""

import numpy as np


def worker_rng(*more_seeds: int) -> np.random.Generator:
    """A generator drawn from NumPy's global state, which MMEngine seeds for each loader process."""
    return np.random.default_rng([np.random.randint(2**31), *more_seeds])
