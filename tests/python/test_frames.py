"""Data frames and draws are read as they are, and results line up with a frame's index."""

import itertools
import math
import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest

import mallownet as mn

pytestmark = pytest.mark.filterwarnings("ignore::mallownet.Note")

ITEMS = [
    [0, 1, 2],
    [3, 1, 2],
    [10, 2024, 7],
    ["NA", "None", "nan"],
    ["Total", "SD", "T2"],
    ["rank 1", "V2", "A"],
]
VOTERS = [[0, 1, 2, 3], [3, 2, 1, 9], ["NA", "Mean", "Total", "SD"], ["id", "voter", "T1", "A"]]
MODEL = mn.Model(reference="a,b,c", phi=0.5)


def said(data: Any, **options: Any) -> list[str]:
    return list(mn.read_dataset(data, unlisted="unknown", **options).to_frame()["evidence"])


@pytest.mark.parametrize("items, voters", list(itertools.product(ITEMS, VOTERS)))
def test_random_votes_read_back_in_every_shape(items: list[Any], voters: list[Any]) -> None:
    random = np.random.default_rng([ITEMS.index(items), VOTERS.index(voters)])
    votes = [list(random.permutation(items)) for _ in voters]
    rows = [
        (voter, item, rank)
        for voter, vote in zip(voters, votes, strict=True)
        for rank, item in enumerate(vote, 1)
    ]
    long = pd.DataFrame(rows, columns=["user", "item", "rank"])
    ranks = long.pivot(index="user", columns="item", values="rank").loc[voters]
    shapes = [
        ("long", long),
        ("long", long.set_index(["user", "item"])),
        ("ranks", ranks),
        ("ranks", long.pivot(index="user", columns="item").loc[voters]),
        ("ratings", 9 - ranks.rename_axis(index=None, columns=None)),
        ("orders", pd.DataFrame(votes, voters, ["1st", "2nd", "3rd"])),
        *(
            ("lists", pd.DataFrame({"order": [kind(vote) for vote in votes]}, voters))
            for kind in (list, tuple, np.array)
        ),
    ]
    for layout, frame in shapes:
        assert said(frame, layout=layout) == [" > ".join(map(str, vote)) for vote in votes], frame


def test_lists_hold_gaps_ties_and_any_name() -> None:
    frame = pd.DataFrame({"order": [["a;b", None, "c|d"], ["e", ("c|d", "a;b")], [], None]})
    assert said(frame, layout="lists") == ['"a;b" > c|d', "e > *", "", ""]
    frame = pd.DataFrame({"1st": ["a", ("b", "c")], "2nd": [{"b", "c"}, "a"]})
    assert said(frame) == ["a > *", "* > a"]
    with pytest.raises(TypeError, match="expected a name"):
        said(pd.DataFrame({"order": [{"a": 2, "b": 1}]}), layout="lists")


def test_the_index_holds_no_items_and_labels_pick_columns() -> None:
    frame = pd.DataFrame([[1, 5, 3], [2, 1, 4]], pd.Index([7, 8], name="taster"), [0, 1, 2])
    assert said(frame, layout="ratings", columns=[1, 2]) == ["1 > 2", "2 > 1"]
    with pytest.raises(mn.InputError, match="index"):
        said(frame, layout="ratings", columns="1-3")


def test_results_line_up_with_the_index() -> None:
    index = pd.to_datetime(["2030-01-03", "2030-01-01", "2030-01-02"])
    frame = pd.DataFrame({"a": [1, None, 2], "b": [2, None, None], "c": [3, None, 1]}, index)
    for data, options in [
        (frame, {"layout": "ranks", "unlisted": "unknown"}),
        (mn.read_dataset(frame, layout="ranks", unlisted="unknown"), {}),
    ]:
        score = pickle.loads(pickle.dumps(MODEL.score(data, **options)))
        assert list(np.exp(frame.assign(p=score.rows["log_probability"])["p"])) == pytest.approx(
            [8 / 21, 1, 5 / 21]
        )
        assert MODEL.predict(data, **options).expected_rank.index.equals(index)

    games = pd.DataFrame({"home": list("abb"), "away": list("baa"), "winner": ["H", "D", "H"]}, [10, 20, 30])
    chances = np.exp(MODEL.score(games, layout="matches").rows["log_probability"])
    assert chances.to_dict() == pytest.approx({10: 2 / 3, 30: 1 / 3})


def test_several_columns_name_a_voter() -> None:
    frame = pd.DataFrame({"year": [1, 2], "jury": ["x", "x"], "winner": ["a", "b"], "loser": ["b", "a"]})
    assert said(frame, roles={"voter": ["year", "jury"]}) == ["a > b", "b > a"]


def test_an_old_model_takes_data_on_some_of_its_items() -> None:
    games = pd.DataFrame({"winner": ["b"], "loser": ["c"]})
    for data in games, mn.read_dataset(games):
        assert float(MODEL.score(data)) == pytest.approx(math.log(2 / 3))
    ballots = pd.DataFrame({"1st": ["a"], "2nd": ["b"]})
    assert float(MODEL.score(ballots, unlisted="last")) == pytest.approx(math.log(8 / 21))
    with pytest.raises(mn.InputError, match="do not say where"):
        MODEL.score(mn.read_dataset(ballots, unlisted="last"))
    with pytest.raises(mn.InputError, match='unknown item "x"'):
        MODEL.score(games.replace("c", "x"))


def test_draws_keep_any_names() -> None:
    draws = mn.Model(reference=["count", "id", "NA", "2.0"], phi=0.8).sample(20)
    assert said(draws) == [" > ".join(draw) for draw in draws]
