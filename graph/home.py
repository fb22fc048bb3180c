"""The folder that holds the local server's data and the saved models."""

import os
from pathlib import Path

import platformdirs


def home_folder(chosen: str | Path | None = None) -> Path:
    """The chosen folder, or else SIGNREC_HOME, or else the platform's data folder."""
    folder = chosen or os.environ.get("SIGNREC_HOME") or platformdirs.user_data_dir("signrec", False)
    return Path(folder).expanduser().resolve()
