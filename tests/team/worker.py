"""One of the processes in test_concurrency. It prints "ready", waits for a line, then prints its results."""

import itertools
import sys

from harkback import MemoryLifecycle, MemoryService

REFRAIN = "Everyone agrees that the build is too slow."


def write(service, name, count):
    for n in itertools.islice(itertools.count(), int(count) or None):
        for text in (f"Parcel p{name}x{n} went to depot d{n}.", *[REFRAIN] * (n == 0)):
            print(*service.capture(text, f"session {name}"), flush=True)


def tick(service):
    lifecycle = MemoryLifecycle(service, should_promote=lambda record, _: "semantic")
    for _ in range(10):
        print(lifecycle.tick()["promoted"], flush=True)


def claim(service):
    print(service.feedback("shared", "acted", "turn"), flush=True)


if __name__ == "__main__":
    with MemoryService() as service:
        service.search("warm up")
        print("ready", flush=True)
        input()
        {"write": write, "tick": tick, "claim": claim}[sys.argv[1]](service, *sys.argv[2:])
