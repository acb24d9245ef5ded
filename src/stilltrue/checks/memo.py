"""Remembering answers for as long as the object that they are about."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def memoized(function: Function) -> Function:
    """Keeps the answers in the first argument. `functools.cache` would keep that alive, with all that it has read."""

    @wraps(function)
    def remembered(owner: object, *args: Hashable) -> Any:
        answers = vars(owner).setdefault("_answers", {})
        if (function, args) not in answers:
            answers[function, args] = function(owner, *args)
        return answers[function, args]

    return cast(Function, remembered)
