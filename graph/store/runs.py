"""Run nodes: the record of a run in progress, and of the last that finished."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..signed_graph import SignedGraph
from . import datasets
from .database import Database
from .lists import LAST_RUN, OVERALL, Lists, batches_of
from .model_files import ModelFiles
from .writer import LANES, Writer


class Run:
    """A run in progress: the graph to fit on, and where its results go.

    Its node is made with the first result, so a fit that fails leaves nothing, and a run that is cut short
    while it writes leaves a Run without `finished`.
    """

    def __init__(
        self, writer: Writer, graph: SignedGraph, model: str, settings: Mapping[str, Any], facts: Mapping[str, Any]
    ) -> None:
        self.graph, self._writer, self._model, self._start = graph, writer, model, time.monotonic()
        self.id: str = writer.claim["token"]
        #: The node's further properties, as they are at the first result
        self.facts = {**facts, "settings": json.dumps(dict(settings), default=np.generic.item)}
        self._files = ModelFiles(writer.database, writer.dataset)

    @property
    def model_file(self) -> Path:
        """Where to save the fitted model, before the run finishes."""
        return self._files.path(self.id)

    def write(self, users: "pd.Index[str]", recommendations: pd.DataFrame, neighbours: pd.DataFrame) -> None:
        """Replace these users' edges with the rows of a model's `recommend` and `neighbours`."""
        self._record()
        batches = batches_of(self._writer.dataset, self._model, users.tolist(), recommendations, neighbours, LANES)
        self._writer.each(lambda lists: self._writer.write(lists.replace_then_lock), batches)

    def write_overall(self, overall: pd.DataFrame) -> None:
        self._record()
        rows = {OVERALL: overall.rename(columns={"item": "end"}).assign(start=(dataset := self._writer.dataset))}
        self._writer.write(Lists(dataset, self._model, [dataset], rows).replace)

    def finish(self) -> None:
        """Only now do the node and the saved model replace those of the model's last run.

        Another model's file goes too if it holds a user who has been deleted. It is fitted again when it is needed.
        """
        self._record("""SET run.finished = datetime()
            WITH run MATCH (old:Run {dataset: $dataset, model: $model}) WHERE old <> run AND COUNT { (old)--() } = 0
            DELETE old""")
        query = "MATCH (run:Run {dataset: $dataset}) WHERE run.model <> $model RETURN run.id AS id"
        others = self._writer.database.rows(query, dataset=self._writer.dataset, model=self._model)
        kept = [str(run["id"]) for run in others if self._files.holds_only(str(run["id"]), self.graph.user_ids)]
        self._files.keep_only([self.id, *kept])

    def _record(self, then: str = "") -> None:
        self._writer.run(
            f"""MERGE (run:Run {{dataset: $dataset, model: $model, id: $id}})
            ON CREATE SET run += $facts, run.started = datetime() - duration({{seconds: $seconds}}) {then}""",
            model=self._model,
            id=self.id,
            facts=self.facts,
            seconds=time.monotonic() - self._start,
        )


def last_run(database: Database, dataset: str, model: str | None) -> dict[str, Any] | None:
    """The properties of the last finished Run, of one model or of any."""
    if not (rows := database.rows(f"{LAST_RUN} RETURN properties(run) AS run", dataset=dataset, model=model)):
        datasets.require(database, dataset)
        return None
    return {**rows[0]["run"], "settings": json.loads(rows[0]["run"]["settings"])}
