import itertools
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import mallownet as mn

NAMES = ["tuna", "eel", "œuf, raw", "roe"]
CLUSTERS = [
    {"weight": 0.6, "reference": ["a", "b"], "phi": 0.5},
    {"weight": 0.4, "reference": ["b", "a"], "phi": 0.25},
]


def posterior(phi: float, winner: str, loser: str) -> dict[tuple[str, ...], float]:
    """P(ranking and the evidence), from the model's definition."""
    weights = {
        ranking: phi ** sum(NAMES.index(a) > NAMES.index(b) for a, b in itertools.combinations(ranking, 2))
        for ranking in itertools.permutations(NAMES)
    }
    total = sum(weights.values())
    return {r: w / total for r, w in weights.items() if r.index(winner) < r.index(loser)}


def test_answers_come_by_name_and_are_the_enumerated_ones() -> None:
    problem = mn.Problem(reference=NAMES, phi=0.6, evidence="roe > eel")
    joint = posterior(0.6, "roe", "eel")
    total = sum(joint.values())
    assert problem.log_probability() == pytest.approx(math.log(total))

    found = problem.marginals()
    assert list(found.rank.index) == NAMES and list(found.rank.columns) == [1, 2, 3, 4]
    for item, rank in itertools.product(NAMES, range(1, 5)):
        assert found.rank.loc[item, rank] * total == pytest.approx(
            sum(p for r, p in joint.items() if r[rank - 1] == item)
        )
    beats = sum(p for r, p in joint.items() if r.index("roe") < r.index("tuna")) / total
    assert found.pairwise.loc["roe", "tuna"] == pytest.approx(beats)
    assert mn.Problem(reference=NAMES, phi=0.6, evidence="roe > tuna").probability(
        "roe > eel"
    ) == pytest.approx(beats)
    assert problem.predict(events="roe > tuna").events.iloc[0, 0] == pytest.approx(beats)
    assert problem.marginals("roe", kind="rank").rank.equals(found.rank.loc[["roe"]])

    best = problem.mode()
    assert joint[tuple(best.ranking)] == pytest.approx(max(joint.values()))
    assert best.log_probability == pytest.approx(math.log(max(joint.values()) / total))
    slope = math.log(sum(posterior(0.6 * math.exp(-1e-6), "roe", "eel").values()) / total) / 1e-6
    assert problem.gradient().slopes == pytest.approx([slope], abs=1e-5)


def test_a_table_outlives_its_marginals() -> None:
    table = mn.Problem(items=300, phi=1).marginals(kind="rank").rank
    mn.Problem(items=300, phi=0.1).marginals(kind="rank")
    assert np.allclose(table, 1 / 300)


def test_draws_follow_the_posterior_in_every_form() -> None:
    problem = mn.Problem(reference=NAMES, phi=0.6, evidence="roe > eel")
    draws = problem.sample(20_000, seed=3)
    assert draws.shape == (20_000, 4) and draws.exact
    assert draws[7] == list(np.asarray(draws)[7]) == list(draws.to_frame().iloc[7])
    assert draws[7] == list(draws.ranks().iloc[7].sort_values().index)
    assert np.allclose((draws.ranks() == 1).mean(), problem.marginals().rank[1], atol=0.015)
    assert (draws.indices == problem.sample(20_000, seed=3).indices).all()
    assert (draws.indices != problem.sample(20_000, seed=4).indices).any()


def test_noise_and_mixtures() -> None:
    noisy = mn.Problem(items=2, phi=0.5, noise=0.1, evidence=["1 > 2", "2 > 1", "1 > 2"])
    assert noisy.probability() == pytest.approx(0.09 * (0.9 * 2 / 3 + 0.1 / 3))
    assert noisy.model.given("1 > 2", certain="2 > 1").probability() == pytest.approx(0.1 / 3)

    mixed = mn.Problem(cluster=CLUSTERS, evidence="b > a")
    shares = pytest.approx([0.2 / 0.52, 0.32 / 0.52])
    assert mixed.memberships() == mixed.marginals().clusters == shares
    assert mixed.estimate().clusters == shares
    assert mixed.network().solve("MAR").queries["cluster"] == shares
    assert mixed.mode().cluster == 1
    assert [(weight, model.items) for weight, model in mixed.model.clusters] == [
        (0.6, ["a", "b"]),
        (0.4, ["b", "a"]),
    ]


def test_estimates_are_labelled_and_never_unasked() -> None:
    hard = mn.generate("pairs", 60, 30)
    with pytest.raises(mn.LimitError, match=r"estimate\(\)"):
        hard.log_probability()
    with pytest.raises(mn.LimitError, match="approximate=True"):
        hard.marginals()
    assert hard.estimate(effort=0.05).standard_error > 0
    found = hard.marginals(1, kind="rank", approximate=True, effort=0.05)
    assert not found.exact and found.rank_standard_error.to_numpy().max() > 0
    assert not hard.sample(5, approximate=True, effort=0.05).exact


@pytest.mark.parametrize(
    "keys",
    [
        {"reference": NAMES, "norm_phi": 0.3},
        {"items": 3, "theta": np.array([0.1, 2.0])},
        {"tree": "((a,b)0.5,c)1.2", "noise": 0.2},
        {"cluster": CLUSTERS},
    ],
)
def test_models_and_problems_pickle_and_save(keys: mn.ModelKeys, tmp_path: Path) -> None:
    model = mn.Model(**keys)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.items, copy.thetas, copy.noise, copy.family) == (
        model.items,
        model.thetas,
        model.noise,
        model.family,
    )
    problem = model.given(f"{model.items[1]} > {model.items[0]}")
    assert pickle.loads(pickle.dumps(problem)).log_probability() == problem.log_probability()
    problem.save(tmp_path / "p.toml")
    assert mn.read_problem(tmp_path / "p.toml") == problem
    assert mn.read_model(tmp_path / "p.toml") == model


def test_keywords_win_over_the_file(samples: Path) -> None:
    assert mn.read_problem(samples / "pairs.toml", phi=1).probability() == pytest.approx(1 / 8)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"items": 3, "phi": 2}, "phi: phi is 2"),
        ({"items": 3}, "phi="),
        ({"items": 3, "phi": 0.5, "theta": 1}, "keep one"),
        ({"reference": NAMES, "phi": 0.5, "evidence": "tuna > eeel"}, "eel"),
        ({"items": 3, "phi": 0.5, "evidence": "1>2, 2>1"}, "noise=0.1"),
        ({"items": 3, "phi": 0.5, "noise": 0.5}, "noise is 0.5"),
        ({"cluster": CLUSTERS[:1]}, "cluster 1, weight: the clusters' weights sum to 0.6"),
    ],
)
def test_bad_input_names_the_cause(keys: mn.ProblemKeys, cause: str) -> None:
    with pytest.raises(mn.InputError, match=cause) as caught:
        mn.Problem(**keys)
    assert isinstance(caught.value, ValueError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_misspelt_keyword_is_refused() -> None:
    with pytest.raises(TypeError, match="evidnce"):
        mn.Problem(items=3, phi=0.5, evidnce="1 > 2")
    with pytest.raises(TypeError, match="evidence"):
        mn.Model(items=3, phi=0.5, evidence="1 > 2")
    with pytest.raises(TypeError, match="weight"):
        mn.Model(items=3, phi=0.5, weight=1)
    with pytest.raises(TypeError, match="set"):
        mn.Model(reference={"a", "b"}, phi=0.5)
    with pytest.raises(mn.InputError, match="rank, pairwise, both"):
        mn.Problem(items=3, phi=0.5).marginals(kind="ranks")


def test_numbers_and_truths_may_be_of_any_type() -> None:
    problem = mn.Problem(items=np.int64(9), phi=np.float32(0.5), evidence="3 > 1")
    assert problem.sample(1e3, seed=np.uint64(2**63 + 1)).shape == (1000, 9)
    assert problem.marginals(approximate=np.True_).exact
    assert problem.predict(next=np.False_).next is None
    assert (problem.sample(100, seed=None).indices != problem.sample(100, seed=None).indices).any()
    with pytest.raises(mn.InputError, match="count: expected a whole number"):
        problem.sample(2.5)
