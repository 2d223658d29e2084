"""What a model says of a data set's voters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._data import voter_index

if TYPE_CHECKING:
    import pandas as pd


class Score:
    """A data set's log-likelihood under a model, and checks of the model against it."""

    def __init__(self, model: _core.Model, data: _core.Dataset, effort: float | None, seed: int) -> None:
        self._model, self._data, self._effort, self._seed = model, data, effort, seed
        self._score = _core.score(model, data, effort, seed)

    @property
    def log_likelihood(self) -> float:
        """The sum over voters of ln P(what they said). `float(score)` gives it too."""
        return self._score.log_likelihood

    @property
    def standard_error(self) -> float:
        """Of the estimates, and not of the sample. It is 0 if every row is exact."""
        return self._score.standard_error

    @property
    def observations(self) -> float:
        """The number of voters."""
        return self._score.observations

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's log-probability for one voter, its standard error, and its count."""
        import pandas as pd

        rows = pd.DataFrame(
            self._score.rows(), voter_index(self._data), ["log_probability", "standard_error"]
        )
        return rows.assign(count=self._data.counts())

    def memberships(self) -> pd.DataFrame:
        """P(cluster | what the voter said), with a column for each cluster from 1."""
        import pandas as pd

        shares = _core.row_memberships(self._model, self._data, self._effort, self._seed)
        clusters = pd.RangeIndex(1, shares.shape[1] + 1, name="cluster")
        return pd.DataFrame(shares, voter_index(self._data), clusters, copy=False)

    def usual(self, draws: int = 100) -> pd.DataFrame:
        """`rows`, beside what simulated answers to each row's questions score. `tail` is a p-value."""
        usual = _core.usual_rows(self._model, self._data, self._score, draws, self._effort, self._seed)
        return self.rows.assign(usual_mean=usual[:, 0], usual_deviation=usual[:, 1], tail=usual[:, 2])

    def pairs(self) -> pd.DataFrame:
        """For each two items that were compared, the observed and the expected share that the first wins."""
        import pandas as pd

        columns = ["first", "second", "comparisons", "observed", "expected", "standard_error"]
        return pd.DataFrame(_core.pair_shares(self._model, self._data, self._seed), columns=columns)

    def __float__(self) -> float:
        return self.log_likelihood

    def __repr__(self) -> str:
        error = f" ± {self.standard_error:.2g}" if self.standard_error > 0 else ""
        return (
            f"<Score: log-likelihood {self.log_likelihood:.10g}{error} for {self.observations:,.10g} voters>"
        )


class Prediction:
    """Tables with a row for each voter. One that was not asked for is None."""

    expected_rank: pd.DataFrame
    """Of each item, from 1."""
    top: pd.DataFrame | None
    """Each item's chance of being among the voter's best."""
    events: pd.DataFrame | None
    """The probability that the voter's true ranking obeys each event."""
    next: pd.DataFrame | None
    """The comparison that would say most, with P(first > second). It is empty where the ranking is known."""

    def __init__(
        self, model: _core.Model, data: _core.Dataset, top: int | None, events: list[str], next: bool
    ) -> None:
        import pandas as pd

        if top is not None and top < 1:
            raise _core.InputError("top: expected a number of items, from 1")
        ranks, tops, chances, questions = _core.predict(model, data, top or 0, events, next)
        voters, items = voter_index(data), pd.Index(model.items, name="item")
        self.expected_rank = pd.DataFrame(ranks + 1, voters, items, copy=False)
        self.top = pd.DataFrame(tops, voters, items, copy=False) if top else None
        self.events = pd.DataFrame(chances, voters, events, copy=False) if events else None
        asks = [question or (None, None, None) for question in questions]
        self.next = pd.DataFrame(asks, voters, ["first", "second", "probability"]) if next else None

    def __repr__(self) -> str:
        return "<Prediction for {:,} voters and {} items>".format(*self.expected_rank.shape)
