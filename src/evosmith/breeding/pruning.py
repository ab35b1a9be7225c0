"""The last pass: every operator must earn its place."""

import contextlib

import numpy as np

from evosmith.breeding.edits import put, shorter
from evosmith.breeding.race import Race
from evosmith.breeding.task import Task
from evosmith.engine.expression import Expression
from evosmith.errors import InputError
from evosmith.study import Job, Ledger

_LIKELY_LOSS, _POSSIBLE_LOSS = 0.01, 0.025  # In quality: in all, and with a standard error added at each step
_CHALLENGES = 4  # How many the runs pay for


def pruned(expression: Expression, task: Task, race: Race, ledger: Ledger, until: int) -> Job[Expression]:
    """Let the best shorter expression challenge it, a few times.

    They meet on fresh runs, since the winner's own score has luck in it, and on the same seeds, so that an operator
    which never acts shows no difference at all. The shorter one must show that little is lost.
    """
    beaten, lost, pairs = set[Expression](), 0.0, max(3, (until - ledger.planned) // (3 * _CHALLENGES))
    while (spare := until - ledger.planned - 2 * pairs) > 0:
        field = []
        for place, stand_in in shorter(task.pool, expression):
            with contextlib.suppress(InputError):
                field.append(task.pool.canonical(put(task.pool, expression, place, stand_in)))
        field = [one for one in field if one.length < expression.length and one not in beaten]
        if not field:
            break
        rival = yield from race.halve("pruning", field, min(spare, max(pairs, len(field))))
        instances = np.resize(ledger.rng(3).permutation(task.training), pairs).tolist()
        quality = yield from race.make("pruning", [(one, i) for one in (expression, rival) for i in instances], sides=2)
        losses = quality[:pairs] - quality[pairs:]
        loss, error = losses.mean(), losses.std(ddof=1) / np.sqrt(pairs)
        if lost + loss <= _LIKELY_LOSS and loss + error <= _POSSIBLE_LOSS:
            expression, lost = rival, lost + max(loss, 0.0)
        else:
            beaten.add(rival)
    return expression
