"""With a real Dask scheduler and worker processes."""

import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest
from distributed import Client

from signrec.algorithms import LTRW, Blend, SibRank, evaluate, run
from signrec.algorithms.cluster import workers
from signrec.graph.store.runs import Run
from signrec.loaders import sample


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Three workers, so that two are left when one has been killed."""
    folder = tmp_path_factory.mktemp("dask")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", folder / "address"]
    scheduler = ["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *words, *common], cwd=folder, stderr=subprocess.DEVNULL)
        for words in (scheduler, worker, worker, worker)
    ]
    try:
        with Client(scheduler_file=folder / "address", set_as_default=False) as client:
            client.wait_for_workers(3, timeout=120)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def stored(store):
    return store.recommendations("demo"), store.neighbours("demo")


@pytest.mark.parametrize("model", ["blend", "sibrank", "ltrw"])
def test_a_cluster_writes_the_lists_of_a_local_run(client, store, signrec, model):
    store.load("demo", sample(), preferences="none")
    signrec("run", "--model", model)
    local, before = stored(store), executed(client)
    signrec("run", "--model", model, "--scheduler", client.scheduler.address)
    assert executed(client) > before + 10
    for one, other in zip(stored(store), local, strict=True):
        pd.testing.assert_frame_equal(one, other, atol=2e-5)


def executed(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_what_is_shared_goes_to_each_worker_once(client):
    def holder(shared, _):
        time.sleep(0.02)
        return psutil.Process().pid, shared.__dict__.setdefault("seen", time.time_ns())

    with workers(client.scheduler.address) as pool:
        copies = set(pool.map(holder, Blend(), range(90)))
    assert 1 < len(copies) == len(dict(copies))


def test_a_cluster_gives_the_figures_of_a_local_evaluation(client):
    def figures(**options):
        return evaluate(sample(), {"ltrw": LTRW(epochs=3), "sibrank": SibRank()}, repeats=4, **options).filter(
            regex="^(?!seconds)"
        )

    before = executed(client)
    pd.testing.assert_frame_equal(figures(scheduler=client.scheduler.address), figures())
    assert executed(client) >= before + 4


def test_a_worker_that_is_killed_midway_changes_no_list(client, store, monkeypatch):
    store.load("demo", sample(), preferences="none")
    run(store, "demo")
    local, write, killed = stored(store), Run.write, []

    def kill_then_write(*arguments):
        if not killed:
            holding = client.run(lambda dask_worker: (len(dask_worker.state.tasks), psutil.Process().pid))
            killed.append(max(holding.values()))
            psutil.Process(killed[0][1]).kill()
        write(*arguments)

    monkeypatch.setattr(Run, "write", kill_then_write)
    run(store, "demo", scheduler=client.scheduler.address)
    assert killed[0][0] > 1
    for one, other in zip(stored(store), local, strict=True):
        pd.testing.assert_frame_equal(one, other, atol=2e-5)


def test_a_wrong_address_is_refused_before_any_work(store, signrec):
    store.load("demo", sample(), preferences="none")
    assert "No Dask scheduler answers at 'nowhere'" in signrec("run", "--scheduler", "nowhere", fails=True).err
    assert store.last_run("demo") is None
