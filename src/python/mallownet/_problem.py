"""Models, problems, and every question about one voter."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypedDict, Unpack, cast

from . import _core
from ._answers import Draws, Estimate, Gradient, Marginals, Mode
from ._common import Name, Path, Statements, if_drawable, texts
from ._data import Data, ReadingOptions, dataset_for
from ._network import Check, Network, NetworkOptions, compile_options
from ._voters import Prediction, Score

if TYPE_CHECKING:
    import pandas as pd

Dispersion: TypeAlias = float | Sequence[float]
Family: TypeAlias = Literal["mallows", "gmm", "tree"]


class ModelKeys(TypedDict, total=False):
    """The keys of a model file."""

    reference: str | Iterable[Name]
    """The items' names, best first."""
    items: int
    """A count, instead of `reference`. The items are named "1" to "m"."""
    phi: Dispersion
    """In (0, 1]. A list of m - 1 values makes a generalized Mallows model."""
    theta: Dispersion
    """-ln phi, instead of `phi`."""
    norm_phi: Dispersion
    """The mean distance over that of a uniform ranking, instead of `phi`."""
    tree: str
    """A recursive inversion model in Newick, such as "((a,b)0.5,c)1.2", instead of all the above."""
    cluster: Iterable[Mapping[str, Any]]
    """A mixture: for each cluster, a `weight` and those keys."""
    noise: float
    """The probability that a comparison is reported wrongly, below 0.5."""


class ProblemKeys(ModelKeys, total=False):
    """The keys of a problem file."""

    evidence: Statements
    """Under noise, each statement is one report on two items."""
    certain: Statements
    """Evidence that holds whatever the noise."""


def _tree_keys(
    owner: str,
    /,
    *,
    weight: float | None = None,
    items: int | None = None,
    reference: str | Iterable[Name] | None = None,
    tree: str | None = None,
    phi: Dispersion | None = None,
    theta: Dispersion | None = None,
    norm_phi: Dispersion | None = None,
) -> _core.Keys:
    if weight is not None and not owner:
        raise TypeError("only a cluster has a weight")
    if isinstance(reference, (set, frozenset)):
        raise TypeError("reference is an order, so it cannot be a set")
    names = reference if reference is None or isinstance(reference, str) else texts(reference)
    return _core.keys(owner, weight, items, names, tree, phi, theta, norm_phi)


def _from_keys(
    path: Path | None,
    /,
    *,
    cluster: Iterable[Mapping[str, Any]] = (),
    noise: float | None = None,
    evidence: Statements = (),
    certain: Statements = (),
    **own: Any,
) -> _core.Problem:
    clusters = [_tree_keys(f"cluster {k}", **keys) for k, keys in enumerate(cluster, 1)]
    return _core.problem(path, _tree_keys("", **own), clusters, noise, texts(evidence), texts(certain))


class _Stated:
    """What a problem file can state. It pickles as that text, which later releases read too."""

    _problem: _core.Problem

    @classmethod
    def _of(cls, problem: _core.Problem) -> Self:
        stated = cls.__new__(cls)
        stated._problem = problem
        return stated

    @property
    def items(self) -> list[str]:
        """The names in reference order. For a mixture, that is the first cluster's."""
        return self._problem.model.items

    def to_toml(self) -> str:
        """The text of its file."""
        return self._problem.toml()

    def save(self, path: Path) -> None:
        """Writes that file, whole or not at all."""
        _core.write_file(path, self.to_toml())

    def __getstate__(self) -> str:
        return self.to_toml()

    def __setstate__(self, toml: str) -> None:
        self._problem = _core.parse_problem(toml)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_toml() == other.to_toml()

    def __hash__(self) -> int:
        return hash(self.to_toml())

    def __str__(self) -> str:
        return self.to_toml()


class Model(_Stated):
    """A distribution over rankings: Mallows, generalized Mallows, a tree, or a mixture of them.

    >>> Model(reference=["tuna", "eel", "egg"], phi=0.5).given("egg > eel").mode().ranking
    ['tuna', 'egg', 'eel']
    """

    def __init__(self, **keys: Unpack[ModelKeys]) -> None:
        if "evidence" in keys or "certain" in keys:
            raise TypeError("a Model takes no evidence; call its given(), or make a Problem")
        self._problem = _from_keys(None, **keys)

    @classmethod
    def _of_model(cls, model: _core.Model) -> Self:
        return cls._of(_core.given(model, [], []))

    @property
    def family(self) -> Family | Literal["mixture"]:
        """Which kind it is."""
        return cast(Family, self._problem.model.family)

    @property
    def thetas(self) -> list[float]:
        """One under Mallows, and else one for each stage or node. A mixture has each cluster's in turn."""
        return self._problem.model.thetas

    @property
    def noise(self) -> float:
        """The probability that a comparison is reported wrongly."""
        return self._problem.model.noise

    @property
    def clusters(self) -> list[tuple[float, Model]]:
        """A mixture's weights and models, and otherwise empty."""
        return [(weight, Model._of_model(model)) for weight, model in self._problem.model.clusters]

    def given(self, evidence: Statements = (), *, certain: Statements = ()) -> Problem:
        """The problem of a voter who said this."""
        return Problem._of(_core.given(self._problem.model, texts(evidence), texts(certain)))

    def voter(self, data: Data, name: Name | None = None, **reading: Unpack[ReadingOptions]) -> Problem:
        """The problem of one voter of a data set, who is picked by name or by `row`."""
        if name is not None:
            reading["voter"] = name
        model = self._problem.model
        return Problem._of(_core.only_voter(model, dataset_for(model, data, reading)))

    def sample(self, count: int = 1, *, seed: int = 1) -> Draws:
        """Independent draws from the model."""
        return self.given().sample(count, seed=seed)

    def score(
        self,
        data: Data,
        *,
        approximate: bool = False,
        effort: float = 2,
        seed: int = 1,
        **reading: Unpack[ReadingOptions],
    ) -> Score:
        """The data's log-likelihood. `approximate` estimates rows that take over `effort` seconds."""
        model = self._problem.model
        return Score(model, dataset_for(model, data, reading), effort if approximate else None, seed)

    def predict(
        self,
        data: Data,
        *,
        top: int | None = None,
        events: Statements = (),
        next: bool = False,
        **reading: Unpack[ReadingOptions],
    ) -> Prediction:
        """Each voter's expected ranks. On request also each item's chance of the `top`, the probability of
        each of `events`, and the comparison to ask `next`."""
        model = self._problem.model
        return Prediction(model, dataset_for(model, data, reading), top, texts(events), next)

    def __repr__(self) -> str:
        return (
            f"<Model: {self.family}, {len(self.items)} items{f', noise {self.noise:.3g}' * (self.noise > 0)}>"
        )

    def _repr_svg_(self) -> str | None:
        return if_drawable(self._problem.model.svg) if self.family in ("gmm", "tree") else None


class Problem(_Stated):
    """A model, and evidence about one ranking. The keywords are a problem file's keys.

    >>> round(Problem(reference=["tuna", "eel", "egg"], phi=0.5, evidence="egg > eel").probability(), 4)
    0.3333
    """

    def __init__(self, **keys: Unpack[ProblemKeys]) -> None:
        self._problem = _from_keys(None, **keys)

    @property
    def model(self) -> Model:
        """The model alone."""
        return Model._of_model(self._problem.model)

    @property
    def evidence(self) -> str:
        """The statements, with the certain ones first."""
        return self._problem.evidence

    def log_probability(self, given: Statements = ()) -> float:
        """ln P(evidence), or ln P(evidence | given), exactly."""
        return _core.log_probability(self._problem, texts(given))

    def probability(self, given: Statements = ()) -> float:
        """The same without the logarithm. It rounds to 0 below about 1e-308."""
        return math.exp(self.log_probability(given))

    def estimate(self, given: Statements = (), *, effort: float = 2, seed: int = 1) -> Estimate:
        """The same by sampling, where the exact answer would take more than `effort` seconds."""
        return Estimate(*_core.estimate(self._problem, texts(given), effort, seed))

    def memberships(self) -> list[float]:
        """P(cluster | evidence) for each cluster of a mixture, and otherwise empty."""
        return _core.memberships(self._problem)

    def marginals(
        self,
        items: Name | Iterable[Name] | None = None,
        *,
        kind: Literal["rank", "pairwise", "both"] = "both",
        approximate: bool = False,
        effort: float = 2,
        seed: int = 1,
    ) -> Marginals:
        """The posterior of each rank and comparison. Fewer `items`, or one `kind`, can save much work."""
        return Marginals(
            _core.marginals(self._problem, texts(items), kind, effort if approximate else None, seed)
        )

    def sample(self, count: int = 1, *, seed: int = 1, approximate: bool = False, effort: float = 2) -> Draws:
        """Draws from the posterior. They are exact and independent, unless `approximate` has to estimate."""
        if count < 1:
            raise _core.InputError("count: expected 1 or more")
        return Draws(self.items, *_core.sample(self._problem, count, effort if approximate else None, seed))

    def mode(self) -> Mode:
        """A most probable ranking, given the evidence."""
        return Mode(*_core.mode(self._problem))

    def gradient(self) -> Gradient:
        """The slopes of ln P(evidence)."""
        return Gradient(*_core.gradient(self._problem))

    def predict(self, *, top: int | None = None, events: Statements = (), next: bool = False) -> Prediction:
        """As `Model.predict`, for this one voter."""
        return Prediction(self._problem.model, _core.as_dataset(self._problem), top, texts(events), next)

    def network(self, **options: Unpack[NetworkOptions]) -> Network:
        """A Bayesian network whose observations have the probability of the evidence."""
        return Network(_core.network_of(self._problem, compile_options(self._problem, **options)))

    def to_pyagrum(self, **options: Unpack[NetworkOptions]) -> tuple[Any, dict[str, str]]:
        """That network as a `pyagrum.BayesNet`, and the evidence for `setEvidence`."""
        return self.network(**options).to_pyagrum()

    def to_pgmpy(self, **options: Unpack[NetworkOptions]) -> tuple[Any, dict[str, str]]:
        """That network as a `pgmpy.models.DiscreteBayesianNetwork`, and the evidence for `query`."""
        return self.network(**options).to_pgmpy()

    def export(
        self,
        path: Path,
        *more_paths: Path,
        rescale: bool = False,
        bayes: bool = False,
        draw: Literal["network", "junction-tree", "evidence"] = "network",
        **options: Unpack[NetworkOptions],
    ) -> list[str]:
        """Writes the network in the format of each extension, and returns every file that it wrote."""
        shape = compile_options(self._problem, **options)
        return _core.export(self._problem, [path, *more_paths], shape, rescale, bayes, draw)

    def width(self, **options: Unpack[NetworkOptions]) -> pd.DataFrame:
        """Treewidth and cost, with a row for each encoding. It is empty where that is past a limit."""
        import pandas as pd

        rows = dict(_core.widths(self._problem, compile_options(self._problem, **options)))
        return pd.DataFrame(list(rows.values()), index=pd.Index(rows, name="encoding"))

    def check(
        self,
        engines: str | Iterable[str] = (),
        *,
        network: Path | None = None,
        time_limit: float = 60,
        **options: Unpack[NetworkOptions],
    ) -> Check:
        """Exports, reads back, solves and compares, also with outside `engines` such as "toulbar2"."""
        shape = compile_options(self._problem, **options)
        return Check(*_core.check(self._problem, shape, texts(engines), network, time_limit))

    def __repr__(self) -> str:
        evidence = self.evidence or "no evidence"
        return f"<Problem: {len(self.items)} items, {textwrap.shorten(evidence, 80, placeholder=' ...')}>"

    def _repr_svg_(self) -> str | None:
        if not self.evidence:
            return self.model._repr_svg_()
        return if_drawable(lambda: _core.evidence_svg(self._problem))


def read_problem(path: Path, **keys: Unpack[ProblemKeys]) -> Problem:
    """Reads a problem file. The keywords win over the file."""
    return Problem._of(_from_keys(path, **keys))


def read_model(path: Path, **keys: Unpack[ModelKeys]) -> Model:
    """Reads a model file, or the model of a problem file. The keywords win over the file."""
    return Model._of_model(_from_keys(path, **keys).model)


def generate(family: str, items: int, size: int, *, seed: int = 1, index: int = 0) -> Problem:
    """A seeded problem of a benchmark family, such as "pairs". Each `index` is an independent draw."""
    return Problem._of(_core.generate(family, items, size, seed, index))
