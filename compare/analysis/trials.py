"""Solves arranged as matrices, so that two solvers can be compared trial by trial."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Trials:
    """The solves of a group, with a row for each solver and a column for each trial.

    A trial is one repeat of one shuffle of a puzzle. The matrices are named after the columns that
    `solves.py` describes. In a partial run a solver may lack some trials, which `present` shows.
    """

    def __init__(self, solves: pd.DataFrame) -> None:
        columns, trials = pd.factorize(solves["trial"], sort=True)
        rows, solvers = pd.factorize(solves["solver"])
        self.solves = solves
        self.solvers: list[str] = list(solvers)

        def matrix(values: Any, missing: Any) -> NDArray[Any]:
            filled = np.full((len(solvers), len(trials)), missing)
            filled[rows, columns] = values
            return filled

        self.solve = matrix(np.arange(len(solves)), -1)  # Each solve's position in `solves`.
        self.present = self.solve >= 0
        self.time = matrix(solves["time_s"], 1.0)
        self.answered = matrix(solves["answered"], False)
        self.timed = matrix(solves["timed"], False)
        self.merit = matrix(solves["merit"], 0.0)
        self.seed = matrix(solves["seed"], 0)

        # The arrays `case`, `puzzle` and `unit` have one value for each trial.
        a_solve_of_each_trial = self.solve.max(axis=0)
        self.case = solves["case"].to_numpy()[a_solve_of_each_trial]
        self.puzzle = pd.factorize(solves["puzzle"].to_numpy()[a_solve_of_each_trial], sort=True)[0]
        self.unit = solves["unit"].to_numpy()[a_solve_of_each_trial]
        # `runs` has one value for each solver. Solvers with equal values took turns with each
        # other.
        self.runs: list[str] = solves["run"].iloc[self.solve.max(axis=1)].tolist()

    def rows(self, *solvers: str) -> list[int]:
        """The rows of the matrices that belong to these solvers."""
        return [self.solvers.index(solver) for solver in solvers]

    def of(self, column: str) -> NDArray[np.float64]:
        """The matrix of any other column of numbers, with NaN where there is no value."""
        values = self.solves[column].to_numpy(float, na_value=np.nan)
        return np.where(self.present, values[self.solve], np.nan)
