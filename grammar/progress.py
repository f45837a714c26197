"""Progress of long work, reported on the `parapivot` logger."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

log = logging.getLogger("parapivot")

_Item = TypeVar("_Item")
_SECONDS_BETWEEN_REPORTS = 10.0


def track(items: Sequence[_Item], task: str) -> Iterator[_Item]:
    """Yield the items, and say every few seconds how far the task has come."""
    began = reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - reported >= _SECONDS_BETWEEN_REPORTS and done < len(items):
            left = (now - began) * (len(items) - done) / done
            log.info("%s: %.0f%%, about %.0f s left", task, 100 * done / len(items), left)
            reported = now
