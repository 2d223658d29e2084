"""What a model says of a data set's voters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from . import _core
from ._common import Columns, Result, Sampling, Statements, keywords, texts, to_frame
from ._data import Dataset

if TYPE_CHECKING:
    import pandas as pd


class Score(Result):
    """A data set's log-likelihood under a model, and checks of the model against it.

    Attributes:
        log_likelihood: The sum over voters of ln P(what they said). `float(score)` gives it too.
        standard_error: Of the estimates, and not of the sample. It is 0 if every row is exact.
        observations: The number of voters.
    """

    log_likelihood: float
    standard_error: float
    observations: float
    _rows: Columns

    def __init__(self, model: _core.Model, data: Dataset, options: Mapping[str, object]) -> None:
        self._inputs, self._by_voter = (model, data._data, keywords(options)), data._by_voter
        super().__init__(_core.score(*self._inputs))

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's count, and its log-probability for one voter, with the standard error."""
        return self._by_voter(self._inputs[1].column("count") | self._rows)

    def memberships(self) -> pd.DataFrame:
        """P(cluster | what the voter said), with a column for each cluster from 1."""
        shares = self._by_voter(_core.memberships(*self._inputs), "line", "count", "cluster")
        return shares.set_axis(range(1, shares.shape[1] + 1), axis=1).rename_axis(columns="cluster")

    def usual(self, draws: int = 100) -> pd.DataFrame:
        """`rows`, beside what simulated answers to each row's questions score. `tail` is a p-value."""
        model, data, options = self._inputs
        usual = _core.usual(model, data, options | {"draws": texts(draws)}, self._rows["log_probability"])
        return self.rows.assign(**usual)

    def pairs(self) -> pd.DataFrame:
        """For each two items that were compared, the observed and the expected share that the first wins."""
        return to_frame(_core.pairs(*self._inputs))

    def __float__(self) -> float:
        return self.log_likelihood

    def __repr__(self) -> str:
        error = f" ± {self.standard_error:.2g}" if self.standard_error > 0 else ""
        return (
            f"<Score: log-likelihood {self.log_likelihood:.10g}{error} for {self.observations:,.10g} voters>"
        )


class PredictOptions(Sampling, total=False):
    top: int | None
    events: Statements
    next: bool


class Prediction:
    """Tables with a row for each voter. One that was not asked for is None.

    Attributes:
        expected_rank: Of each item, from 1.
        top: Each item's chance of being among the voter's best.
        events: The probability that the voter's true ranking obeys each event.
        next: The comparison that would say most, with P(first > second). It is empty for a known ranking.
        expected_rank_standard_error: Under `approximate=True`. It is 0 for a voter whose answer is exact.
        top_standard_error: Likewise.
        events_standard_error: Likewise.
    """

    expected_rank: pd.DataFrame
    top: pd.DataFrame | None = None
    events: pd.DataFrame | None = None
    next: pd.DataFrame | None = None
    expected_rank_standard_error: pd.DataFrame | None = None
    top_standard_error: pd.DataFrame | None = None
    events_standard_error: pd.DataFrame | None = None

    def __init__(self, model: _core.Model, data: Dataset, options: Mapping[str, object]) -> None:
        import numpy as np
        import pandas as pd

        asked = keywords(options)
        table = _core.predict(model, data._data, asked)
        voters, items = data._by_voter({}).index, pd.Index(model.items, name="item")
        for key, cells in table.items():
            if key.startswith(("expected_rank", "top", "events")):
                columns = asked["events"] if key.startswith("events") else items
                setattr(self, key, pd.DataFrame(np.array(cells), voters, columns, copy=False))
        if "next" in table:
            rows = zip(table["next"], table["next_probability"], strict=True)
            questions = [(*(pair or (None, None)), chance) for pair, chance in rows]
            self.next = pd.DataFrame(questions, voters, ["first", "second", "probability"])

    def __repr__(self) -> str:
        return "<Prediction for {:,} voters and {} items>".format(*self.expected_rank.shape)
