"""Prints the seconds that one Python call takes. commands_benchmark runs it: FOLDER NAME DRAWS."""

import os
import sys
import timeit
import warnings

import mallownet as mn

folder, name, draws = sys.argv[1], sys.argv[2], int(sys.argv[3])
os.chdir(folder)
warnings.simplefilter("ignore")
sweep, network, reports, mixture, beyond = (
    mn.read_problem(f"{problem}.toml") for problem in ("sweep", "network", "reports", "mixture", "beyond")
)
model, prior = mn.read_model("model.toml"), mn.read_problem("prior.toml")
calls = {
    "prob": sweep.log_probability,
    "prob_noisy": reports.log_probability,
    "prob_mixture": mixture.log_probability,
    "gradient": sweep.gradient,
    "estimate": lambda: beyond.estimate(effort=0.4),
    "estimate_marginals": lambda: beyond.marginals(approximate=True, effort=0.4),
    "marginals": sweep.marginals,
    "mode": sweep.mode,
    "sample": lambda: sweep.sample(draws),
    "sample_prior": lambda: prior.sample(draws),
    "export": lambda: network.export("out.uai"),
    "check": network.check,
    "solve": lambda: mn.read_network("given.uai").solve(),
    "score": lambda: model.score("data.soc"),
    "fit_mallows": lambda: mn.fit("data.soc"),
    "fit_tree": lambda: mn.fit("data.soc", "tree"),
    "fit_clusters": lambda: mn.fit("data.soc", clusters=3),
    "predict": lambda: model.predict("survey.csv", top=3, next=True),
    "score_usual": lambda: model.score("survey.csv").usual(10),
    "fit_search": lambda: mn.fit("survey.csv"),
    "fit_bootstrap": lambda: mn.fit("survey.csv", bootstrap=40),
    "fit_noise": lambda: mn.fit("noisy.csv", noise="fit"),
}
timer = timeit.Timer(calls[name])
timer.timeit(1)  # The first call imports pandas, if it needs that.
turns, _ = timer.autorange()
print(timer.timeit(turns) / turns)
