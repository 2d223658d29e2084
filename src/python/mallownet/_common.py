"""Argument types and small helpers that several modules share."""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

from ._core import InputError, LimitError

Name: TypeAlias = str | int
"""An item. The numbered items of `items=5` are "1" to "5", or 1 to 5."""
Statements: TypeAlias = str | Iterable[str]
"""Evidence, such as "a > {b, c} > *, d > e", or a list of such texts."""
Path: TypeAlias = str | os.PathLike[str]


def texts(values: Name | Iterable[Name] | None) -> list[str]:
    """One value stands for a list of one."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


def if_drawable(draw: Callable[[], str]) -> str | None:
    """A notebook shows the text instead where a drawing is too large, or Graphviz is missing."""
    try:
        return draw()
    except (InputError, LimitError):
        return None
