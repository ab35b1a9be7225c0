"""The result of `minimize`, for a terminal."""

import math
from typing import Any

import numpy as np
from rich.console import Console
from scipy.optimize import OptimizeResult

from evosmith.problems import Problem


def print_minimum(problem: Problem, result: OptimizeResult, console: Console) -> None:
    optimum = "" if problem.optimum is None else f"; the optimum is {problem.optimum:.10g}"
    headline = f"{problem.name}: {result.fun:.10g} after {result.nfev:,} evaluations{optimum}."
    console.print(headline if result.success else f"{headline} {result.message}", style="bold", soft_wrap=True)
    console.print("x =", np.array2string(result.x, precision=6, max_line_width=10**9), soft_wrap=True)


def minimum_as_json(result: OptimizeResult) -> dict[str, Any]:
    return {**result, "x": result.x.tolist(), "fun": result.fun if math.isfinite(result.fun) else None}
