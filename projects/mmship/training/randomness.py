"""Random numbers for transforms."""

import numpy as np


def worker_rng(sample_index: int) -> np.random.Generator:
    """A generator drawn from NumPy's global state and the sample's index.

    The global state alone repeats in each distributed process, restarted loader and resumed run.
    """
    return np.random.default_rng([np.random.randint(2**31), sample_index])
