"""Runs designs side by side: on threads here, or on any `concurrent.futures` executor, such as a Dask cluster's."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from layoutkit.model.control import Control, RetryBudget
from layoutkit.model.errors import InputError, NoSolutionError, TimedOutError
from layoutkit.spec import FactorySpec

Result = TypeVar("Result")
Work = Callable[[FactorySpec, Control], Result]
"""It must pickle, to run in another process."""
_Done = tuple[Result | NoSolutionError, RetryBudget]  # and what is left of the job's copy of the budget

# Designs share the placer's own threads. All start at once, so that each has a layout when time runs out.
_MOST_THREADS = 32
_POLL_SECONDS = 0.2
_CONNECT_SECONDS = 10


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask scheduler at this address. Without an address, None: the local cores."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install it with: pip install "layoutkit[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Give it as tcp://HOST:PORT.") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The scheduler at {address} has no workers. Start one with: dask worker {address}")
        yield client.get_executor(pure=False)


def best_of_seeds(
    work: Work[Result],
    specs: Sequence[FactorySpec],
    size: Callable[[Result], int],
    control: Control,
    executor: Executor | None = None,
) -> list[Result]:
    """For each spec, the smallest result among its `seeds`. The results do not depend on the executor."""
    jobs = [
        [
            replace(spec, search=replace(spec.search, seed=spec.search.seed + n, seeds=1))
            for n in range(spec.search.seeds)
        ]
        for spec in specs
    ]
    done = _run(work, [job for group in jobs for job in group], control, executor)
    control.retries.settle(retries for _, retries in done)
    outcomes = (outcome for outcome, _ in done)
    best = []
    for group in jobs:
        tried = [next(outcomes) for _ in group]
        results = [outcome for outcome in tried if not isinstance(outcome, NoSolutionError)]
        if not results:
            raise next(outcome for outcome in tried if isinstance(outcome, NoSolutionError))
        best.append(min(results, key=size))
    return best


def _run(
    work: Work[Result], jobs: Sequence[FactorySpec], control: Control, executor: Executor | None
) -> list[_Done[Result]]:
    if executor is None:
        return _run_here(work, jobs, control)
    # Clocks of time.monotonic differ between machines, so deadlines travel as times of day.
    deadlines = [time.time() + deadline - time.monotonic() for deadline in (control.deadline, control.proof_deadline)]
    futures = [executor.submit(_detached, work, job, deadlines, control.retries) for job in jobs]
    try:
        _watch(futures, control, cancellable=True)
    finally:
        unfinished = [future for future in futures if not future.done()]
        for future in unfinished:
            future.cancel()
    outcomes: list[_Done[Result]] = []
    for job, future in zip(jobs, futures, strict=True):
        if future in unfinished:
            stopped = TimedOutError("Stopped before the workers had a working layout. Allow more time.")
            outcomes.append((stopped, control.retries))
        elif isinstance(future.exception(), BrokenExecutor):
            control.report("A worker was lost, so its design runs here")
            outcomes.append(_attempt(work, job, control))
        else:
            outcomes.append(future.result())
    return outcomes


def _run_here(work: Work[Result], jobs: Sequence[FactorySpec], control: Control) -> list[_Done[Result]]:
    if len(jobs) == 1:
        return [_attempt(work, jobs[0], control)]

    def labelled(number: int) -> Control:
        return replace(control, report=lambda message: control.report(f"Design {number + 1}: {message}"))

    with ThreadPoolExecutor(_MOST_THREADS) as threads:
        futures = [threads.submit(_attempt, work, job, labelled(number)) for number, job in enumerate(jobs)]
        _watch(futures, control, cancellable=False)
    return [future.result() for future in futures]


def _watch(futures: Sequence["Future[Result]"], control: Control, *, cancellable: bool) -> None:
    """Waits in short spells, since a long one would not let Ctrl-C through on Windows."""
    pending = set(futures)
    while pending and not (cancellable and control.cancel.is_set()):
        done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
        if done:
            control.report(f"{len(futures) - len(pending)} of {len(futures)} designs are done")


def _detached(work: Work[Result], spec: FactorySpec, deadlines: Sequence[float], retries: RetryBudget) -> _Done[Result]:
    deadline, proof_deadline = (time.monotonic() + deadline - time.time() for deadline in deadlines)
    return _attempt(work, spec, Control(deadline=deadline, proof_deadline=proof_deadline, retries=retries))


def _attempt(work: Work[Result], spec: FactorySpec, control: Control) -> _Done[Result]:
    control = control.branch()
    try:
        return work(spec, control), control.retries
    except NoSolutionError as error:
        return error, control.retries
