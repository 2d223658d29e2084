"""Fitting a model to a data set."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, Unpack

from . import _core
from ._common import Name, if_drawable
from ._data import Data, ReadingOptions, dataset_for
from ._problem import Family, Model

if TYPE_CHECKING:
    import pandas as pd


class Fit:
    """A model of maximum likelihood, and what is known about it. In a notebook it draws itself."""

    def __init__(self, contest: _core.Contest) -> None:
        self._contest = contest
        self._fit = contest.entries[contest.best].fit

    @property
    def model(self) -> Model:
        """With the data's names, in its own order."""
        return Model._of_model(self._fit.model)

    @property
    def consensus(self) -> list[str]:
        """The items by expected rank. Only under Mallows is that always the model's own order."""
        return self._fit.consensus

    @property
    def cluster_consensus(self) -> list[list[str]]:
        """The same for each of `model.clusters`, which come heaviest first."""
        return self._fit.cluster_consensus()

    @property
    def log_likelihood(self) -> float:
        """Of the voters that it was fitted to."""
        return self._fit.log_likelihood

    @property
    def standard_error(self) -> float:
        """Of `log_likelihood`. It is 0 unless that is an estimate."""
        return self._fit.standard_error

    @property
    def holdout_log_likelihood(self) -> float | None:
        """Of the voters that `holdout` set aside."""
        return self._fit.held_out.log_likelihood if self._fit.held_out else None

    @property
    def observations(self) -> float:
        """The number of voters that it was fitted to."""
        return self._fit.observations

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. Lower is better."""
        return self._fit.bic

    @property
    def optimal(self) -> bool:
        """Whether it is proven that no model of the family, with what was fixed, is likelier."""
        return self._fit.optimal

    @property
    def converged(self) -> bool:
        """False if the search ran out of time."""
        return self._fit.converged

    @property
    def notes(self) -> list[str]:
        """What to know before relying on it. `fit` also issues each as a warning."""
        return self._fit.notes()

    @property
    def ranks(self) -> pd.DataFrame:
        """Each item's expected rank, best first. After a bootstrap, `low` and `high` are a 95% interval."""
        import pandas as pd

        items = pd.Index(self._fit.model.items, name="item")
        ranks = pd.DataFrame({"expected_rank": self._fit.expected_ranks}, items)
        if (intervals := self._fit.rank_intervals()).size:
            ranks[["low", "high"]] = intervals.astype(int)
        return ranks.loc[self.consensus] + 1

    @property
    def parameters(self) -> pd.DataFrame:
        """Each theta, weight and fitted noise, with its standard error given the structure."""
        import pandas as pd

        columns = ["parameter", "value", "standard_error", "status"]
        return pd.DataFrame(self._fit.parameters(), columns=columns).set_index("parameter")

    @property
    def comparison(self) -> pd.DataFrame:
        """A row for each model that was tried. `holdout_difference` is from the best by BIC."""
        import pandas as pd

        return pd.DataFrame(
            {
                "family": (entry.fit.model.clusters or [(1, entry.fit.model)])[0][1].family,
                "clusters": len(entry.fit.model.clusters) or 1,
                "log_likelihood": entry.fit.log_likelihood,
                "standard_error": entry.fit.standard_error,
                "bic": entry.fit.bic,
                "converged": entry.fit.converged,
                "holdout_log_likelihood": entry.held_out.log_likelihood if entry.held_out else math.nan,
                "holdout_difference": entry.difference,
                "holdout_difference_error": entry.standard_error,
            }
            for entry in self._contest.entries
        )

    def __repr__(self) -> str:
        error = f" ± {self.standard_error:.2g}" if self.standard_error > 0 else ""
        return f"<Fit of {self.model!r}: log-likelihood {self.log_likelihood:.10g}{error}>"

    def _repr_svg_(self) -> str | None:
        return if_drawable(self._contest.svg)


def _fixed_structure(
    reference: str | Iterable[Name] | None, tree: str | None, structure: Model | None
) -> _core.Model | None:
    if sum(given is not None for given in (reference, tree, structure)) > 1:
        raise _core.InputError("give only one of reference, tree and structure")
    if reference is not None:
        structure = Model(reference=reference, theta=0)
    if structure is not None:
        return _core.without_noise(structure._problem.model)
    return None if tree is None else _core.tree_shape(tree)


def fit(
    data: Data,
    family: Family | Literal["all"] | None = None,
    *,
    reference: str | Iterable[Name] | None = None,
    tree: str | None = None,
    structure: Model | None = None,
    clusters: int | range = 1,
    noise: float | Literal["fit"] = 0,
    holdout: float = 0,
    bootstrap: int = 0,
    approximate: bool = False,
    effort: float = 2,
    method: Literal["auto", "direct", "search"] = "auto",
    time_limit: float = 60,
    seed: int = 1,
    **reading: Unpack[ReadingOptions],
) -> Fit:
    """Fits a model to a file or a data frame by maximum likelihood, as `mallownet fit` does.

    Args:
        family: "mallows" unless a structure says otherwise. "all" gives the best by BIC, and `comparison`.
        reference: Keeps this reference order.
        tree: Keeps the shape of this Newick tree.
        structure: Keeps the reference order or the tree of this model.
        clusters: More than 1 makes a mixture. Of a range, it gives the best by BIC, and `comparison`.
        noise: The probability that a comparison is reported wrongly, or "fit" to estimate it.
        holdout: Sets this share of the voters aside, and scores them.
        bootstrap: Refits to so many resamples of the voters, for the intervals in `ranks`.
        approximate: Estimates the likelihood of rows that are beyond exact reach.
        effort: The most seconds for one row's estimate.
        method: "auto" searches only if some row is not a partial ranking.
        time_limit: Returns the best model by then, in seconds.
        seed: For all that is random.
    """
    fixed = _fixed_structure(reference, tree, structure)
    options = _core.fit_options(
        method, time_limit, seed, holdout, bootstrap, effort if approximate else None, noise
    )
    tried = clusters if isinstance(clusters, range) else range(clusters, clusters + 1)
    if tried.step != 1:
        raise _core.InputError("clusters: expected a range without gaps, such as range(1, 9)")
    if noise:
        reading["reports"] = True
    rows = dataset_for(fixed, data, reading)
    kind = family or (fixed.family if fixed and not fixed.clusters else "mallows")
    result = Fit(_core.fit(rows, kind, fixed, tried.start, tried.stop - 1, options))
    for note in result.notes:
        warnings.warn(note, _core.Note, stacklevel=2)
    return result
