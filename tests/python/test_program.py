"""The program and the package take the same options, refuse the same values, and give the same notes."""

import json
import re
import shlex
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import pytest

import mallownet as mn
from mallownet import _common, _fit, _network, _problem

# These say what to print or where, which in Python is a matter of what you call.
OUTPUT = {"output", "format", "json", "help", "lines", "rows", "usual", "pairs", "model", "memory", "threads"}
PROBLEM = {*get_type_hints(mn.ProblemKeys), *get_type_hints(mn.ReadingOptions)} - {"cluster", "reports"}
KEYWORDS = {
    "prob": {*PROBLEM, *get_type_hints(_common.Sampling), "given"},
    "marginals": {*PROBLEM, *get_type_hints(_common.Sampling), "item", "kind"},
    "sample": {*PROBLEM, *get_type_hints(_common.Sampling), "count"},
    "mode": PROBLEM,
    "score": {*PROBLEM, *get_type_hints(_problem.ScoreOptions), "draws"},
    "predict": {*PROBLEM, *get_type_hints(_problem.DataPredictOptions)},
    "fit": {*get_type_hints(_fit.FitOptions), "family", "structure"},
    "export": {*PROBLEM, *get_type_hints(_network.ExportOptions)},
    "check": {*PROBLEM, *get_type_hints(_network.CheckOptions), "engine"},
    "generate": {*get_type_hints(_network.SuiteOptions)},
    "decode": {"log", "task"},
}
SINGULAR = {"roles": "role", "events": "event"}
PAIRS = mn.Problem(items=4, phi=0.5, evidence="3 > 1")


def program(words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["mallownet", *shlex.split(words)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("command", KEYWORDS)
def test_each_flag_has_a_keyword(command: str) -> None:
    flags = re.findall(r"^  (?:-\w, )?--([\w-]+)", program(f"{command} --help").stdout, re.MULTILINE)
    keywords = {SINGULAR.get(keyword, keyword) for keyword in KEYWORDS[command]} - {"reports"}
    assert {flag.replace("-", "_") for flag in flags} - OUTPUT == keywords


@pytest.mark.parametrize(
    ("words", "call", "cause"),
    [
        ("fit votes.soc --time-limit 0", lambda: mn.fit("votes.soc", time_limit=0), None),
        ("fit votes.soc --bootstrap 5", lambda: mn.fit("votes.soc", bootstrap=5), "39 resamples"),
        ("fit votes.soc --holdout 1", lambda: mn.fit("votes.soc", holdout=1), "below 1"),
        ("fit votes.soc --clusters 3-2", lambda: mn.fit("votes.soc", clusters=range(3, 3)), "no lower than"),
        ("fit votes.soc --voter a --row 1", lambda: mn.fit("votes.soc", voter="a", row=1), "not both"),
        ("prob p.toml --approximate --effort 0", lambda: PAIRS.estimate(effort=0), None),
        ("prob p.toml --given 1>3", lambda: PAIRS.probability("1>3"), "contradicts"),
        ("predict p.toml --top 0", lambda: PAIRS.predict(top=0), "1 or more"),
        ("export p.toml --pair 1,1 -o y.uai", lambda: PAIRS.export("y.uai", pair=[(1, 1)]), "different"),
        ("decode x.uai.json x.PR --log e", lambda: mn.decode("x.uai.json", "x.PR", log="e"), "upper bound"),
        (
            "generate pairs --items 6 --size 2 --dry-run",
            lambda: mn.write_suite("", "pairs", items=6, size=2, dry_run=True),
            None,
        ),
    ],
)
def test_both_accept_refuse_and_warn_alike(
    words: str, call: Callable[[], Any], cause: str | None, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    PAIRS.save("p.toml")
    PAIRS.export("x.uai")
    Path("x.PR").write_text("PR\n9\n")
    program("sample p.toml -n 200 -o votes.soc")
    done = program(f"{words} --json")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            call()
            status, said = 0, [str(warning.message) for warning in caught]
            assert json.loads(done.stdout) and all(note in done.stderr for note in said)
        except mn.InputError as error:
            status, said = 2, [str(error)]
    assert done.returncode == status
    assert cause is None or (cause in done.stderr and cause in " ".join(said))
