"""Prints the seconds that one Python call takes. commands_benchmark runs it: FOLDER NAME DRAWS."""

import os
import sys
import timeit
import warnings

import mallownet as mn

folder, name, draws = sys.argv[1], sys.argv[2], int(sys.argv[3])
os.chdir(folder)
warnings.simplefilter("ignore")
sweep, network, model = (
    mn.read_problem("sweep.toml"),
    mn.read_problem("network.toml"),
    mn.read_model("model.toml"),
)
calls = {
    "prob": sweep.log_probability,
    "estimate": lambda: sweep.estimate(effort=0.4),
    "marginals": sweep.marginals,
    "mode": sweep.mode,
    "sample": lambda: sweep.sample(draws),
    "export": lambda: network.export("out.uai"),
    "check": network.check,
    "solve": lambda: mn.read_network("given.uai").solve(),
    "score": lambda: model.score("data.soc"),
    "fit_mallows": lambda: mn.fit("data.soc"),
    "fit_tree": lambda: mn.fit("data.soc", "tree"),
}
timer = timeit.Timer(calls[name])
turns, _ = timer.autorange()
print(timer.timeit(2 * turns) / (2 * turns))
