"""Holding off Python's cycle collector while a page is read."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def collector_paused(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A page makes thousands of small containers, all in use until it is done, and the collector
    would scan them over and over."""

    @wraps(function)
    def paused(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return function(*args, **kwargs)
        finally:
            if was_enabled:
                gc.enable()

    return paused
