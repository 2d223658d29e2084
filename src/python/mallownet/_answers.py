"""What the queries on a problem return."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._common import Result

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import DTypeLike, NDArray


class Estimate(NamedTuple):
    """ln P, and a mixture's memberships, each with its standard error. That is 0 where a value is exact."""

    log_probability: float
    standard_error: float
    clusters: list[float]
    clusters_standard_error: list[float]


class Mode(NamedTuple):
    """A most probable ranking, best first, and its log-probability given the evidence.

    Under a mixture it is the likeliest pair of a cluster and a ranking. `cluster` indexes `model.clusters`.
    """

    ranking: list[str]
    log_probability: float
    cluster: int | None


class Gradient(NamedTuple):
    """ln P(evidence), its slope in each of `model.thetas`, and the expected number of wrong reports."""

    log_probability: float
    slopes: list[float]
    wrong_reports: float


class Marginals(Result):
    """Posterior probabilities of ranks and comparisons. In a notebook it is a heat map.

    Attributes:
        items: Those that were asked for, in reference order.
        exact: False if the values are estimates.
        clusters: A mixture's memberships. It is otherwise empty.
    """

    items: list[str]
    exact: bool
    clusters: list[float]
    _tables: list[NDArray[np.float64]]

    @cached_property
    def rank(self) -> pd.DataFrame:
        """P(item has rank): a row for each item, and a column for each rank from 1."""
        return self._frame(0, "rank")

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        """P(row beats column)."""
        return self._frame(1, "beats")

    @cached_property
    def rank_standard_error(self) -> pd.DataFrame:
        """Of each cell of `rank`. It is 0 where a value is exact."""
        return self.rank * 0 if self.exact else self._frame(2, "rank")

    @cached_property
    def pairwise_standard_error(self) -> pd.DataFrame:
        """Of each cell of `pairwise`."""
        return self.pairwise * 0 if self.exact else self._frame(3, "beats")

    def _frame(self, table: int, across: str) -> pd.DataFrame:
        import pandas as pd

        if not (cells := self._tables[table]).size:
            raise AttributeError("this table was left out by kind=")
        items = pd.Index(self.items, name="item")
        columns = pd.RangeIndex(1, cells.shape[1] + 1) if across == "rank" else items
        return pd.DataFrame(cells, index=items, columns=columns.rename(across), copy=False)

    def __repr__(self) -> str:
        return f"<{'Exact' if self.exact else 'Estimated'} marginals of {len(self.items)} items>"

    def _repr_svg_(self) -> str | None:
        return _core.heat_map(self.items, self._tables[0], self._tables[1], self.exact)


class Draws:
    """Rankings, best item first. `draws[0]` is a list of names, and `numpy.asarray(draws)` holds them all."""

    items: list[str]
    """In reference order."""
    indices: NDArray[np.int32]
    """The draws themselves: a row for each, of indices into `items`."""
    exact: bool
    """If not, they follow the posterior only as well as estimates do, and are not independent."""

    def __init__(self, items: list[str], indices: NDArray[np.int32], exact: bool) -> None:
        self.items, self.indices, self.exact = items, indices, exact

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of draws, and of items."""
        return self.indices.shape

    def to_frame(self) -> pd.DataFrame:
        """A row for each draw, and a categorical column for each rank from 1."""
        import pandas as pd

        kind = pd.CategoricalDtype(self.items)
        columns = (pd.Categorical.from_codes(codes, dtype=kind) for codes in self.indices.T)
        return pd.DataFrame(dict(enumerate(columns, 1))).rename_axis(columns="rank")

    def ranks(self) -> pd.DataFrame:
        """A row for each draw, and a column for each item with its rank from 1."""
        import numpy as np
        import pandas as pd

        ranks = np.empty_like(self.indices)
        np.put_along_axis(ranks, self.indices, np.arange(1, len(self.items) + 1), axis=1)
        return pd.DataFrame(ranks, columns=self.items, copy=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np

        return np.array(self.items, dtype=dtype or object)[self.indices]

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, draw: int) -> list[str]:
        return [self.items[item] for item in self.indices[operator.index(draw)].tolist()]

    def __iter__(self) -> Iterator[list[str]]:
        return (self[draw] for draw in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self):,} {'exact' if self.exact else 'approximate'} draws of {len(self.items)} items>"
