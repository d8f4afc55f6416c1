"""Running a linear or integer program under a `Control`."""

from threading import Event, Thread

from ortools.linear_solver import pywraplp

from layoutkit.model.control import Control

_LOOK_SECONDS = 0.1


def solve(solver: pywraplp.Solver, control: Control, parameters: pywraplp.MPSolverParameters | None = None) -> bool:
    """Whether the optimum was found. Raises `TimedOutError` if the control stops first."""
    done = Event()

    def watch() -> None:
        while not done.wait(_LOOK_SECONDS):
            if control.stopped:
                solver.InterruptSolve()

    control.check()
    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        status = solver.Solve(parameters or pywraplp.MPSolverParameters())
    finally:
        done.set()
        watcher.join()
    control.check()
    return bool(status == pywraplp.Solver.OPTIMAL)
