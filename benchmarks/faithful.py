"""Our presets beside the same algorithms in other libraries: AOCC on BBOB, with 2,000 evaluations a dimension.

uv run --group bench python benchmarks/faithful.py [PRESET ...]
"""

import sys
from functools import partial

import numpy as np
import optimizers
from bbob import aocc, bbob_suite, kept, ours
from optimizers import pygmo_solver

PEERS = {
    "lshade": ("minionpy", optimizers.minion("LSHADE")),
    "jso": ("minionpy", optimizers.minion("jSO")),
    "bipop-cmaes": ("modcma", optimizers.modcma_bipop),
    "pso": ("pygmo", pygmo_solver(optimizers.pygmo_pso(1), 40)),
    "pso/ring": ("pygmo", pygmo_solver(optimizers.pygmo_pso(2), 40)),
    "annealing/corana": ("pygmo", pygmo_solver(optimizers.pygmo_annealing, 1)),
    **{name: ("pygmo", pygmo_solver(optimizers.pygmo_de(n), 50)) for name, n in optimizers.DE_VARIANTS.items()},
}

if __name__ == "__main__":
    print("| preset | peer | 5-D | peer's | 20-D | peer's |\n|---|---|---|---|---|---|")
    for preset in sys.argv[1:] or PEERS:
        (package, solver), cells = PEERS[preset], []
        seeds = 3 if preset == "pso" else 1  # A swarm that stalls early varies most from run to run.
        for dim, instances in ((5, range(11, 16)), (20, range(11, 13 if preset.startswith("de/") else 16))):
            suite = bbob_suite(dim, 2000 * dim, instances)
            theirs = kept("faithful.json", f"{preset} {dim}-D", [package, "ioh"], partial(aocc, solver, suite, seeds))
            cells += [f"{np.mean(aocc(ours(preset), suite, seeds)):.3f}", f"{np.mean(theirs):.3f}"]
        print(f"| `{preset}` | {package} | {' | '.join(cells)} |", flush=True)
