"""Data sets, from files and data frames."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from . import _core
from ._answers import Draws
from ._common import Name, Names, Path, documented, keywords, to_frame

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

Data: TypeAlias = "Path | pd.DataFrame | Draws | Dataset"


@documented("reading")
class ReadingOptions(TypedDict, total=False):
    """How to read a file or a data frame. Data that need one of these are refused without it.

    `roles` maps each role to its column, or to None. `reports` takes each comparison as a report that may be
    wrong, which a model or a fit with noise implies.
    """

    voter: Name
    row: int
    unlisted: Literal["last", "unknown"]
    layout: Literal["pairs", "ranks", "orders", "ratings", "long", "matches", "best-worst", "lists"]
    header: bool
    columns: Names
    roles: Mapping[str, Name | None]
    ignore: Names
    repeats: Literal["refuse", "first"]
    worst_first: bool
    reports: bool


class Dataset:
    """Voters' evidence, read once. Whatever takes a file or a data frame takes this too.

    Attributes:
        items: Their names.
        observations: The number of voters, which is the sum of the rows' counts.
        reading: The layout, what each column was read as, and what was left out.
    """

    def __init__(self, data: _core.Dataset, has_reports: bool) -> None:
        self._data, self._has_reports = data, has_reports
        self.items, self.observations, self.reading = data.items, data.observations, data.reading()
        self.reading["columns"] = list(zip(*self.reading["columns"].values(), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """A row for each voter, with the count and the evidence as it was read."""
        return to_frame(self._data.evidence(), "voter")

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        size = f"{self.observations:,.10g} voters and {len(self.items)} items"
        return f"<Dataset of {size}, read as {self.reading['layout']}>"


def _spelled(column: pd.Series) -> tuple[list[str], NDArray[np.intp]]:
    """The text of each different value, and each cell's index into those, or -1 for a gap."""
    codes, values = (column.astype("string") if column.dtype == object else column).factorize()
    values = values.to_series()
    # Whole numbers beside a gap are held as floats, but the item 3.0 is the item 3.
    return (values.convert_dtypes() if values.dtype.kind == "f" else values).astype("string").tolist(), codes


def _read_frame(
    frame: pd.DataFrame, model: _core.Model | None, reading: dict[str, Any], reports: bool
) -> _core.Dataset:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a path or a DataFrame, found {type(frame).__name__}")
    has_header = reading.setdefault("header", list(frame.columns) != list(range(frame.shape[1])))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [_spelled(column) for _, column in frame.items()]
    headings = [str(label) for label in frame.columns] if has_header else []
    return _core.read_table(headings, columns, model, keywords(reading), reports)


def take_reading(options: Any) -> dict[str, Any]:
    """Takes the keywords that say how to read data out of a call's."""
    return {key: options.pop(key) for key in ReadingOptions.__annotations__.keys() & options.keys()}


def dataset_for(
    data: Data, options: Mapping[str, Any], model: _core.Model | None = None, reports: bool = False
) -> _core.Dataset:
    reading = dict(options)
    reports = bool(reading.pop("reports", False)) or reports
    if isinstance(data, (str, os.PathLike)):
        return _core.read_file(data, model, keywords(reading), reports)
    if isinstance(data, Draws):
        return _read_frame(data.ranks(), model, reading | {"layout": "ranks"}, reports)
    if not isinstance(data, Dataset):
        return _read_frame(data, model, reading, reports)
    if reading:
        raise TypeError(f"a Dataset is read already, so it cannot take {', '.join(sorted(reading))}")
    if (reports or (model and model.noise > 0)) and not data._has_reports:
        raise _core.InputError("these data were read as certain; under noise, read them with reports=True")
    return data._data


def read_dataset(data: Data, **reading: Unpack[ReadingOptions]) -> Dataset:
    """Reads a PrefLib file, a CSV file or a data frame. `ReadingOptions` describes the keywords.

    A frame is read as its CSV file would be, with its index if that is named. So in messages the header is
    line 1, and the first row line 2.
    """
    read = dataset_for(data, reading)
    return data if isinstance(data, Dataset) else Dataset(read, bool(reading.get("reports")))
