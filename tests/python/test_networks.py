import math
import random
from pathlib import Path

import pytest

import mallownet as mn

EXAMPLE = mn.Problem(items=5, phi=0.5, evidence="1>4, 3>2")  # The first of Kenig and Kimelfeld.
PROBABILITY = 88 / 315
CASES = pytest.mark.parametrize(
    ("name", "encoding"),
    [
        (name, encoding)
        for name in ("tree", "noisy", "mixture")
        for encoding in ("insertion", "selection", "paper")
    ],
)


def test_a_data_set_is_exported_by_voter_and_the_large_can_be_skipped(tmp_path: Path) -> None:
    votes = tmp_path / "votes.csv"
    votes.write_text("voter,winner,loser\na,2,1\nb,20,1\nb,29,12\nb,18,3\nc,3,5\n")
    model = mn.Model(items=30, phi=0.8)
    with pytest.raises(mn.LimitError):
        model.export(votes, tmp_path / "x.uai", max_entries=500)
    written = model.export(votes, tmp_path / "x.uai", max_entries=500, skip_large=True)
    assert [voter for voter, reason in written["skipped"].items() if reason] == ["b"]
    assert written["files"]["b"] == []
    assert sorted(path.name for path in tmp_path.glob("*.uai")) == ["x-1.uai", "x-3.uai"]
    solution = mn.read_network(written["files"]["a"][0]).solve()
    assert solution.log_probability == pytest.approx(math.log(0.8 / 1.8))


def test_files_go_out_and_come_back(tmp_path: Path) -> None:
    files = EXAMPLE.export(tmp_path / "x.uai", tmp_path / "x.bif", rank=4, pair=[(1, 2)], full=True)
    assert sorted(files) == sorted(str(path) for path in tmp_path.iterdir())
    network = mn.read_network(tmp_path / "x.bif")
    solution = network.solve("MAR")
    assert solution.log_probability == pytest.approx(math.log(PROBABILITY))
    assert solution.queries["rank(4)"] == pytest.approx(list(EXAMPLE.marginals().rank.loc["4"]))
    assert solution.queries["1 > 2"] == pytest.approx(EXAMPLE.marginals().pairwise.loc["1", "2"])
    assert network.solve("MPE").ranking == EXAMPLE.mode().ranking

    (tmp_path / "x.PR").write_text("PR\n-2\n")
    assert mn.decode(tmp_path / "x.uai.json", tmp_path / "x.PR", log="10").log_probability == pytest.approx(
        math.log(0.01)
    )
    assert EXAMPLE.check(network=tmp_path / "x.uai")
    assert list(mn.check(tmp_path / "x.uai", engine_command="echo PR -9").rows["result"]) == ["differs"]
    network.export(tmp_path / "y.net")
    assert EXAMPLE.check(network=tmp_path / "y.net")
    assert mn.read_network(tmp_path / "x.uai", observe={}).solve().log_probability == pytest.approx(0)
    assert not mn.Problem(items=5, phi=0.6, evidence="1>4, 3>2").check(network=tmp_path / "x.uai")


def test_a_table_is_labelled_as_in_the_paper() -> None:
    network = EXAMPLE.network(encoding="paper")
    table = network.table("X_1^3")
    assert list(table.index.names) == network.variables.loc[table.columns.name, "parents"]
    assert table.loc[("p2", "p3")].to_dict() == {"p1": 0, "p2": 1, "p3": 0}


def test_widths_and_limits(tmp_path: Path) -> None:
    assert EXAMPLE.check().compared.loc["enumeration", "result"] == "agrees"
    wide = mn.generate("pairs", 60, 20)
    widths = wide.width()
    assert widths.loc["selection"].isna().all()
    assert widths.loc["insertion", "table_entries"] < widths.loc["paper", "table_entries"]
    assert mn.generate("linear", 30, 6).network(sealed=True).width()["treewidth_upper"] <= 1
    with pytest.raises(mn.LimitError, match="max_entries="):
        wide.export(tmp_path / "x.uai", max_entries=100)
    with pytest.raises(mn.LimitError, match="max_entries="):
        wide.network(max_entries=100)
    assert not list(tmp_path.iterdir())
    (name,) = mn.write_suite(tmp_path, "pairs", items=8, size=2)
    assert mn.read_network(tmp_path / f"{name}.uai").solve().log_probability == pytest.approx(
        mn.read_problem(tmp_path / f"{name}.toml").log_probability()
    )


@CASES
def test_pyagrum_gives_our_answers(samples: Path, name: str, encoding: str) -> None:
    import pyagrum

    problem = mn.read_problem(samples / f"{name}.toml")
    item = problem.items[2]
    network, evidence = problem.to_pyagrum(encoding=encoding, rank=item)
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence)
    assert engine.evidenceProbability() == pytest.approx(problem.probability(), rel=1e-10)
    ranks = list(problem.marginals().rank.loc[item])
    assert engine.posterior(f"rank_{item}").tolist() == pytest.approx(ranks + [0] * (encoding == "selection"))


@pytest.mark.parametrize("name", ["pairs", "tree", "noisy", "mixture"])
def test_pyagrum_can_leave_out_and_reverse_comparisons(samples: Path, name: str) -> None:
    import pyagrum

    problem = mn.read_problem(samples / f"{name}.toml")
    item = problem.items[2]
    network = problem.network(top=(item, 2))
    assert network.kind == "open"
    bayes_net, _ = network.to_pyagrum()
    choices = random.Random(1)
    for _ in range(8):
        states = {variable: choices.choice(["yes", "no", None]) for variable in network.comparisons}
        kept = {variable: state for variable, state in states.items() if state}
        pairs = [network.comparisons[variable][:: 1 if kept[variable] == "yes" else -1] for variable in kept]
        try:
            truth = problem.model.given([f'"{winner}" > "{loser}"' for winner, loser in pairs])
        except mn.InputError:  # The reversals made a cycle.
            continue
        engine = pyagrum.LazyPropagation(bayes_net)
        engine.setEvidence(kept)
        assert engine.evidenceProbability() == pytest.approx(truth.probability(), rel=1e-10)
        in_top = engine.posterior(network.queries[f"rank({item}) <= 2"])[0]
        assert in_top == pytest.approx(truth.marginals().rank.loc[item].iloc[:2].sum(), rel=1e-10)


def test_a_clash_of_names_leaves_the_larger_network_as_it_was() -> None:
    network, _ = EXAMPLE.to_pyagrum(prefix="ann_")
    size = network.size()
    with pytest.raises(mn.InputError, match="prefix="):
        EXAMPLE.to_pyagrum(into=network, prefix="ann_")
    assert network.size() == size
    _, evidence = EXAMPLE.to_pyagrum(into=network, prefix="bo_")
    assert network.size() == 2 * size
    assert evidence == {"bo_item_1_beats_4": "yes", "bo_item_3_beats_2": "yes"}


@CASES
def test_pgmpy_gives_our_answers(samples: Path, name: str, encoding: str) -> None:
    inference = pytest.importorskip("pgmpy.inference")
    problem = mn.read_problem(samples / f"{name}.toml")
    item = problem.items[2]
    network, evidence = problem.to_pgmpy(encoding=encoding, rank=item)
    assert network.check_model()
    found = inference.VariableElimination(network).query([f"rank_{item}"], evidence)
    ranks = list(problem.marginals().rank.loc[item])
    assert list(found.values) == pytest.approx(ranks + [0] * (encoding == "selection"))
