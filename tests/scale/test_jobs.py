import os
import socket
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Event

import pytest

from layoutkit import InputError, NoSolutionError, Plan, plan_factory
from layoutkit.blueprint.strings import blueprints_in
from layoutkit.model.control import Control
from layoutkit.model.errors import TimedOutError
from layoutkit.scale import jobs
from layoutkit.scale.jobs import best_of_seeds, cluster
from tests.specs import spec_for


def seeded(seeds):
    return [spec_for("gear", 1, seed=10, seeds=seeds)]


def fails_on_even_seeds(spec, control):
    if spec.search.seed % 2 == 0:
        raise NoSolutionError("even")
    return spec.search.seed


def test_the_smallest_seed_that_works_wins():
    assert best_of_seeds(fails_on_even_seeds, seeded(5), lambda seed: -seed, Control()) == [13]
    with pytest.raises(NoSolutionError, match="even"):
        best_of_seeds(fails_on_even_seeds, seeded(1), int, Control())


def test_the_designs_of_a_broken_pool_run_here():
    class Broken(Executor):
        def submit(self, *arguments):
            future = Future()
            future.set_exception(BrokenProcessPool())
            return future

    assert best_of_seeds(fails_on_even_seeds, seeded(3), int, Control(), Broken()) == [11]


def test_cancelling_does_not_wait_for_the_workers():
    control, release = Control(), Event()

    def slow(spec, remote):
        control.cancel.set()
        release.wait(30)

    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(TimedOutError):
            best_of_seeds(slow, seeded(3), int, control, executor)
        release.set()


def test_a_large_plan_comes_in_parts_with_a_book(tmp_path):
    plan = plan_factory("steel plate", 2700, effort="quick")
    plan.save(tmp_path)
    pages = blueprints_in((tmp_path / "book.txt").read_text(encoding="utf-8"))

    assert plan.bill["electric-furnace"] >= 720
    assert plan.simulation.delivered_per_minute["steel-plate"] >= 2700 * 0.995
    assert max(len(page["entities"]) for page in pages) <= 1000
    assert Plan.load(tmp_path).book == plan.book


def test_a_cluster_that_loses_a_worker_gives_the_same_plan(tmp_path):
    distributed = pytest.importorskip("distributed")
    mark = str(tmp_path / "lost")

    def dies_once(function, *arguments):
        try:
            os.close(os.open(mark, os.O_CREAT | os.O_EXCL))
        except FileExistsError:
            return function(*arguments)
        os._exit(1)

    class Unlucky(Executor):
        def submit(self, function, *arguments):
            return executor.submit(dies_once, function, *arguments)

    options = {"inputs": ["iron-plate"], "effort": "quick", "seeds": 2}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local,
        cluster(local.scheduler_address) as executor,
    ):
        remote = plan_factory("gear", 200, executor=Unlucky(), **options)

    assert (tmp_path / "lost").exists()
    assert remote.blueprint == plan_factory("gear", 200, **options).blueprint


def test_an_address_with_no_scheduler_is_bad_input(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(jobs, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with (
            pytest.raises(InputError, match="No Dask scheduler"),
            cluster(f"tcp://127.0.0.1:{closed.getsockname()[1]}"),
        ):
            pass
