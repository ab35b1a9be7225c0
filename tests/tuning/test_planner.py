"""Which configs may win once the finalists have been run."""

import numpy as np
import pytest

import evosmith as es
from evosmith.space import Region, Space
from evosmith.tuning.auto.candidates import Candidates
from evosmith.tuning.auto.layout import Layout
from evosmith.tuning.auto.planner import Planner
from evosmith.tuning.auto.rows import Rows


@pytest.mark.parametrize(("tail", "low", "high"), [(0, 0.1, 0.2), (100, 0.4, 1)])
def test_another_config_wins_only_if_all_finalists_have_a_long_tail(tail, low, high):
    space, rng = Space({"x": es.Float(0, 1)}), np.random.default_rng(0)
    candidates, x = Candidates([Region.whole(space)]), rng.random((300, 1))
    costs = (x - 0.7) ** 2 / 10 + rng.normal(0, 0.02, x.shape) + tail * (x < 0.3) * (rng.random(x.shape) < 0.5)
    rows = Rows.planned(x, x, np.zeros(300), np.arange(300), 1, 0.5).finished(costs, np.full(300, np.nan))
    finalists, layout = np.array([[0.1], [0.2]]), Layout(space, candidates.unordered)
    last = Planner(candidates, layout, 1, False, rows, x[:0], None, rng).finalists() | {"leaders": [[0.1]]}
    view = Planner(candidates, layout, 1, False, rows, x[:0], last, rng).verdict(finalists)
    assert low <= view["leaders"][0][0] <= high
