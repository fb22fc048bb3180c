"""Checked downloads into the user's cache folder."""

from collections.abc import Callable
from pathlib import Path

import platformdirs

from .errors import SignrecError


def cache() -> Path:
    """The folder of downloads, shared by all homes."""
    return platformdirs.user_cache_path("signrec", False)


def download(url: str, checksum: str | None, target: Path, remedy: str, advance: Callable[[float], None]) -> Path:
    """Return `target`, first fetching it if it is missing or damaged.

    `checksum` is `algorithm:hex`. `advance` is given each share of the file as it arrives.
    """
    import pooch

    if not url.lower().startswith(("http://", "https://")):
        raise SignrecError(f"Could not download {target.name}: its address is not an http or https URL. {remedy}")
    pooch.get_logger().setLevel("WARNING")
    target.parent.mkdir(parents=True, exist_ok=True)
    source = pooch.Pooch(target.parent, "", {target.name: checksum}, {target.name: url}, retry_if_failed=1)
    try:
        source.fetch(target.name, downloader=pooch.HTTPDownloader(_Shares(advance), chunk_size=1 << 16))
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or "no connection to the server"
        raise SignrecError(f"Could not download {target.name}: {cause}. {remedy}") from error
    except ValueError as error:  # second, since requests' errors for a bad address are of both kinds
        raise SignrecError(f"The download of {target.name} does not match its checksum. {remedy}") from error
    return target


class _Shares:
    """The progress bar that pooch expects."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.advance, self.total, self.left = advance, 0, 1.0

    def update(self, size: int) -> None:
        share = min(self.left, size / self.total) if self.total else 0
        self.left -= share
        self.advance(share)

    def reset(self) -> None: ...

    def close(self) -> None: ...
