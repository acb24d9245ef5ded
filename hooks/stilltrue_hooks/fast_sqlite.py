"""Loads SQLite's C module without `functools` and `collections`, which are a tenth of a hook's time.

All that it takes from them is `lru_cache`, for its statements, and that has a C half too.
"""

import sys
from _functools import _lru_cache_wrapper  # type: ignore[import-not-found]


class _Functools:
    @staticmethod
    def lru_cache(size: int) -> object:
        return lambda function: _lru_cache_wrapper(function, size, False, tuple)


def load() -> None:
    if "functools" in sys.modules:
        return
    sys.modules["functools"] = _Functools  # type: ignore[assignment]
    try:
        __import__("_sqlite3")
    except (AttributeError, ImportError):
        pass  # This Python wants more of it, and the usual import will give that.
    finally:
        del sys.modules["functools"]
