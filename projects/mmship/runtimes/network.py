"""What every runtime offers: one batch at a time, or many inputs with all stages overlapped."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from mmship.errors import UserError

Outputs = dict[str, np.ndarray]
BuildGraph = Callable[[Any], Any]
"""From a model to a module that maps images to a tuple of tensors, which its `outputs` names."""

_MAX_VALUES_IN_BATCH = 32_000_000


def core_count() -> int:
    return os.process_cpu_count() or 1


def worker_count() -> int:
    """Threads for many inputs. More would only wait for the interpreter's lock."""
    return min(core_count(), 8)


def raising[Result](outcomes: Iterable[Result | UserError]) -> Iterator[Result]:
    """For callers of `Network.map` that cannot do without any result."""
    for outcome in outcomes:
        if isinstance(outcome, UserError):
            raise outcome
        yield outcome


class Network(ABC):
    """A network with its weights. It may be called from several threads."""

    batch_size = 1
    """On a CPU, larger batches only fall out of the cache."""

    @abstractmethod
    def run(self, batch: np.ndarray, many: bool = False) -> Outputs:
        """Outputs by name for float32 (batch, channels, height, width).

        `many` says that other threads are running too, so throughput matters more than latency.
        """

    def map[Source, Context, Result](
        self,
        sources: Sequence[Source],
        prepare: Callable[[Source], tuple[Context, np.ndarray | None]],
        finish: Callable[[Context, Outputs], Result],
        batch_size: int | None = None,
    ) -> Iterator[Result | UserError]:
        """`prepare`, run and `finish` each source, in order. A source's UserError is its result.

        Only inputs of one shape share a batch, so no result depends on its neighbours. A source
        that `prepare` gives no tensor for is finished with no outputs.
        """
        batch_size = batch_size or self.batch_size
        workers = worker_count()
        many = len(sources) >= 2 * workers

        def process(chunk: Sequence[Source]) -> list[Any]:
            results: list[Any] = [None] * len(chunk)
            by_shape = defaultdict(list)
            for index, source in enumerate(chunk):
                try:
                    context, tensor = prepare(source)
                    if tensor is None:
                        results[index] = finish(context, {})
                    else:
                        by_shape[tensor.shape].append((index, context, tensor))
                except UserError as error:
                    results[index] = error
            for group in by_shape.values():
                step = max(min(batch_size, _MAX_VALUES_IN_BATCH // group[0][2].size), 1)
                for start in range(0, len(group), step):
                    indices, contexts, tensors = zip(*group[start : start + step], strict=True)
                    outputs = self.run(np.stack(tensors), many)
                    for row, (index, context) in enumerate(zip(indices, contexts, strict=True)):
                        results[index] = finish(context, {name: values[row] for name, values in outputs.items()})
            return results

        if not many:
            yield from process(sources)
            return
        chunk_size = 1 if batch_size == 1 else 4 * batch_size
        pending: deque[Future[list[Any]]] = deque()
        with ThreadPoolExecutor(workers + 1) as pool:
            for start in range(0, len(sources), chunk_size):
                pending.append(pool.submit(process, sources[start : start + chunk_size]))
                if len(pending) > 2 * workers:  # bounds memory when the consumer is slower
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
