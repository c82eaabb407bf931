"""Fit the detector's tuned numbers across the public data, and score each set with that set left out.

    python benchmarks/fit_tuning.py DATA [TRIALS]

Each trial scales the numbers of `Tuning` at random and is scored on every task, from marks that the reported
protocols do not draw. The fit is the geometric mean of the best trials. To leave a set out, trials are ranked
without the tasks that teach or test on it, and the population's table is measured without it too.
"""

import logging
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from event_tasks import cases, protocols
from fit_population import SETS, fit_population

from mien.detection.tuning import Tuning

FITTING_SEEDS, SPREAD, BEST_SHARE = range(100, 104), 0.25, 0.2
# The tasks have no covers, frozen faces or answered false alarms, so they say nothing of these.
# Only a built-in action has an opposite.
UNEXERCISED = ["odd", "dragged", "lively", "faintest_frozen", "veto", "opposed"]


def sets_of(table: pd.DataFrame) -> set[str]:
    return {Path(path).parent.name for path in table["path"]}


def scored(own: list, tuning: Tuning, usual=None) -> float:
    return float(np.mean([case.f1(tuning, usual) for case in own]))


def fitted(trials: pd.DataFrame, scores: pd.DataFrame) -> Tuning:
    best = scores.mean(axis=1).nlargest(max(round(BEST_SHARE * len(trials)), 1)).index
    return Tuning(
        **{name: float(f"{value:.2g}") for name, value in np.exp(np.log(trials.loc[best]).mean()).items()}
    )


def main(data: Path, count: int) -> None:
    shared, usual = protocols(data), pd.Series(asdict(Tuning())).drop(UNEXERCISED)
    factors = np.exp(np.random.default_rng(0).normal(0, SPREAD, (count, len(usual))))
    trials, fitting = pd.DataFrame(factors, columns=usual.index) * usual, cases(data, FITTING_SEEDS)
    scores = pd.DataFrame(
        [
            {key: scored(own, Tuning(**trial)) for key, own in fitting.items()}
            for trial in trials.to_dict("records")
        ]
    )
    tasks, everything, rows = shared.tasks(), fitted(trials, scores), []
    for (name, protocol), own in cases(data, shared.SEEDS).items():
        (tested,), front_end = sets_of(tasks[name].test), own[0].front_end
        others = [key for key in fitting if tested not in sets_of(pd.concat(tasks[key[0]][:2]))]
        population = fit_population(data, front_end, without=tested) if tested in SETS[front_end] else None
        left_out = scored(own, fitted(trials, scores[others]), population)
        rows.append((name, protocol, scored(own, Tuning()), scored(own, everything), left_out))
    table = pd.DataFrame(
        rows, columns=["task", "protocol", "as committed", "fitted on all", "its set left out"]
    )
    print(table.to_string(index=False, float_format="{:.3f}".format), everything, sep="\n")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 40)
