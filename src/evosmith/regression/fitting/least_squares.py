"""Fitting a program's numbers, by Levenberg and Marquardt's method. Absolute errors are reweighted squares."""

import math

from evosmith.engine.arithmetic import add_scaled, copy, dot
from evosmith.engine.compiler import compiled, entry
from evosmith.engine.records import Floats, IntMatrix, Ints, Matrix, Record, at_address
from evosmith.regression.fitting.machine import Machine, backward, forward

_SINGULAR = 1e-13  # A pivot below this, of a matrix with a unit diagonal, marks a number that others make redundant.
_ATTEMPTS = 7
_LEAST_SLACK = 0.02  # A row that a fit can match at will counts 50 times its error.


class Fitting(Record):
    """The loss is the sum of (scale * error) squared; or, if `absolute`, of its size."""

    machine: Machine
    target: Floats
    scale: Floats
    absolute: bool
    seed: Floats  # `scale`, reweighted
    errors: Floats  # Scaled
    normal: Matrix  # The normal equations, divided on both sides by `norms`
    norms: Floats
    gradient: Floats
    lower: Matrix  # Their Cholesky factor
    step: Floats
    trial: Floats


fitting_at = at_address(Fitting)


@compiled
def loss_of(self: Fitting, code: IntMatrix, numbers: Floats) -> float:
    result, errors, target, scale = forward(self.machine, code, numbers, 0), self.errors, self.target, self.scale
    for i in range(len(errors)):
        errors[i] = scale[i] * (target[i] - result[i])
    return _sum_of_errors(self)


@compiled
def _sum_of_errors(self: Fitting) -> float:
    errors = self.errors
    if not self.absolute:
        loss = dot(errors, errors)
    else:
        loss = 0.0
        for i in range(len(errors)):
            loss += abs(errors[i])
    return loss if loss < math.inf else math.inf


@compiled
def _linearize(self: Fitting, code: IntMatrix, numbers: Floats, free: Ints, floor: float) -> None:
    """Set up the normal equations. An absolute error below `floor` weighs as if it were `floor`."""
    seed, errors, scale, jacobian = self.seed, self.errors, self.scale, self.machine.jacobian
    for i in range(len(seed)):
        reweighting = 1 / math.sqrt(max(abs(errors[i]), floor)) if self.absolute else 1.0
        seed[i] = scale[i] * reweighting
    backward(self.machine, code, numbers, seed)
    weighted = self.machine.scratch[0]
    for i in range(len(seed)):
        weighted[i] = errors[i] * seed[i] / scale[i]
    for j in range(len(free)):
        row = jacobian[free[j]]
        norm = math.sqrt(dot(row, row))
        self.norms[j] = norm if 0 < norm < math.inf else math.inf
        self.gradient[j] = dot(row, weighted) / self.norms[j]
        for k in range(j + 1):
            self.normal[j, k] = dot(row, jacobian[free[k]]) / self.norms[j] / self.norms[k]


@compiled
def _decompose(self: Fitting, count: int, damping: float) -> None:
    """An infinite pivot takes a redundant number out of every solution."""
    lower = self.lower
    for j in range(count):
        for k in range(j):
            lower[j, k] = (self.normal[j, k] - dot(lower[j, :k], lower[k, :k])) / lower[k, k]
        pivot = self.normal[j, j] + damping - dot(lower[j, :j], lower[j, :j])
        lower[j, j] = math.sqrt(pivot) if pivot > _SINGULAR else math.inf


@compiled
def _solve(self: Fitting, count: int) -> None:
    lower, step = self.lower, self.step
    for j in range(count):
        step[j] = (self.gradient[j] - dot(lower[j, :j], step[:j])) / lower[j, j]
    for j in range(count - 1, -1, -1):
        step[j] /= lower[j, j]
        add_scaled(-step[j], lower[j, :j], step[:j])


@compiled
def descend(self: Fitting, code: IntMatrix, numbers: Floats, free: Ints, steps: int, tolerance: float) -> float:
    """Improve the `free` numbers, until a step gains less than `tolerance` of the loss. Returns the loss."""
    loss, damping, trial = loss_of(self, code, numbers), 0.0, self.trial[: len(numbers)]
    for _ in range(steps if len(free) and loss < math.inf else 0):
        _linearize(self, code, numbers, free, math.sqrt(tolerance) * loss / len(self.errors) + 1e-300)
        before = loss
        for _attempt in range(_ATTEMPTS):
            _decompose(self, len(free), damping)
            _solve(self, len(free))
            copy(numbers, trial)
            for j in range(len(free)):
                trial[free[j]] += self.step[j] / self.norms[j]
            loss = loss_of(self, code, trial)
            if loss < before or abs(loss - before) <= tolerance * before:
                break
            damping = max(8 * damping, 1e-5) if damping < 1e-2 else 20 * damping
        if not loss < before:
            return loss_of(self, code, numbers)
        copy(trial, numbers)
        damping /= 6
        if before - loss <= tolerance * before:
            break
    return loss


@compiled
def _left_out_loss(self: Fitting, code: IntMatrix, numbers: Floats, free: Ints) -> float:
    """The loss if each row in turn were left out of the fit, to first order: error / (1 - leverage) (Allen's PRESS)."""
    _linearize(self, code, numbers, free, 1e300 if self.absolute else 0.0)
    _decompose(self, len(free), 0.0)
    jacobian, lower, errors, slack = self.machine.jacobian, self.lower, self.errors, self.machine.scratch[0]
    for i in range(len(slack)):
        slack[i] = 1.0
    for j in range(len(free)):  # Gram and Schmidt, in place
        row = jacobian[free[j]]
        for k in range(j):
            add_scaled(-lower[j, k] * self.norms[j], jacobian[free[k]], row)
        unit = 1 / (lower[j, j] * self.norms[j])
        for i in range(len(row)):
            row[i] *= unit
            slack[i] -= row[i] * row[i]
    for i in range(len(errors)):
        errors[i] /= max(slack[i], _LEAST_SLACK)
    return _sum_of_errors(self)


@entry
def fit(
    address: int, code: IntMatrix, numbers: Floats, linear: Ints, free: Ints, steps: int, tolerance: float
) -> float:
    """Solve for the `linear` numbers, then improve all the `free` ones. Returns the loss."""
    self = fitting_at(address)
    if steps and len(linear) < len(free):
        descend(self, code, numbers, linear, min(steps, 1), tolerance)
    return descend(self, code, numbers, free, steps, tolerance)


@entry
def left_out_loss(address: int, code: IntMatrix, numbers: Floats, free: Ints) -> float:
    """Call it straight after `fit`."""
    return _left_out_loss(fitting_at(address), code, numbers, free)


@entry
def linearize(address: int, code: IntMatrix, numbers: Floats, free: Ints) -> None:
    self = fitting_at(address)
    _linearize(self, code, numbers, free, 0.3 * loss_of(self, code, numbers) / len(self.errors) + 1e-300)
