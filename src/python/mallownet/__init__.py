"""Exact inference and Bayesian networks for Mallows models with partial evidence.

Items go by their names, and ranks count from 1. Logarithms are natural.

>>> import mallownet as mn
>>> problem = mn.Problem(reference=["tuna", "eel", "egg"], phi=0.5, evidence="egg > eel")
>>> problem.mode().ranking
['tuna', 'egg', 'eel']
"""

from ._answers import Draws, Estimate, Gradient, Marginals, Mode
from ._core import InputError, LimitError, Note
from ._data import Dataset, ReadingOptions, read_dataset
from ._fit import Fit, fit
from ._limits import limits
from ._network import Check, Network, NetworkOptions, Solution, check, decode, read_network, write_suite
from ._problem import Model, ModelKeys, Problem, ProblemKeys, generate, read_model, read_problem
from ._voters import Prediction, Score

__all__ = [
    "Check",
    "Dataset",
    "Draws",
    "Estimate",
    "Fit",
    "Gradient",
    "InputError",
    "LimitError",
    "Marginals",
    "Mode",
    "Model",
    "ModelKeys",
    "Network",
    "NetworkOptions",
    "Note",
    "Prediction",
    "Problem",
    "ProblemKeys",
    "ReadingOptions",
    "Score",
    "Solution",
    "check",
    "decode",
    "fit",
    "generate",
    "limits",
    "read_dataset",
    "read_model",
    "read_network",
    "read_problem",
    "write_suite",
]

# So that tracebacks and pickles name the public module.
for _name in __all__:
    globals()[_name].__module__ = __name__
