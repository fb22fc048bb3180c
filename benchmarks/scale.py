"""Load and run generated Epinions by the commands, with each step's seconds and peak memory."""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from signrec.algorithms.model import Model
from signrec.algorithms.sibrank.similarity import Similarity
from signrec.cli import main
from signrec.graph import LocalServer, Store
from signrec.graph.store.runs import Run

from timing import own_server

STEPS = {
    "store": [(Store, "load")],
    "read": [(Store, "read")],
    "fit": [(Model, "fit"), (Model, "save")],
    "neighbour search": [(Similarity, "nearest")],
    "list": [(Model, "recommend"), (Model, "neighbours")],
    "write": [(Run, "write")],
}
TICK = 0.05


def watch(words):
    """Run a command in this process, and look at it every tick."""
    me, server, stack = psutil.Process(), LocalServer().process(), ["the rest"]
    seconds, peaks, both, start = Counter(), Counter(), [0], time.perf_counter()

    def noting(step, method):
        def noted(*arguments, **options):
            stack.append(step)
            try:
                return method(*arguments, **options)
            finally:
                stack.pop()

        return noted

    def look():
        last = start
        while True:
            time.sleep(TICK)
            step, own, now = stack[-1], me.memory_info().rss / 1e9, time.perf_counter()
            seconds[step], last = seconds[step] + now - last, now
            peaks[step], both[0] = max(peaks[step], own), max(both[0], own + server.memory_info().rss / 1e9)

    for step, methods in STEPS.items():
        for owner, name in methods:
            setattr(owner, name, noting(step, getattr(owner, name)))
    threading.Thread(target=look, daemon=True).start()
    with suppress(SystemExit):
        main(words)
    steps = "; ".join(f"{step} {seconds[step]:.1f} s, {peaks[step]:.2f} GB" for step in list(seconds))
    print(f"  {time.perf_counter() - start:.1f} s, {both[0]:.1f} GB with Neo4j ({steps})", flush=True)


def at_size(percent, models):
    with tempfile.TemporaryDirectory() as folder, own_server():
        data = Path(folder, "epinions")
        subprocess.run([sys.executable, Path(__file__).with_name("generate.py"), str(percent), data], check=True)
        for words in (["load", "epinions", data], *(["run", "--model", model] for model in models)):
            print(f"{percent:g}%: {words[0]} {words[2] if words[0] == 'run' else ''}", flush=True)
            subprocess.run([sys.executable, __file__, "--watch", *words], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("percents", nargs="*", type=float, default=[1, 10, 100], help="of the LTRW paper's size")
    parser.add_argument("--models", nargs="*", default=["ltrw", "blend", "sibrank"])
    parser.add_argument("--watch", nargs=argparse.REMAINDER, help="only time this signrec command, on the usual home")
    given = parser.parse_args()
    if given.watch:
        watch(given.watch)
    else:
        for percent in given.percents:
            at_size(percent, given.models)
