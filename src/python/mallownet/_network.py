"""Bayesian networks: their variables, tables and cost, and their way into other engines."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from . import _core
from ._common import Columns, Name, Names, Path, Result, documented, keywords, to_frame

if TYPE_CHECKING:
    import pandas as pd

Task: TypeAlias = Literal["PR", "MAR", "MPE", "MMAP"]


@documented("network")
class NetworkOptions(TypedDict, total=False):
    """The keywords that shape a network. `rank` takes items, and `pair` and `top` take pairs."""

    encoding: Literal["auto", "insertion", "selection", "paper"]
    open: bool
    sealed: bool
    rank: Names
    pair: Literal["all"] | tuple[Name, Name] | Iterable[tuple[Name, Name]]
    top: tuple[Name, int] | Iterable[tuple[Name, int]]
    full: bool
    max_entries: float


class WidthOptions(NetworkOptions, total=False):
    effort: float
    seed: int | None


class ExportOptions(NetworkOptions, total=False):
    markov: bool
    bayes: bool
    rescale: bool
    skip_large: bool
    draw: Literal["network", "meanings", "junction-tree", "evidence"]


class CheckOptions(NetworkOptions, total=False):
    network: Path | None
    engine_command: str | Iterable[str]
    task: Task
    tolerance: float
    time_limit: float


class SuiteOptions(NetworkOptions, total=False):
    items: int
    size: int
    cells: tuple[float, float] | None
    count: int
    phi: float | None
    seed: int | None
    dry_run: bool
    max_bytes: float
    answer_seconds: float
    rescale: bool
    markov: bool
    bayes: bool


class Solution:
    """What a solver found. Only the parts that the task asks for are filled.

    Attributes:
        log_probability: Of the evidence, and of the assignment with it. A result file may give none.
        queries: Under "MAR", P(A > B) for a pair, and a list for a rank or for "cluster".
        evidence_fails: Under "MAR", above 0 if some of a sealed network's evidence is missing.
        ranking: Under "MPE" on a full network, the mode.
        marginals: Under "MAR", those of each variable.
        assignment: Under "MPE", each variable's state. Under "MMAP", each query variable's.
    """

    def __init__(self, record: dict[str, Any]) -> None:
        def by_variable(key: str) -> dict[str, Any]:
            pairs = zip(record.get("variables", ()), record.get(key, ()), strict=False)
            return {name: value for name, value in pairs if value}

        self.log_probability: float | None = record.get("log_probability")
        self.queries: dict[str, float | list[float]] = record.get("queries", {})
        self.evidence_fails: float = record.get("evidence_fails", 0.0)
        self.ranking: list[str] = record.get("ranking", [])
        self.marginals: dict[str, list[float]] = by_variable("marginals")
        self.assignment: dict[str, str] = by_variable("states")

    def __repr__(self) -> str:
        return f"<Solution: ln P {self.log_probability}, queries {self.queries}, ranking {self.ranking}>"


class Check(Result):
    """Solvers' answers, compared with a reference. It is true if they all `agree`.

    In a `bare_product` no table joins two hidden variables, so agreement proves little.
    """

    agree: bool
    bare_product: bool

    @property
    def rows(self) -> pd.DataFrame:
        """A row for each problem, engine and task, with its result."""
        return to_frame(vars(self)["rows"])

    @property
    def compared(self) -> pd.DataFrame:
        """For one problem, a row for each solver. The first is the reference: the direct sweep."""
        return to_frame(vars(self)["compared"], "solver")

    def __bool__(self) -> bool:
        return self.agree

    def __repr__(self) -> str:
        return f"Check(agree={self.agree}, bare_product={self.bare_product})"


class Network:
    """A network with its observations, from `Problem.network` or `read_network`. It draws itself."""

    def __init__(self, network: _core.Network) -> None:
        self._network = network

    @cached_property
    def _table(self) -> Columns:
        return self._network.variables()

    @cached_property
    def _variables(self) -> list[tuple[Any, ...]]:
        return list(zip(*map(self._table.__getitem__, ("name", "states", "parents", "meaning")), strict=True))

    @property
    def variables(self) -> pd.DataFrame:
        """A row for each, with its states, its parents and its meaning."""
        return to_frame(self._table, "name")

    @property
    def evidence(self) -> dict[str, str]:
        """The state of each observed variable."""
        return {
            name: state
            for name, state in zip(self._table["name"], self._table["observed"], strict=True)
            if state
        }

    @property
    def queries(self) -> dict[str, str]:
        """The variable for each of "rank(A)", "rank(A) <= K", "A > B" and "cluster"."""
        return dict(self._network.meaning()["queries"])

    @property
    def kind(self) -> Literal["open", "sealed"] | None:
        """Only in an open network can observations be left out or reversed."""
        return self._network.meaning()["kind"]  # type: ignore[no-any-return]

    @property
    def comparisons(self) -> dict[str, list[str]]:
        """In an open network, the winner and the loser of each observed variable."""
        return dict(self._network.meaning()["comparisons"])

    @property
    def log_scale(self) -> float:
        """What to add to another engine's ln P, for a file that was rescaled. `solve` adds it."""
        return self._network.log_scale

    def table(self, variable: str) -> pd.DataFrame:
        """P(variable | parents): a row for each joint state of the parents, and a column for each state."""
        import pandas as pd

        number, cells = self._network.table(variable)
        name, states, parents, _ = self._variables[number]
        states_of = {row[0]: row[1] for row in self._variables}
        rows = pd.MultiIndex.from_product([states_of[p] for p in parents], names=parents) if parents else None
        return pd.DataFrame(cells, index=rows, columns=pd.Index(states, name=name), copy=False)

    @documented("width")
    def width(self, *, effort: float | None = None, seed: int | None = 1) -> dict[str, Any]:
        """Bounds on the treewidth, table entries, junction-tree cells and the like. No table is filled."""
        return self._network.width(keywords({}, effort=effort, seed=seed))

    def solve(self, task: Task = "PR") -> Solution:
        """Exact inference on a junction tree: the probability, the marginals or the likeliest states."""
        return Solution(self._network.solve({"task": [task]}))

    def _prefixed(self, prefix: str, taken: Iterable[str]) -> dict[str, str]:
        """The new name of each variable. It is checked first, so that a refusal changes no network."""
        names = {name: prefix + name for name in self._table["name"]}
        if clashes := set(taken).intersection(names.values()):
            raise _core.InputError(f"the network has a variable {min(clashes)} already; give another prefix=")
        return names

    def export(self, *paths: Path, bayes: bool = False) -> None:
        """Writes it in each format that an extension names, with its evidence. `bayes` is UAI's header."""
        self._network.export(paths, keywords({}, bayes=bayes))

    def to_pyagrum(self, *, into: Any = None, prefix: str = "") -> tuple[Any, dict[str, str]]:
        """A `pyagrum.BayesNet`, and the evidence for `setEvidence`.

        The variables go `into` an existing network, if you give one, and their names start with `prefix`.
        """
        import pyagrum

        network = pyagrum.BayesNet() if into is None else into
        new = self._prefixed(prefix, network.names())
        for name, states, _, meaning in self._variables:
            network.add(pyagrum.LabelizedVariable(new[name], meaning, states))
        for name, _, parents, _ in self._variables:
            for parent in reversed(parents):  # pyAgrum's axes run from the last arc to the first.
                network.addArc(new[parent], new[name])
            network.cpt(new[name]).fillWith(self._network.table(name)[1].ravel().tolist())
        return network, {new[name]: state for name, state in self.evidence.items()}

    def to_pgmpy(self, *, into: Any = None, prefix: str = "") -> tuple[Any, dict[str, str]]:
        """A `pgmpy.models.DiscreteBayesianNetwork`, and the evidence for `query`. See `to_pyagrum`."""
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

        network = DiscreteBayesianNetwork() if into is None else into
        new = self._prefixed(prefix, network.nodes)
        states_of = {name: states for name, states, _, _ in self._variables}
        network.add_nodes_from(new.values())
        for name, states, parents, _ in self._variables:
            given = [new[parent] for parent in parents]
            network.add_edges_from([(parent, new[name]) for parent in given])
            cells = self._network.table(name)[1].T
            sizes = [len(states_of[parent]) for parent in parents]
            labels = {new[member]: states_of[member] for member in [name, *parents]}
            network.add_cpds(TabularCPD(new[name], len(states), cells, given, sizes, labels))
        return network, {new[name]: state for name, state in self.evidence.items()}

    def __repr__(self) -> str:
        return f"<Network of {len(self._variables)} variables, {len(self.evidence)} of them observed>"

    def _repr_svg_(self) -> str | None:
        most_drawn = 300  # Graphviz can take minutes over more.
        return self._network.svg() if len(self._variables) <= most_drawn else None


def read_network(path: Path, *, observe: Path | dict[str, str] | None = None) -> Network:
    """Reads a UAI, XMLBIF, BIF or NET file, with its manifest and its evidence.

    `observe` replaces the evidence. It is a UAI evidence file, or each observed variable's state by name.
    """
    if isinstance(observe, dict):
        return Network(_core.read_network(path, "", list(observe.items())))
    return Network(_core.read_network(path, observe or "", None))


@documented("check", "network")
def check(*paths: Path, engines: str | Iterable[str] = (), **options: Unpack[CheckOptions]) -> Check:
    """Asks each engine about each problem file and network, and those in each folder, as in a suite."""
    return Check(_core.check(paths, keywords(options, engines=engines)))


def decode(
    manifest: Path, result: Path, *, log: Literal["e", "10"] | None = None, task: Task | None = None
) -> Solution:
    """Puts an outside solver's result file into the problem's terms. `log` is the base of a PR."""
    return Solution(_core.decode(manifest, result, keywords({}, log=log, task=task)))


@documented("generate", "network")
def write_suite(folder: Path, family: str, **options: Unpack[SuiteOptions]) -> list[str]:
    """Writes a benchmark set, as `mallownet generate` does, and returns its problems' names."""
    return list(_core.write_suite(folder, family, keywords(options))["name"])
