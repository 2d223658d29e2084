"""Fitting a model to a data set."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import _core
from ._common import Columns, Name, Result, Sampling, documented, keywords, to_frame
from ._data import Data, ReadingOptions, dataset_for, take_reading
from ._problem import Family, Model

if TYPE_CHECKING:
    import pandas as pd


class FitOptions(Sampling, ReadingOptions, total=False):
    clusters: int | range
    noise: float | Literal["fit"]
    bootstrap: int
    holdout: float
    method: Literal["auto", "direct", "search"]
    shrink: Literal["auto", "yes", "no"]
    time_limit: float
    reference: str | Iterable[Name] | None
    tree: str | None


class Fit(Result):
    """A fitted model, and what is known about it. In a notebook it draws itself.

    Attributes:
        model: It has the data's names, in its own order.
        consensus: The items by expected rank. Only under Mallows is that always the model's own order.
        cluster_consensus: The same for each of `model.clusters`, which come heaviest first.
        log_likelihood: Of the voters that it was fitted to, who number `observations`.
        standard_error: Of `log_likelihood`. It is 0 unless that is an estimate.
        holdout_log_likelihood: Of the voters that `holdout` set aside.
        bic: The Bayesian information criterion. Lower is better.
        optimal: Whether it is proven that no model of the family, with what was fixed, is likelier.
        converged: False if the search ran out of time.
        shrunk: Whether rarely seen items were drawn towards the middle. If not, it is maximum likelihood.
        notes: What to know before relying on it. `fit` also issues each as a warning.
    """

    model: Model
    consensus: list[str]
    cluster_consensus: list[list[str]]
    log_likelihood: float
    observations: float
    standard_error: float
    holdout_log_likelihood: float | None = None
    bic: float
    optimal: bool
    converged: bool
    shrunk: bool
    notes: list[str]
    _ranks: Columns
    _parameters: Columns
    _comparison: Columns
    _picture: Callable[[], str | None] | str | None

    @property
    def ranks(self) -> pd.DataFrame:
        """Each item's expected rank, best first. After a bootstrap, `low` and `high` are a 95% interval."""
        return to_frame(self._ranks, "item", "rank")

    @property
    def parameters(self) -> pd.DataFrame:
        """Each theta, weight and fitted noise, with its standard error given the structure."""
        return to_frame(self._parameters, "parameter")

    @property
    def comparison(self) -> pd.DataFrame:
        """A row for each model that was tried. `holdout_difference` is from the best by BIC."""
        return to_frame(self._comparison)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_picture": self._repr_svg_()}

    def __repr__(self) -> str:
        error = f" ± {self.standard_error:.2g}" if self.standard_error > 0 else ""
        return f"<Fit of {self.model!r}: log-likelihood {self.log_likelihood:.10g}{error}>"

    def _repr_svg_(self) -> str | None:
        return self._picture() if callable(self._picture) else self._picture


@documented("fit")
def fit(
    data: Data,
    family: Family | Literal["all"] | None = None,
    *,
    structure: Model | None = None,
    **options: Unpack[FitOptions],
) -> Fit:
    """Fits a model to a file or a data frame, as `mallownet fit` does. It also takes `ReadingOptions`."""
    reading = take_reading(options)
    fixed = structure._problem.model if structure else None
    record = _core.fit(
        lambda *under: dataset_for(data, reading, *under)._data, fixed, keywords(options, family=family)
    )
    orders = [cluster["consensus"] for cluster in record.get("clusters", ())]
    return Fit(record | {"model": Model._of_model(record["model"]), "cluster_consensus": orders})
