"""Solve one generated set-cover problem with HiGHS, and print the simplex iterations that the proof took.

usage: solve.py INSTANCE [OPTION=VALUE ...]
"""

import json
import random
import sys

import highspy

ELEMENTS, SETS, COVERS = 70, 50, 6


def set_cover(highs: highspy.Highs, instance: int) -> None:
    rng = random.Random(instance)
    chosen = [highs.addBinary(obj=rng.randint(10, 20)) for _ in range(SETS)]
    for _ in range(ELEMENTS):
        highs.addConstr(sum(rng.sample(chosen, COVERS)) >= 1)


def main(instance: str, *options: str) -> None:
    highs = highspy.Highs()
    for option in ("output_flag=false", "threads=1", *options):
        if highs.setOptionValue(*option.split("=")) != highspy.HighsStatus.kOk:
            sys.exit(f"HiGHS does not take {option}")
    set_cover(highs, int(instance))
    highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        sys.exit(f"not solved: {highs.getModelStatus()}")
    info = highs.getInfo()
    print(json.dumps({"iterations": info.simplex_iteration_count, "objective": info.objective_function_value}))


if __name__ == "__main__":
    main(*sys.argv[1:])
