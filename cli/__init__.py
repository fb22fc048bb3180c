"""The `signrec` command. Commands import what they need when they run, so that help and reading stay quick."""

from .app import main

__all__ = ["main"]
