"""How work shares the cores: each library call on one thread, and whole jobs side by side.

The threads of OpenMP and BLAS meet after every small step, and spin while they wait. When another process,
or a container's quota, holds one of them up, the rest burn their turns, and seconds become minutes.
"""

import os

_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def keep_libraries_to_one_thread() -> None:
    """For this process and its children. A library reads this as it loads, so it comes before NumPy."""
    os.environ.update(dict.fromkeys(_SETTINGS, "1"))
