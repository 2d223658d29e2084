import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mallownet as mn

pytestmark = pytest.mark.filterwarnings("ignore::mallownet.Note")

# Each says that ann has a > b > c, and bob has c > a.
FRAMES = {
    "pairs": {"voter": ["ann", "ann", "bob"], "winner": ["a", "b", "c"], "loser": ["b", "c", "a"]},
    "ranks": {"voter": ["ann", "bob"], "a": [1, 2], "b": [2, None], "c": [3, 1]},
    "ratings": {"voter": ["ann", "bob"], "a": [4.5, 1], "b": [3, None], "c": [0.5, 2]},
    "orders": {"voter": ["ann", "bob"], "first": ["a", "c"], "second": ["b", "a"], "third": ["c", None]},
    "long": {"voter": ["ann"] * 3 + ["bob"] * 2, "item": list("abcca"), "rank": [1, 2, 3, 1, 2]},
    "lists": {"voter": ["ann", "bob"], "order": ["a;b;c", "c;a"]},
}
MODEL = mn.Model(reference="a,b,c", phi=0.5)


@pytest.mark.parametrize("layout", FRAMES)
def test_a_frame_reads_as_its_file_does(layout: str, tmp_path: Path) -> None:
    frame = pd.DataFrame(FRAMES[layout])
    frame.to_csv(tmp_path / "x.csv", index=False)
    for data in frame, frame.set_index("voter"), frame.astype("category"), tmp_path / "x.csv":
        rows = MODEL.score(data, layout=layout, unlisted="unknown").rows
        assert np.exp(rows["log_probability"]).to_dict() == pytest.approx({"ann": 8 / 21, "bob": 5 / 21})


def test_numbers_beside_a_gap_stay_whole_and_plain_labels_are_no_header() -> None:
    data = mn.read_dataset(pd.DataFrame([[3, 1, 2], [2, 3, None]]), layout="orders", unlisted="unknown")
    assert list(data.to_frame()["evidence"]) == ["3 > 1 > 2", "2 > 3"]


def test_a_frame_in_doubt_is_refused_with_the_keywords_that_could_read_it() -> None:
    with pytest.raises(mn.InputError, match="unlisted='last'"):
        mn.fit(pd.DataFrame(FRAMES["ranks"]), layout="ranks")
    with pytest.raises(mn.InputError, match="layout='ranks' reads a column as an item"):
        mn.fit(pd.DataFrame({"x": [1, 2, 1], "y": [2, 1, 3], "z": [3, 3, 2]}))
    with pytest.raises(mn.InputError, match="cycle"):
        mn.fit(pd.DataFrame({"voter": ["v"] * 2, "winner": ["a", "b"], "loser": ["b", "a"]}))
    with pytest.raises(TypeError, match="DataFrame"):
        mn.fit([["a", "b"]])


def test_a_fit_of_two_items_has_its_closed_form() -> None:
    frame = pd.DataFrame({"winner": ["x", "y"], "loser": ["y", "x"], "count": [10, 30]})
    fit = mn.fit(frame, roles={"voter": None})
    assert fit.consensus == ["y", "x"] and fit.optimal and fit.observations == 40
    assert fit.parameters.loc["theta", "value"] == pytest.approx(math.log(3))
    assert fit.parameters.loc["theta", "standard_error"] == pytest.approx(
        math.sqrt(1 / 10 + 1 / 30), rel=1e-3
    )
    assert fit.ranks["expected_rank"].to_dict() == pytest.approx({"y": 1.25, "x": 1.75})
    assert fit.log_likelihood == pytest.approx(10 * math.log(0.25) + 30 * math.log(0.75))
    assert float(fit.model.score(frame, roles={"voter": None})) == pytest.approx(fit.log_likelihood)


def test_draws_give_their_tree_back() -> None:
    draws = mn.Model(tree="((a,b)0.4,(c,d)2.5)1.2").sample(3000)
    fit = mn.fit(draws, "all", bootstrap=40)
    assert list(fit.comparison["family"]) == ["mallows", "gmm", "tree"]
    assert fit.model.family == "tree" and fit.model.thetas == pytest.approx([0.4, 1.2, 2.5], abs=0.2)
    assert fit.ranks.loc["d", ["low", "high"]].tolist() == [4, 4]
    assert mn.fit(draws, tree="((a,b),(c,d))").log_likelihood == pytest.approx(fit.log_likelihood)
    assert mn.fit(draws, reference="b,a,c,d", holdout=0.2).model.items == ["b", "a", "c", "d"]


def test_a_range_of_clusters_finds_the_two_that_there_are() -> None:
    clusters = [
        {"weight": 0.7, "reference": "a,b,c,d,e", "theta": 1.5},
        {"weight": 0.3, "reference": "e,c,a,d,b", "theta": 1.5},
    ]
    draws = mn.Model(cluster=clusters).sample(1000)
    fit = mn.fit(draws, clusters=range(1, 4))
    assert list(fit.comparison["clusters"]) == [1, 2, 3]
    assert fit.cluster_consensus == [list("abcde"), list("ecadb")]
    assert fit.parameters.loc["cluster 1: weight", "value"] == pytest.approx(0.7, abs=0.05)
    shares = fit.model.score(draws).memberships()
    assert list(shares.iloc[0]) == pytest.approx(fit.model.given(" > ".join(draws[0])).memberships())
    assert "<svg" in fit._repr_svg_()


def test_noise_is_fitted_and_never_meets_data_that_were_read_as_certain() -> None:
    random = np.random.default_rng(1)
    rows = []
    for voter, ranking in enumerate(mn.Model(reference="a,b,c,d", theta=1).sample(300)):
        for _ in range(8):
            pair = [ranking[rank] for rank in sorted(random.choice(4, 2, replace=False))]
            rows.append([f"v{voter}", *(pair[::-1] if random.random() < 0.1 else pair)])
    frame = pd.DataFrame(rows, columns=["voter", "winner", "loser"])
    with pytest.raises(mn.InputError, match="noise='fit'"):
        mn.fit(frame)
    fit = mn.fit(frame, noise="fit")
    assert fit.model.noise == fit.parameters.loc["noise", "value"] == pytest.approx(0.1, abs=0.03)
    for data in frame, mn.read_dataset(frame, reports=True):
        assert fit.model.score(data).log_likelihood == pytest.approx(fit.log_likelihood)
    with pytest.raises(mn.InputError, match="reports=True"):
        fit.model.score(mn.read_dataset(frame.head(1)))


def test_caveats_are_warnings() -> None:
    with pytest.warns(mn.Note) as caught:
        fit = mn.fit(pd.DataFrame({"voter": ["v"], "winner": ["a"], "loser": ["b"]}))
    assert [str(warning.message) for warning in caught] == fit.notes


def test_predictions_and_checks_are_by_voter() -> None:
    frame = pd.DataFrame(FRAMES["pairs"])
    found = MODEL.predict(frame, top=1, events="a > b", next=True)
    assert found.expected_rank.loc["ann"].tolist() == pytest.approx([1, 2, 3])
    assert found.top.loc["bob"].tolist() == pytest.approx([0, 0.4, 0.6])
    assert found.events.loc["bob", "a > b"] == pytest.approx(0.4)
    assert found.next.loc["ann"].isna().all() and "b" in found.next.loc["bob"].tolist()
    assert MODEL.voter(frame, "bob").evidence == "c > a"
    with pytest.raises(mn.InputError, match="pick one"):
        MODEL.voter(frame)

    score = MODEL.score(mn.read_dataset(frame))
    assert score.pairs().set_index(["first", "second"]).loc[("a", "b"), "expected"] == pytest.approx(2 / 3)
    assert score.usual().loc["ann", "tail"] == 1


def test_a_fixed_structure_meets_data_that_were_read_before_by_name() -> None:
    frame = pd.DataFrame({"winner": list("abac"), "loser": list("bcca")})
    data = mn.read_dataset(frame)
    for source in frame, data:
        assert mn.fit(source, reference=["c", "b", "a"]).model.items == ["c", "b", "a"]
        assert mn.fit(source, tree="((c,a),b)").model.items == ["c", "a", "b"]
        assert mn.fit(source, structure=mn.Model(reference="b,c,a", phi=1)).model.items == ["b", "c", "a"]
    with pytest.raises(mn.InputError, match="does not match"):
        mn.fit(data, reference="c,b,x")


def test_results_pickle() -> None:
    frame = pd.DataFrame(FRAMES["pairs"])
    for reports in False, True:
        data = mn.read_dataset(frame, reports=reports)
        copy = pickle.loads(pickle.dumps(data))
        assert copy.to_frame().equals(data.to_frame()) and copy.reading == data.reading
    score = MODEL.score(frame)
    copy = pickle.loads(pickle.dumps(score))
    assert copy.rows.equals(score.rows) and copy.usual().equals(score.usual()) and float(copy) == float(score)
    marginals = MODEL.given("c > a").marginals()
    copy = pickle.loads(pickle.dumps(marginals))
    assert copy.rank.equals(marginals.rank) and copy._repr_svg_() == marginals._repr_svg_() is not None

    draws = MODEL.sample(200)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs, ours = pool.submit(mn.fit, draws).result(), mn.fit(draws)
    assert theirs.model == ours.model and theirs.parameters.equals(ours.parameters)
    assert theirs._repr_svg_() == ours._repr_svg_() is not None


def test_a_shopper_in_a_large_catalogue_is_predicted_approximately() -> None:
    shopper = mn.Problem(items=2000, theta=0.003, evidence="1500 > 300, 900 > 1200, 1700 > 600, 100 > 1900")
    ranks = shopper.predict(approximate=True, effort=0.1).expected_rank.iloc[0]
    prior = shopper.model.given("").predict().expected_rank.iloc[0]
    assert ranks.sum() == pytest.approx(2000 * 2001 / 2, rel=1e-3)
    assert ranks["1500"] < ranks["300"]
    assert prior["1500"] > prior["300"]
