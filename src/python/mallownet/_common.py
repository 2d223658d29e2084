"""How keywords reach the library, and how its records come back."""

from __future__ import annotations

import secrets
import textwrap
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, TypeGuard, TypeVar

from . import _core

if TYPE_CHECKING:
    import pandas as pd

Name: TypeAlias = str | int
"""An item. The numbered items of `items=5` are "1" to "5", or 1 to 5."""
Names: TypeAlias = Name | Iterable[Name]
Statements: TypeAlias = str | Iterable[str]
"""Evidence, such as "a > {b, c} > *, d > e", or a list of such texts."""
Path: TypeAlias = str | PathLike[str]
Columns: TypeAlias = dict[str, list[Any]]
"""A table of the library's."""
Described = TypeVar("Described")

OPTIONS = {name: dict(options) for name, options in _core.help().items()}
"""The help of each option of each set, as the program prints it."""


class Sampling(TypedDict, total=False):
    """The keywords of a call that can estimate. A seed of None is drawn afresh."""

    approximate: bool
    effort: float
    seed: int | None


def documented(*sets: str) -> Callable[[Described], Described]:
    """Ends a docstring with the options of these sets."""

    def document(thing: Described) -> Described:
        lines = (f"{name}: {text}." for each in sets for name, text in OPTIONS[each].items())
        thing.__doc__ = f"{thing.__doc__}\n\nOptions:\n" + textwrap.indent("\n".join(lines), "    ")
        return thing

    return document


def texts(values: object) -> list[str]:
    """One value stands for a list of one."""
    if isinstance(values, str):
        return [values]
    if is_list(values):
        return [str(value) for value in values]
    # numpy's booleans are no bools, but they print as those do.
    return [{"True": "yes", "False": "no"}.get(text := str(values), text)]


def _listed(names: object) -> str:
    if isinstance(names, (set, frozenset)):
        raise TypeError("this is an order, so it cannot be a set")
    return ",".join('"' + name.replace('"', '""') + '"' for name in texts(names))


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _spelled(keyword: str, value: Any) -> list[str]:
    if keyword in ("columns", "ignore"):
        return [_listed(name) for name in texts(value)]
    if not is_list(value):
        return texts(value)
    match keyword:
        case "reference":
            return [_listed(value)]
        case "phi" | "theta" | "norm_phi":
            return [f"[{','.join(texts(value))}]"]
        case "pair" | "top":
            pairs = list(value)  # One pair stands for a list of one.
            return [_listed(pair) for pair in ([pairs] if pairs and not is_list(pairs[0]) else pairs)]
        case "cells":
            return [":".join(texts(value))]
        case "clusters" if isinstance(value, range) and value.step == 1:
            return [f"{value.start}-{value.stop - 1}"]
        case "roles" if isinstance(value, Mapping):
            return [
                f"{role}={name}"
                for role, own in value.items()
                for name in texts("none" if own is None else own)
            ]
    return texts(value)


def keywords(options: Mapping[str, object], **more: object) -> dict[str, list[str]]:
    """The values as a command line would spell them. None leaves an option at its default."""
    more.update(options)
    if more.get("seed", 1) is None:
        more["seed"] = secrets.randbits(63)
    return {key: _spelled(key, value) for key, value in more.items() if value is not None}


def to_frame(table: Columns, index: str | None = None, *left_out: str) -> pd.DataFrame:
    import pandas as pd

    columns = {key: cells for key, cells in table.items() if key != index and key not in left_out}
    return pd.DataFrame(columns, pd.Index(table[index], name=index) if index else None)


class Result:
    """Takes its attributes from a record of the library's. Those are plain values, so it pickles."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        vars(self).update(record)
