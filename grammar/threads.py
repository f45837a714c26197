"""Running kernels that release the interpreter lock on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_order(
    work: Callable[[_Item], _Result], items: Iterable[_Item], threads: int
) -> Iterator[_Result]:
    """Like `map`. Only a few results are made ahead of the one in use, to bound memory."""
    if threads == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        jobs: deque[Future[_Result]] = deque()
        for item in items:
            jobs.append(pool.submit(work, item))
            if len(jobs) > threads:
                yield jobs.popleft().result()
        yield from (jobs.popleft().result() for _ in range(len(jobs)))


def slices(length: int, size: int) -> list[slice]:
    """Cut range(length) into runs of `size`; an empty range gives one empty run."""
    return [slice(first, min(first + size, length)) for first in range(0, max(length, 1), size)]
