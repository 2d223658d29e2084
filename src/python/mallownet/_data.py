"""Data sets, from files and data frames."""

from __future__ import annotations

import os
from collections.abc import Mapping, Set
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from . import _core
from ._answers import Draws
from ._common import Columns, Name, Names, Path, documented, is_list, keywords, to_frame

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

Data: TypeAlias = "Path | pd.DataFrame | Draws | Dataset"


@documented("reading")
class ReadingOptions(TypedDict, total=False):
    """How to read a file or a data frame. Data that need one of these are refused without it.

    `roles` maps each role to its column, or to None. The voter may have a list of columns.
    `reports` takes each comparison as a report that may be
    wrong, which a model or a fit with noise implies.
    """

    voter: Name
    row: int
    unlisted: Literal["last", "unknown"]
    layout: Literal["pairs", "ranks", "orders", "ratings", "long", "matches", "best-worst", "lists"]
    header: bool
    columns: Names
    roles: Mapping[str, Names | None]
    ignore: Names
    repeats: Literal["refuse", "first"]
    worst_first: bool
    charset: str
    reports: bool


class Dataset:
    """Voters' evidence, read once. Whatever takes a file or a data frame takes this too.

    Attributes:
        items: Their names.
        observations: The number of voters, which is the sum of the rows' counts.
        reading: The layout, what each column was read as, and what was left out.
    """

    def __init__(self, data: _core.Dataset, has_reports: bool, labels: pd.Index | None = None) -> None:
        self._data, self._has_reports, self._labels = data, has_reports, labels
        self.items, self.observations, self.reading = data.items, data.observations, data.reading()
        self.reading["columns"] = list(zip(*self.reading["columns"].values(), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """A row for each voter, with the count and the evidence as it was read."""
        return self._by_voter(self._data.column("count") | self._data.evidence())

    def _by_voter(self, table: Columns, *left_out: str) -> pd.DataFrame:
        """A table with a row for each voter, under the labels of the frame that they came from."""
        frame = to_frame(self._data.column("voter") | table, "voter", *left_out)
        return frame if self._labels is None else frame.set_axis(self._labels)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        size = f"{self.observations:,.10g} voters and {len(self.items)} items"
        return f"<Dataset of {size}, read as {self.reading['layout']}>"


def _name(value: object) -> str:
    """A gap has none. Whole numbers beside a gap are held as floats, but the item 3.0 is the item 3."""
    if isinstance(value, str):
        return value
    import pandas as pd

    if is_list(value):
        raise TypeError(f"expected a name or a number, found {value!r}")
    if pd.isna(value):
        return ""
    return str(value).removesuffix(".0")


def _value(cell: object) -> str | list[list[str]]:
    """A list holds places, and a list inside it holds tied items. A set has no order, so it is one place."""
    if not is_list(cell) or isinstance(cell, (Mapping, bytes)):
        return _name(cell)
    places = [cell] if isinstance(cell, Set) else cell
    return [[_name(item) for item in (place if is_list(place) else [place])] for place in places]


def _column(label: object, cells: pd.Series | pd.Index) -> tuple[str, list[Any], NDArray[np.int32]]:
    """The heading, the different values, and each cell's index into those, or -1 for a gap."""
    import numpy as np

    try:
        codes, values = cells.factorize()
    except (TypeError, NotImplementedError):  # Lists and arrays have no hash.
        codes, values = np.arange(len(cells)), cells
    heading = _name(label[-1] if isinstance(label, tuple) else label)
    return heading, [_value(cell) for cell in values.tolist()], codes.astype(np.int32)


def _read_frame(
    frame: pd.DataFrame, model: _core.Model | None, reading: dict[str, Any], reports: bool
) -> Dataset:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a path or a DataFrame, found {type(frame).__name__}")
    # The labels that pandas makes up can name items, but they say nothing of places or roles.
    is_unlabelled = list(frame.columns) == list(range(frame.shape[1]))
    reading.setdefault("header", not is_unlabelled or reading.get("layout") in ("ranks", "ratings"))
    names = frame.index.names
    index = [
        _column(name, frame.index.get_level_values(level))
        for level, name in enumerate(names)
        if name is not None and name not in list(frame.columns)
    ]
    columns = index + [_column(*column) for column in frame.items()]
    data = Dataset(_core.read_data((columns, len(index)), model, keywords(reading), reports), reports)
    # Results take the frame's labels, unless something other than its index names the voters.
    voters = [column for column, (_, use) in enumerate(data.reading["columns"]) if use == "voter"]
    if voters in ([], list(range(len(index)))):
        data._labels = frame.index[[line - 2 for line in data._data.column("line")["line"]]]
    return data


def take_reading(options: Any) -> dict[str, Any]:
    """Takes the keywords that say how to read data out of a call's."""
    return {key: options.pop(key) for key in ReadingOptions.__annotations__.keys() & options.keys()}


def dataset_for(
    data: Data, options: Mapping[str, Any], model: _core.Model | None = None, reports: bool = False
) -> Dataset:
    reading = dict(options)
    reports = bool(reading.pop("reports", False)) or reports
    if isinstance(data, (str, os.PathLike, Draws)):
        source = (data.indices, data.items) if isinstance(data, Draws) else data
        return Dataset(_core.read_data(source, model, keywords(reading), reports), reports)
    if not isinstance(data, Dataset):
        return _read_frame(data, model, reading, reports)
    if reading:
        raise TypeError(f"a Dataset is read already, so it cannot take {', '.join(sorted(reading))}")
    if (reports or (model and model.noise > 0)) and not data._has_reports:
        raise _core.InputError("these data were read as certain; under noise, read them with reports=True")
    return data


def read_dataset(data: Data, **reading: Unpack[ReadingOptions]) -> Dataset:
    """Reads a PrefLib file, a CSV file or a data frame. `ReadingOptions` describes the keywords.

    A frame's columns are its header, and its index holds no items. In messages the header is line 1, and the
    first row is line 2.
    """
    return dataset_for(data, reading)
