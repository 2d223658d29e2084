"""Bayesian networks: their variables, tables and cost, and their way into other engines."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import _core
from ._common import Name, Path, if_drawable, texts

if TYPE_CHECKING:
    import pandas as pd

Encoding: TypeAlias = Literal["auto", "insertion", "selection", "paper"]
Task: TypeAlias = Literal["PR", "MAR", "MPE"]


class NetworkOptions(TypedDict, total=False):
    """The keywords that shape a network."""

    encoding: Encoding
    """The construction. "auto", the default, is the cheapest for each piece."""
    rank: Name | Iterable[Name]
    """Adds a variable for the final rank of each of these items."""
    pair: Iterable[tuple[Name, Name]]
    """Adds a variable for whether the first beats the second, for each of these pairs."""
    full: bool
    """Makes assignments stand for whole rankings, so that the MPE is the mode."""
    max_entries: float
    """The size limit, in table entries (5e8)."""


def compile_options(
    problem: _core.Problem,
    *,
    encoding: Encoding = "auto",
    rank: Name | Iterable[Name] = (),
    pair: Iterable[tuple[Name, Name]] = (),
    full: bool = False,
    max_entries: float = 5e8,
) -> _core.CompileOptions:
    pairs = [texts(two) for two in pair]
    if any(len(two) != 2 for two in pairs):
        raise _core.InputError("pair: expected a list of pairs, such as [('eel', 'egg')]")
    return _core.compile_options(
        problem, encoding, texts(rank), [(a, b) for a, b in pairs], full, max_entries
    )


@dataclass(frozen=True)
class Solution:
    """What a solver found. Only the parts that the task asks for are filled."""

    log_probability: float | None
    """Of the evidence, or under "MPE" of the assignment. None if a result file does not give it."""
    queries: dict[str, float | list[float]]
    """Under "MAR": P(A > B) for a pair, and a list for a rank or for "cluster"."""
    ranking: list[str]
    """Under "MPE" on a full network: the mode."""
    marginals: dict[str, list[float]] = field(repr=False)
    """Under "MAR", by variable."""
    assignment: dict[str, str] = field(repr=False)
    """Under "MPE", each variable's state."""


@dataclass(frozen=True)
class Check:
    """Several ways to ln P(evidence), compared. It is true if they all agree."""

    agree: bool
    bare_product: bool
    """No table joins two hidden variables, so agreement proves little."""
    _rows: list[Any] = field(repr=False)

    @property
    def compared(self) -> pd.DataFrame:
        """A row for each solver. The first is the reference: the direct sweep, which reads no network."""
        import pandas as pd

        columns = ["solver", "result", "log_probability", "difference", "seconds", "note"]
        return pd.DataFrame(self._rows, columns=columns).set_index("solver")

    def __bool__(self) -> bool:
        return self.agree


class Network:
    """A network with its observations, from `Problem.network` or `read_network`. It draws itself."""

    def __init__(self, network: _core.Network) -> None:
        self._network = network

    @cached_property
    def _variables(self) -> list[tuple[str, list[str], list[str], str]]:
        return self._network.variables()

    @property
    def variables(self) -> pd.DataFrame:
        """A row for each, with its states, its parents and its meaning."""
        import pandas as pd

        return pd.DataFrame(self._variables, columns=["name", "states", "parents", "meaning"]).set_index(
            "name"
        )

    @property
    def evidence(self) -> dict[str, str]:
        """The state of each observed variable."""
        return dict(self._network.evidence())

    @property
    def queries(self) -> dict[str, str]:
        """The variable for each of "rank(A)", "A > B" and "cluster"."""
        return dict(self._network.queries())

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

    def width(self) -> dict[str, float]:
        """Bounds on the treewidth, table entries, junction-tree cells and the like. No table is filled."""
        return self._network.width()

    def solve(self, task: Task = "PR") -> Solution:
        """Exact inference on a junction tree: the probability, the marginals or the likeliest assignment."""
        return Solution(**self._network.solve(task))

    def to_pyagrum(self) -> tuple[Any, dict[str, str]]:
        """A `pyagrum.BayesNet`, and the evidence for `setEvidence`."""
        import pyagrum

        network = pyagrum.BayesNet()
        for name, states, _, meaning in self._variables:
            network.add(pyagrum.LabelizedVariable(name, meaning, states))
        for name, _, parents, _ in self._variables:
            for parent in reversed(parents):  # pyAgrum's axes run from the last arc to the first.
                network.addArc(parent, name)
            network.cpt(name).fillWith(self._network.table(name)[1].ravel().tolist())
        return network, self.evidence

    def to_pgmpy(self) -> tuple[Any, dict[str, str]]:
        """A `pgmpy.models.DiscreteBayesianNetwork`, and the evidence for `query`."""
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

        states_of = {name: states for name, states, _, _ in self._variables}
        network = DiscreteBayesianNetwork()
        network.add_nodes_from(states_of)
        for name, states, parents, _ in self._variables:
            network.add_edges_from([(parent, name) for parent in parents])
            cells = self._network.table(name)[1].T
            sizes = [len(states_of[parent]) for parent in parents]
            labels = {member: states_of[member] for member in [name, *parents]}
            network.add_cpds(TabularCPD(name, len(states), cells, parents, sizes, labels))
        return network, self.evidence

    def __repr__(self) -> str:
        return f"<Network of {len(self._variables)} variables, {len(self.evidence)} of them observed>"

    def _repr_svg_(self) -> str | None:
        most_drawn = 300  # Graphviz can take minutes over more.
        return if_drawable(self._network.svg) if len(self._variables) <= most_drawn else None


def read_network(path: Path, *, observe: Path | None = None) -> Network:
    """Reads a UAI, XMLBIF, BIF or NET file, with its manifest, and its evidence or that of `observe`."""
    return Network(_core.read_network(path, observe))


def decode(
    manifest: Path, result: Path, *, log: Literal["e", "10"] | None = None, task: Task | None = None
) -> Solution:
    """Puts an outside solver's result file into the problem's terms. `log` is the base of a PR."""
    return Solution(**_core.decode(manifest, result, log, task))


def write_suite(
    folder: Path,
    family: str,
    *,
    items: int = 0,
    size: int = 0,
    count: int = 1,
    seed: int = 1,
    phi: float | None = None,
    cells: tuple[float, float] | None = None,
    max_bytes: float = float("inf"),
    encoding: Encoding = "insertion",
    full: bool = False,
) -> list[str]:
    """Writes a benchmark set, as `mallownet generate` does, and returns its problems' names."""
    return _core.write_suite(folder, family, items, size, count, seed, phi, cells, max_bytes, encoding, full)
