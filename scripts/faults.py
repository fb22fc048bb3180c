"""Kill or interrupt signrec, or its server, at random points of a load, a run and a drop. Linux and macOS.

    python scripts/faults.py --cases 100

After each fault: nothing that was there before is lost, the state is true, no list is half written, and the same
command leaves the graph that an undisturbed one does. The server is one of its own, in a temporary home.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import random
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import signrec.algorithms
import signrec.loaders  # noqa: F401  # imported before the forks, so that a fault lands in the work
from signrec import cli
from signrec.graph import LocalServer, Store
from signrec.graph.store import writer

Graph = Counter[tuple[str, str, str]]  # label or type, the node that it is or starts from, and all else

ROUND = [
    "load ratings monday.csv --dataset faults",
    "load links links.csv --dataset faults",
    "run --model popular --top 3 --dataset faults",
    "load ratings tuesday.csv --replace --dataset faults",
    "run --model popular --top 3 --dataset faults",
    "drop faults --yes",
]
SIGNALS = {"kill -9": signal.SIGKILL, "Ctrl-C": signal.SIGINT}
DATA = {"User", "Item", "RATED", "TRUSTS", "DISTRUSTS"}
VOLATILE = "writer", "started", "finished", "seconds"


@dataclass
class Step:
    command: str
    before: Graph
    after: Graph
    seconds: float


class Command(multiprocessing.get_context("fork").Process):
    def __init__(self, line: str) -> None:
        super().__init__()
        self.line = line
        self.start()

    def run(self) -> None:
        writer.CLAIM_SECONDS = 2.0  # or most of the time would go in waiting for dead writers
        with Path("output").open("w") as output:
            os.dup2(output.fileno(), sys.stderr.fileno())
        cli.main(self.line.split())

    def outcome(self) -> str:
        self.join(300)
        if self.is_alive():
            self.kill()
            raise AssertionError("the command hangs")
        said = Path("output").read_text()
        # Python itself prints and ignores a Ctrl-C that lands in a finaliser, and the command goes on.
        assert "Traceback" not in re.sub(r"(?s)Exception ignored in.*?KeyboardInterrupt", "", said), said
        return said


def stored() -> tuple[Graph, str]:
    """Everything in the database but what differs from one time to the next, and the dataset's state."""
    with Store.connect() as store:
        rows = store.query(
            """MATCH (n) RETURN labels(n)[0] AS kind, [n {.*}] AS parts
            UNION ALL MATCH (a)-[r]->(b) RETURN type(r) AS kind, [a {.*}, r {.*}, b {.*}] AS parts"""
        )
    graph, state = Graph(), "ready"
    for kind, parts in rows.itertuples(index=False):
        if kind == "Dataset" and parts[0]["name"] == "faults":
            state = parts[0]["state"]
        values = parts[len(parts) // 2]
        kept = sorted((key, value) for key, value in values.items() if not key.startswith(VOLATILE))
        if kind == "Run":
            graph[kind, values["model"], str("finished" in values)] += 1
        elif len(parts) == 1:
            graph[kind, name(values), str([pair for pair in kept if kind not in DATA or pair[0] == "id"])] += 1
            graph["properties", name(values), str(kept)] += 1
        else:
            graph[kind, name(parts[0]), f"{kept} {name(parts[2])}"] += 1
    return graph, state


def name(node: dict[str, object]) -> str:
    return " ".join(str(node[key]) for key in ("dataset", "name", "id", "winner", "loser") if key in node)


def only(graph: Graph, kinds: set[str], start: str | None = None) -> Graph:
    return Graph({key: n for key, n in graph.items() if key[0] in kinds and start in (None, key[1])})


def undisturbed() -> list[Step]:
    steps, before = [], stored()[0]
    for line in ROUND:
        start, command = time.monotonic(), Command(line)
        said, seconds = command.outcome(), time.monotonic() - start
        assert command.exitcode == 0, said
        steps.append(Step(line, before, before := stored()[0], seconds))
    return steps


def disturb(step: Step, target: str, fault: str, seconds: float) -> bool:
    """Do a step with a fault after so long, and check what follows. False if the step was over by then."""
    server, start, command = LocalServer().process(), time.monotonic(), Command(step.command)
    command.join(seconds)
    if hit := command.is_alive():
        os.kill((server if target == "server" else command).pid, SIGNALS[fault])
        if target == "server":
            while LocalServer().process() == server:
                time.sleep(0.1)
            LocalServer().start()
    else:
        step.seconds = time.monotonic() - start  # the server has warmed up, so aim earlier next time
    said = command.outcome()
    now, state = stored()
    assert command.exitcode or now == step.after, f"it claimed success: {said}"
    if target == "server" and command.exitcode:
        assert "Error: " in said, f"it failed without a message: {said}"

    assert not only(step.before & step.after, DATA) - now, "something that was committed earlier is lost"
    if state == "ready":
        assert only(now, DATA) in (only(step.before, DATA), only(step.after, DATA)), "it is half done, yet ready"
    if step.command.startswith("run"):
        for start in {key[1] for key in step.after}:
            old, new, found = (only(graph, {"RECOMMENDED"}, start) for graph in (step.before, step.after, now))
            assert found in (old, new), f"the list of {start} is half written"

    if now != step.after:
        command = Command(step.command)
        said = command.outcome()
        assert command.exitcode == 0, f"the same command failed: {said}"
        now = stored()[0]
        assert now == step.after, f"too much: {now - step.after}; missing: {step.after - now}"
    return hit


def write_tables(chance: random.Random) -> None:
    for file, users in (("monday.csv", range(12)), ("tuesday.csv", range(3, 14))):
        rows = [f"u{user},i{item},{chance.randint(1, 5)}\n" for user in users for item in chance.sample(range(12), 4)]
        Path(file).write_text("".join(["user,item,rating\n", *rows]))
    Path("links.csv").write_text("source,target,weight\nu2,u3,1\nu3,u4,-1\nu4,u5,1\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--server-share", type=float, default=0.2, help="how many of the faults hit the server")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--home", type=Path, help="use this home's server, and leave it running")
    options = parser.parse_args()
    chance, passed = random.Random(options.seed), Counter[str]()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored

    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        os.environ.pop("NEO4J_URI", None)
        os.environ["SIGNREC_HOME"] = str(options.home.resolve() if options.home else folder)
        if not options.home:
            stack.callback(LocalServer().stop)
        stack.enter_context(contextlib.chdir(folder))
        write_tables(chance)
        Command("load ratings monday.csv --dataset bystander").outcome()
        for step in itertools.cycle(undisturbed()):
            if passed.total() == options.cases:
                break
            target, fault = "server" if chance.random() < options.server_share else "client", chance.choice([*SIGNALS])
            seconds = chance.uniform(0.05, step.seconds)
            print(f"{passed.total() + 1}: {fault} of the {target}, {seconds:.2f} s into {step.command}", flush=True)
            if disturb(step, target, fault, seconds):
                passed[f"{fault} of the {target} in {step.command.split()[0]}"] += 1
    print(*(f"{count:4} {case}" for case, count in sorted(passed.items())), f"{passed.total()} passed", sep="\n")


if __name__ == "__main__":
    main()
