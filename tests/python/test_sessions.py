"""What it is like to use from a terminal, a thread and a notebook."""

import doctest
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import nbclient
import nbformat
import pytest

import mallownet as mn

SLOW = mn.generate("pairs", 60, 30)


def long_call() -> None:
    SLOW.estimate(effort=600)


def test_ctrl_c_stops_a_call_and_other_threads_run_meanwhile() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts without it.
    # The timer's thread needs the GIL to send the signal.
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    shares: list[float] = []

    def give_up(share: float) -> None:
        shares.append(share)
        assert len(shares) < 100 or share == 1, "the signal was not heeded"

    with mn.limits(progress=give_up), pytest.raises(KeyboardInterrupt):
        long_call()
    assert mn.Problem(items=2, phi=1, evidence="1 > 2").probability() == pytest.approx(0.5)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_progress_is_told_and_may_cancel() -> None:
    shares: list[float] = []

    def cancel(share: float) -> None:
        shares.append(share)
        if share < 1:
            raise TimeoutError

    with mn.limits(progress=cancel), pytest.raises(TimeoutError):
        long_call()
    assert 0 <= shares[0] < 1 and shares[-1] == 1


def test_limits_nest_and_end_with_their_block() -> None:
    problem = mn.generate("survey", 18, 12)
    with mn.limits(memory=100), mn.limits(threads=1), pytest.raises(mn.LimitError, match="memory="):
        problem.marginals()
    with mn.limits(threads=1):
        alone = problem.log_probability()
    assert problem.log_probability() == alone


def test_heavy_packages_are_imported_only_when_used() -> None:
    script = (
        "import sys, mallownet\n"
        "problem = mallownet.Problem(items=3, phi=0.5, evidence='3 > 1')\n"
        "problem.log_probability(), problem.mode(), problem.network().solve()\n"
        "assert not {'numpy', 'pandas', 'pyagrum', 'pgmpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_things_draw_themselves() -> None:
    problem = mn.Problem(tree="((a&b,c)0.5,d)1.2", evidence="d > a&b")
    for thing in (
        problem,
        problem.model,
        problem.marginals(),
        problem.network(),
        mn.fit(problem.model.sample(500)),
    ):
        drawing = ElementTree.fromstring(thing._repr_svg_())
        tooltips = [value for element in drawing.iter() for value in element.attrib.values()]
        assert "a&b" in "".join([*drawing.itertext(), *tooltips])
    assert mn.Problem(items=2000, phi=0.5).marginals(kind="pairwise")._repr_svg_() is None


def test_the_docstrings_are_there_and_true() -> None:
    for name in mn.__all__:
        thing = getattr(mn, name)
        assert thing.__doc__, name
        for test in doctest.DocTestFinder(recurse=False).find(thing, name, module=False, globs=vars(mn)):
            assert doctest.DocTestRunner().run(test).failed == 0
    assert doctest.testmod(mn).failed == 0


@pytest.mark.parametrize("manual", ["docs", "released/docs"])
def test_the_manual_runs(manual: str, samples: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("samples").symlink_to(samples)
    pages = [page.read_text() for page in sorted((samples.parent / manual).glob("*.md"))]
    scripts = ["\n".join(block.split("```")[0] for block in page.split("```python\n")[1:]) for page in pages]
    assert any(scripts)
    for script in scripts:
        exec(script, {})


def test_the_notebook_runs(samples: Path) -> None:
    notebook = nbformat.read(samples / "comparisons.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": samples}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/svg+xml" in output.get("data", {}) for output in outputs) >= 4
