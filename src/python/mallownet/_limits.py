"""What calls may spend, and how they show their progress."""

import operator
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from . import _core


def _draw_bar(share: float) -> None:
    if not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        return
    width = 30
    bar = f"[{'#' * int(share * width):{width}}] {share:4.0%}"
    sys.stderr.write("\r" + (bar if share < 1 else " " * len(bar) + "\r"))
    sys.stderr.flush()


_defaults: Mapping[str, object] = {"progress": _draw_bar}
_in_force = ContextVar("mallownet.limits", default=_defaults)
_core.take_limits_from(_in_force, threading.main_thread().ident or 0)


@contextmanager
def limits(
    *,
    memory: float | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    progress: Callable[[float], object] | bool | None = None,
) -> Iterator[None]:
    """Sets limits for the calls in a `with` block. Those that are not given stay as they are.

    Work that is predicted to need more than `memory` bytes (4e9) or `seconds` (3600) raises LimitError before
    it starts. `threads` holds for the whole process while a call runs, and changes no result.

    Once a call has taken a second, `progress` is told the share that is done, from any thread, and 1 at the
    end. It may raise to cancel the call. True, the default, draws a bar on a terminal or in a notebook.
    """
    given = {"memory": memory, "seconds": seconds, "threads": threads and operator.index(threads)}
    new = dict(_in_force.get())
    for name, value in given.items():
        if value is not None:
            if not value > 0:
                raise _core.InputError(f"{name}: expected a number above 0, found {value}")
            new[name] = value
    if progress is not None:
        new["progress"] = _draw_bar if progress is True else progress or (lambda share: None)
    token = _in_force.set(new)
    try:
        yield
    finally:
        _in_force.reset(token)
