"""Errors whose message is meant for the user: what was wrong, where, and what to do."""


class SignrecError(Exception):
    """The root of every error that signrec raises on purpose."""


class InputError(SignrecError, ValueError):
    """A file, table, id, setting or edit to the graph that cannot be used."""


class DatabaseError(SignrecError):
    """Neo4j cannot be started, reached or written to."""
