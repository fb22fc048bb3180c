"""Where the models of a dataset's Runs are saved."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..home import home_folder
from ..saved import users_in
from .database import Database


class ModelFiles:
    """One folder for each dataset of each database, with one file for each Run."""

    def __init__(self, database: Database, dataset: str) -> None:
        self._root = home_folder() / "models"
        self._folder = self._root / _safe(dataset, database.id)

    def path(self, run_id: str) -> Path:
        """The file of a Run. Its folder is made, for the user's eyes only, as a model holds what people rated."""
        for folder in (self._root, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._folder / _name(run_id)

    def holds_only(self, run_id: str, users: "pd.Index[str]") -> bool:
        """Whether a Run's file is known to hold nobody but these users."""
        with suppress(OSError, InputError):
            return users_in(self.path(run_id)) <= set(users.tolist())
        return False

    def keep_only(self, run_ids: Iterable[str]) -> None:
        kept = set(map(_name, run_ids))
        for file in self._folder.glob("*"):
            if file.name not in kept:
                with suppress(OSError):  # Windows keeps a file that is being read, and the next run takes it
                    file.unlink()

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)


def _name(run_id: str) -> str:
    return f"{_safe(run_id)}.npz"


def _safe(name: str, *within: str) -> str:
    """A file name that hints at `name`, and that no other shares, even where letter case is ignored."""
    digest = hashlib.sha256(ascii([name, *within]).encode()).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[:40]}-{digest[:16]}".lstrip("-")
