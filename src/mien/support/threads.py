"""Keep native libraries to one thread, in a way that any number of Python threads can share."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from threadpoolctl import OpenBLASController, get_cached_controller

# OpenMP and MKL keep a limit for each thread. OpenBLAS, BLIS and OpenCV keep one for the process.
PER_THREAD = ["libgomp", "libiomp", "libomp", "libmkl_rt", "mkl_rt"]

_lock = threading.Lock()
_users = 0
_originals: dict[str, tuple[Callable[[int], object], int]] = {}


@contextmanager
def one_thread() -> Iterator[None]:
    """Run loaded libraries on one thread. A shared limit is put back when the last overlapping block ends."""
    try:
        _count_user(1)
        with get_cached_controller().select(prefix=PER_THREAD).limit(limits=1):
            yield
    finally:
        _count_user(-1)


def has_the_cores() -> bool:
    """False within any `one_thread`, as when the other cores have jobs of their own."""
    return not _users


def _count_user(change: int) -> None:
    global _users
    with _lock:
        _users += change
        for pool in get_cached_controller().select(threading_layer="pthreads").lib_controllers:
            _originals.setdefault(pool.filepath, (pool.set_num_threads, pool.num_threads))
        if (cv2 := sys.modules.get("cv2")) and hasattr(cv2, "setNumThreads"):
            _originals.setdefault("cv2", (cv2.setNumThreads, cv2.getNumThreads()))
        for set_limit, original in _originals.values():
            set_limit(1 if _users else original)
        if not _users:
            _originals.clear()
        # Or threadpoolctl would ignore every thread but this one.
        OpenBLASController.clear_controlling_thread()
