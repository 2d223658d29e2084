"""Prints the seconds that one Python call takes. commands_benchmark runs it: FOLDER NAME DRAWS."""

import os
import sys
import timeit
import warnings

import mallownet as mn

folder, name, draws = sys.argv[1], sys.argv[2], int(sys.argv[3])
os.chdir(folder)
warnings.simplefilter("ignore")
sweep, network, reports, mixture, beyond, few, far_apart, catalogue = (
    mn.read_problem(f"{problem}.toml")
    for problem in ("sweep", "network", "reports", "mixture", "beyond", "open", "far_apart", "catalogue")
)
model, menu, prior = mn.read_model("model.toml"), mn.read_model("menu.toml"), mn.read_problem("prior.toml")
calls = {
    "prob": sweep.log_probability,
    "prob_noisy": reports.log_probability,
    "prob_mixture": mixture.log_probability,
    "prob_far_apart": far_apart.log_probability,
    "estimate_catalogue": lambda: catalogue.estimate(effort=0.4),
    "predict_catalogue": lambda: catalogue.predict(approximate=True, effort=0.4),
    "gradient": sweep.gradient,
    "estimate": lambda: beyond.estimate(effort=0.4),
    "estimate_marginals": lambda: beyond.marginals(approximate=True, effort=0.4),
    "marginals": sweep.marginals,
    "mode": sweep.mode,
    "sample": lambda: sweep.sample(draws),
    "sample_prior": lambda: prior.sample(draws),
    "export": lambda: network.export("out.uai"),
    "export_open": lambda: few.export("out.bifxml", open=True),
    "convert": lambda: mn.read_network("given.bifxml").export("out.net"),
    "width": network.width,
    "check_suite": lambda: mn.check("given"),
    "solve_mmap": lambda: mn.read_network("given.uai").solve("MMAP"),
    "decode": lambda: mn.decode("given.uai.json", "given.MAR"),
    "check": network.check,
    "solve": lambda: mn.read_network("given.uai").solve(),
    "score": lambda: model.score("data.soc"),
    "fit_mallows": lambda: mn.fit("data.soc"),
    "fit_tree": lambda: mn.fit("data.soc", "tree"),
    "fit_clusters": lambda: mn.fit("data.soc", clusters=3),
    "predict": lambda: model.predict("survey.csv", top=3, next=True),
    "score_usual": lambda: model.score("survey.csv").usual(10),
    "score_subsets": lambda: menu.score("subsets.csv", layout="orders", unlisted="unknown"),
    "fit_league": lambda: mn.fit("league.csv", layout="matches"),
    "fit_search": lambda: mn.fit("survey.csv"),
    "fit_bootstrap": lambda: mn.fit("survey.csv", bootstrap=40),
    "fit_noise": lambda: mn.fit("noisy.csv", noise="fit"),
}
timer = timeit.Timer(calls[name])
timer.timeit(1)  # The first call imports pandas, if it needs that.
turns, _ = timer.autorange()
print(timer.timeit(turns) / turns)
