"""Models, problems, and every question about one voter."""

from __future__ import annotations

import math
import secrets
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypedDict, Unpack, cast

from . import _core
from ._answers import Draws, Estimate, Gradient, Marginals, Mode
from ._common import Name, Names, Path, Sampling, Statements, documented, keywords, texts, to_frame
from ._data import Data, Dataset, ReadingOptions, dataset_for, take_reading
from ._network import Check, CheckOptions, ExportOptions, Network, NetworkOptions, WidthOptions
from ._voters import Prediction, PredictOptions, Score

if TYPE_CHECKING:
    import pandas as pd

Dispersion: TypeAlias = float | Sequence[float]
Family: TypeAlias = Literal["mallows", "gmm", "tree"]


class ModelKeys(TypedDict, total=False):
    """The keys of a model file, which `ProblemKeys` describes."""

    items: int
    reference: str | Iterable[Name]
    phi: Dispersion
    theta: Dispersion
    norm_phi: Dispersion
    tree: str
    noise: float
    cluster: Iterable[Mapping[str, Any]]


@documented("problem")
class ProblemKeys(ModelKeys, total=False):
    """The keys of a problem file. Each of a mixture's `cluster` has a `weight` and a model's keys."""

    evidence: Statements
    certain: Statements


class ScoreOptions(Sampling, ReadingOptions):
    pass


class DataPredictOptions(PredictOptions, ReadingOptions):
    pass


class DataExportOptions(ExportOptions, ReadingOptions):
    pass


def _from_keys(path: Path, /, cluster: Iterable[Mapping[str, Any]] = (), **keys: Any) -> _core.Problem:
    return _core.problem(path, keywords(keys), [keywords(own) for own in cluster])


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
        self._problem = _from_keys("", **keys)

    @classmethod
    def _of_model(cls, model: _core.Model) -> Self:
        return cls._of(_core.Problem(model))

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
        return Problem._of(_core.given(self._problem.model, keywords({}, evidence=evidence, certain=certain)))

    def voter(self, data: Data, name: Name | None = None, **reading: Unpack[ReadingOptions]) -> Problem:
        """The problem of one voter of a data set, who is picked by name or by `row`."""
        if name is not None:
            reading["voter"] = name
        model = self._problem.model
        return Problem._of(_core.only_voter(model, dataset_for(data, reading, model)._data))

    def sample(self, count: int = 1, *, seed: int | None = 1) -> Draws:
        """Independent draws from the model."""
        return self.given().sample(count, seed=seed)

    @documented("score")
    def score(self, data: Data, **options: Unpack[ScoreOptions]) -> Score:
        """The data's log-likelihood. It also takes `ReadingOptions`."""
        model = self._problem.model
        return Score(model, dataset_for(data, take_reading(options), model), options)

    @documented("predict")
    def predict(self, data: Data, **options: Unpack[DataPredictOptions]) -> Prediction:
        """Each voter's expected ranks, and more on request. It also takes `ReadingOptions`."""
        model = self._problem.model
        return Prediction(model, dataset_for(data, take_reading(options), model), options)

    @documented("export", "network")
    def export(
        self, data: Data, path: Path, *more_paths: Path, **options: Unpack[DataExportOptions]
    ) -> pd.DataFrame:
        """Writes a network for each voter, so that x.uai becomes x-1.uai, x-2.uai and so on.

        The result has each voter's `files`. If `skip_large` left a voter out, `skipped` gives the reason.
        It also takes `ReadingOptions`.
        """
        model = self._problem.model
        voters = dataset_for(data, take_reading(options), model)
        rows = _core.export_rows(model, voters._data, [path, *more_paths], keywords(options))
        files = [row["files"] and row["files"]["path"] for row in rows]
        return voters._by_voter({"files": files, "skipped": [row.get("skipped", "") for row in rows]})

    def __repr__(self) -> str:
        return (
            f"<Model: {self.family}, {len(self.items)} items{f', noise {self.noise:.3g}' * (self.noise > 0)}>"
        )

    def _repr_svg_(self) -> str | None:
        return self._problem.model.svg() if self.family in ("gmm", "tree") else None


class Problem(_Stated):
    """A model, and evidence about one ranking. The keywords are a problem file's keys.

    >>> round(Problem(reference=["tuna", "eel", "egg"], phi=0.5, evidence="egg > eel").probability(), 4)
    0.3333
    """

    def __init__(self, **keys: Unpack[ProblemKeys]) -> None:
        self._problem = _from_keys("", **keys)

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
        return float(
            _core.probability(self._problem, {"given": texts(given)} if given else {})["log_probability"]
        )

    def probability(self, given: Statements = ()) -> float:
        """The same without the logarithm. It rounds to 0 below about 1e-308."""
        return math.exp(self.log_probability(given))

    def estimate(self, given: Statements = (), **options: Unpack[Sampling]) -> Estimate:
        """The same by sampling, where the exact answer would take more than `effort` seconds."""
        found = _core.probability(self._problem, keywords(options, given=given, approximate=True))
        return Estimate(*(found.get(field, []) for field in Estimate._fields))

    def memberships(self) -> list[float]:
        """P(cluster | evidence) for each cluster of a mixture, and otherwise empty."""
        return list(_core.probability(self._problem, {}).get("clusters", ()))

    @documented("marginals")
    def marginals(
        self,
        items: Names | None = None,
        *,
        kind: Literal["rank", "pairwise", "both"] | None = None,
        **options: Unpack[Sampling],
    ) -> Marginals:
        """The posterior of each rank and comparison. Fewer `items`, or one `kind`, can save much work."""
        found = _core.marginals(self._problem, keywords(options, items=items, kind=kind))
        return Marginals({"clusters": [], "exact": not found["approximate"]} | found)

    @documented("sample")
    def sample(self, count: int = 1, **options: Unpack[Sampling]) -> Draws:
        """Draws from the posterior. They are exact and independent, unless `approximate` has to estimate."""
        return Draws(self.items, *_core.sample(self._problem, keywords(options, count=count)))

    def mode(self) -> Mode:
        """A most probable ranking, given the evidence."""
        found = _core.mode(self._problem)
        return Mode(
            found["ranking"], found["log_probability"], found["cluster"] - 1 if "cluster" in found else None
        )

    def gradient(self) -> Gradient:
        """The slopes of ln P(evidence)."""
        return Gradient(*_core.gradient(self._problem))

    def predict(self, **options: Unpack[PredictOptions]) -> Prediction:
        """As `Model.predict`, for this one voter."""
        return Prediction(self._problem.model, Dataset(_core.as_dataset(self._problem), False), options)

    def network(self, **options: Unpack[NetworkOptions]) -> Network:
        """A Bayesian network whose observations have the probability of the evidence."""
        return Network(_core.network_of(self._problem, keywords(options)))

    def to_pyagrum(
        self, *, into: Any = None, prefix: str = "", **options: Unpack[NetworkOptions]
    ) -> tuple[Any, dict[str, str]]:
        """That network as a `pyagrum.BayesNet`, and the evidence for `setEvidence`."""
        return self.network(**options).to_pyagrum(into=into, prefix=prefix)

    def to_pgmpy(
        self, *, into: Any = None, prefix: str = "", **options: Unpack[NetworkOptions]
    ) -> tuple[Any, dict[str, str]]:
        """That network as a `pgmpy.models.DiscreteBayesianNetwork`, and the evidence for `query`."""
        return self.network(**options).to_pgmpy(into=into, prefix=prefix)

    @documented("export", "network")
    def export(self, path: Path, *more_paths: Path, **options: Unpack[ExportOptions]) -> list[str]:
        """Writes the network in the format of each extension, and returns every file that it wrote."""
        return list(_core.export(self._problem, [path, *more_paths], keywords(options))["files"]["path"])

    @documented("width", "network")
    def width(self, **options: Unpack[WidthOptions]) -> pd.DataFrame:
        """Treewidth and cost, with a row for each encoding. It is empty where that is past a limit."""
        return to_frame(_core.widths(self._problem, keywords(options)), "encoding", "error")

    @documented("check", "network")
    def check(self, engines: str | Iterable[str] = (), **options: Unpack[CheckOptions]) -> Check:
        """Exports, reads back, solves and compares, also with outside `engines` such as "toulbar2"."""
        return Check(_core.check(self._problem, keywords(options, engines=engines)))

    def __repr__(self) -> str:
        evidence = self.evidence or "no evidence"
        return f"<Problem: {len(self.items)} items, {textwrap.shorten(evidence, 80, placeholder=' ...')}>"

    def _repr_svg_(self) -> str | None:
        if not self.evidence:
            return self.model._repr_svg_()
        return _core.evidence_svg(self._problem)


def read_problem(path: Path, **keys: Unpack[ProblemKeys]) -> Problem:
    """Reads a problem file. The keywords win over the file."""
    return Problem._of(_from_keys(path, **keys))


def read_model(path: Path, **keys: Unpack[ModelKeys]) -> Model:
    """Reads a model file, or the model of a problem file. The keywords win over the file."""
    return Model._of_model(_from_keys(path, **keys).model)


def generate(family: str, items: int, size: int, *, seed: int | None = 1, index: int = 0) -> Problem:
    """A seeded problem of a benchmark family, such as "pairs". Each `index` is an independent draw."""
    return Problem._of(
        _core.generate(family, items, size, secrets.randbits(63) if seed is None else seed, index)
    )
