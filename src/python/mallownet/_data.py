"""Data sets, from files and data frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from . import _core
from ._answers import Draws
from ._common import Name, Path, texts

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

Layout: TypeAlias = Literal["pairs", "ranks", "orders", "ratings", "long", "matches", "best-worst", "lists"]
Data: TypeAlias = "Path | pd.DataFrame | Draws | Dataset"


class ReadingOptions(TypedDict, total=False):
    """How to read a file or a data frame. Data that need one of these are refused without it."""

    unlisted: Literal["last", "unknown"]
    """An item that a row leaves out is ranked below the rest, or is not compared."""
    layout: Layout
    """What the cells hold."""
    header: bool
    """Whether a file's first row, or a frame's column labels, are a header. The labels 0, 1, ... are none."""
    columns: Name | Iterable[Name]
    """Those of the items or places: headings, numbers from 1, or ranges such as "4-6"."""
    roles: Mapping[str, Name | None]
    """The column, or None, that plays a role such as "voter", "count", "winner" or "rank"."""
    ignore: Name | Iterable[Name]
    """More cell values that mean no item."""
    repeats: Literal["refuse", "first"]
    """An item that a row lists twice is an error, or counts where it comes first."""
    worst_first: bool
    """The data list the worst first."""
    reports: bool
    """Each comparison is a report that may be wrong. A model or a fit with noise implies it."""
    voter: Name
    """Takes only this voter."""
    row: int
    """Takes only this row, counted from 1."""


class Dataset:
    """Voters' evidence, read once. Whatever takes a file or a data frame takes this too."""

    def __init__(self, data: _core.Dataset, has_reports: bool) -> None:
        self._data, self._has_reports = data, has_reports

    @property
    def items(self) -> list[str]:
        """Their names."""
        return self._data.items

    @property
    def observations(self) -> float:
        """The number of voters: the sum of the rows' counts."""
        return self._data.observations

    @property
    def reading(self) -> dict[str, Any]:
        """The layout, what each column was read as, and what was left out."""
        return self._data.reading()

    def to_frame(self) -> pd.DataFrame:
        """A row for each voter, with the count and the evidence as it was read."""
        import pandas as pd

        return pd.DataFrame(
            {"count": self._data.counts(), "evidence": self._data.evidence()}, voter_index(self._data)
        )

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        size = f"{self.observations:,.10g} voters and {len(self.items)} items"
        return f"<Dataset of {size}, read as {self.reading['layout']}>"


def voter_index(data: _core.Dataset) -> pd.Index:
    import pandas as pd

    return pd.Index(data.voters(), name="voter")


def _options(
    *,
    unlisted: str | None = None,
    layout: str | None = None,
    header: bool | None = None,
    columns: Name | Iterable[Name] = (),
    roles: Mapping[str, Name | None] | None = None,
    ignore: Name | Iterable[Name] = (),
    repeats: str = "refuse",
    worst_first: bool = False,
    reports: bool = False,
    voter: Name | None = None,
    row: int | None = None,
) -> _core.ReadingOptions:
    played = {role: None if column is None else str(column) for role, column in (roles or {}).items()}
    name = None if voter is None else str(voter)
    return _core.reading_options(
        unlisted,
        layout,
        header,
        texts(columns),
        played,
        texts(ignore),
        repeats,
        worst_first,
        reports,
        name,
        row,
    )


_PLAIN = _options()


def _spelled(column: pd.Series) -> tuple[list[str], NDArray[np.intp]]:
    """The text of each different value, and each cell's index into those, or -1 for a gap."""
    codes, values = (column.astype("string") if column.dtype == object else column).factorize()
    values = values.to_series()
    # Whole numbers beside a gap are held as floats, but the item 3.0 is the item 3.
    return (values.convert_dtypes() if values.dtype.kind == "f" else values).astype("string").tolist(), codes


def _read_frame(frame: pd.DataFrame, model: _core.Model | None, reading: ReadingOptions) -> _core.Dataset:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a path or a DataFrame, found {type(frame).__name__}")
    has_header = reading.get("header", list(frame.columns) != list(range(frame.shape[1])))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [_spelled(column) for _, column in frame.items()]
    headings = [str(label) for label in frame.columns] if has_header else []
    return _core.read_table(headings, columns, model, _options(**(reading | {"header": has_header})))


def dataset_for(model: _core.Model | None, data: Data, reading: ReadingOptions) -> _core.Dataset:
    if isinstance(data, (str, os.PathLike)):
        return _core.read_file(data, model, _options(**reading) if reading else _PLAIN)
    if isinstance(data, Draws):
        return _read_frame(data.ranks(), model, reading | {"layout": "ranks"})
    if not isinstance(data, Dataset):
        return _read_frame(data, model, reading)
    if others := reading.keys() - {"reports"}:
        raise TypeError(f"a Dataset is read already, so it cannot take {', '.join(sorted(others))}")
    if (reading.get("reports") or (model and model.noise > 0)) and not data._has_reports:
        raise _core.InputError("these data were read as certain; under noise, read them with reports=True")
    return data._data


def read_dataset(data: Data, **reading: Unpack[ReadingOptions]) -> Dataset:
    """Reads a PrefLib file, a CSV file or a data frame.

    A frame is read as its CSV file would be, with its index if that is named. So in messages the header is
    line 1, and the first row line 2.
    """
    has_reports = data._has_reports if isinstance(data, Dataset) else reading.get("reports", False)
    return Dataset(dataset_for(None, data, reading), has_reports)
