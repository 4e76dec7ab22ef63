"""What recording costs."""

import math
import threading
from collections import deque

WINDOW = 1_000  # the percentile is of this many latest recordings


class Overhead:
    """Running figures in constant memory. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: deque[float] = deque(maxlen=WINDOW)
        self._count = 0
        self._total = self._worst = 0.0

    def add(self, milliseconds: float) -> None:
        with self._lock:
            self._latest.append(milliseconds)
            self._count += 1
            self._total += milliseconds
            self._worst = max(self._worst, milliseconds)

    def summary(self) -> dict[str, float]:
        with self._lock:
            ordered = sorted(self._latest) or [0.0]
            return {
                "count": self._count,
                "mean_ms": self._total / max(self._count, 1),
                "p95_ms": ordered[math.ceil(0.95 * len(ordered)) - 1],
                "max_ms": self._worst,
            }
