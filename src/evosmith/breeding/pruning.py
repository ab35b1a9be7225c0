"""The last pass: every operator must earn its place."""

import contextlib

import numpy as np

from evosmith.breeding.edits import put, shorter
from evosmith.breeding.race import Race
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.errors import InputError
from evosmith.study import Job, Ledger

_LARGEST_LOSS = 0.01  # In quality, however noisy the runs
_FEWEST_PAIRS = 3


def pruned(expression: Expression, task: Task, race: Race, ledger: Ledger, until: int) -> Job[Expression]:
    """Let the best shorter expression challenge it, again and again.

    They meet on fresh runs, since the winner's own score has luck in it. The shorter one wins unless it is worse by
    more than a standard error.
    """
    beaten: set[Expression] = set()
    while (pairs := (until - ledger.planned) // 10) >= _FEWEST_PAIRS:
        field = []
        for place, stand_in in shorter(task.pool, expression):
            with contextlib.suppress(InputError):
                field.append(task.pool.canonical(put(task.pool, expression, place, stand_in)))
        field = [one for one in field if one.length < expression.length and one not in beaten]
        if not field:
            break
        rival = yield from race.halve("pruning", field, max(pairs, min(len(field), 4 * pairs)))
        instances = np.resize(ledger.rng(3).permutation(task.training), pairs).tolist()
        quality = yield from race.make("pruning", [(one, i) for one in (expression, rival) for i in instances])
        losses = quality[:pairs] - quality[pairs:]
        if losses.mean() <= min(losses.std(ddof=1) / np.sqrt(pairs), _LARGEST_LOSS):
            expression = rival
        else:
            beaten.add(rival)
    return expression
