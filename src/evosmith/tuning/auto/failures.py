"""What failed runs say about configs."""

import numpy as np

from evosmith.tuning.auto.layout import Layout
from evosmith.tuning.auto.rows import Rows

_FEWEST_SCATTERED = 10  # fewer failures cannot be shown to have nothing to do with the config
_CUTS = np.linspace(0.1, 0.9, 9)
_LEVEL = 0.1 / 8  # for one parameter, whose tests overlap so much that they count as about 8
_NEIGHBOURS = 15
_WEIGHT = 20.0


def penalties(layout: Layout, rows: Rows) -> np.ndarray:
    """How many bad runs each row's risk of failing is worth.

    Failures that follow some parameters outweigh any cost, and also count against the rows that are nearest in those
    parameters, which may only have been lucky. Many failures that follow none say nothing. A few are enough to turn
    the search away, but not to reject a config that has done well.
    """
    labels = np.unique(rows.instances, return_inverse=True)[1]
    telling = (np.bincount(labels, rows.failed) < np.bincount(labels))[labels]  # an instance may always fail
    failed, risks = rows.failed * telling, np.zeros(len(rows))
    if not failed.any() or not (causes := _causes(layout, rows[telling])).any():
        return failed * (failed @ rows.repeats < _FEWEST_SCATTERED)
    from scipy.spatial.distance import cdist

    places = layout.plain(rows.unit)[np.ix_(telling, causes[layout.place_owners])]
    distances, count = cdist(places, places), min(_NEIGHBOURS, len(places) - 1)
    near = distances <= np.partition(distances, count, axis=1)[:, [count]]
    risks[telling] = near @ failed[telling] / near.sum(axis=1)
    return _WEIGHT * (risks + failed) / 2


def _causes(layout: Layout, rows: Rows) -> np.ndarray:
    """Which parameters the failures follow, by Fisher's test on each choice's values and on parts of each range."""
    from scipy.stats import hypergeom

    numbers, failed = rows.unit[:, layout.numbers], rows.failed > 0
    sides = [numbers < cut for cut in _CUTS] + [abs(numbers - 0.5) < 0.25, np.isnan(numbers)]
    parts = np.hstack([*sides, layout.indicators(rows.unit)])
    owners = np.concatenate([np.tile(layout.numbers, len(sides)), layout.value_owners])
    inside, sizes, law = parts[failed].sum(axis=0), parts.sum(axis=0), (len(rows), failed.sum())
    chances = np.minimum(hypergeom.sf(inside - 1, *law, sizes), hypergeom.cdf(inside, *law, sizes))
    return np.bincount(owners, chances < _LEVEL / layout.size, layout.size) > 0
