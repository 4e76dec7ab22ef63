"""Making sense of a request, in the same way whether warm or cold."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from harkback.config import MemoryConfig, resolve_log_path
from harkback.errors import HarkbackError
from harkback.harness.payloads import Delivery, read_payload
from harkback.hook.wire import PAYLOAD_LIMIT, Request
from harkback.records.turns import Answer
from harkback.service.failures import FailureLog

if TYPE_CHECKING:
    from harkback.service.hook_service import HookService, Received


@contextmanager
def failures_logged(request: Request) -> Iterator[None]:
    """The edge for what goes wrong before there is a service to contain it."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - memory never breaks a turn
        log_failure(request, error)


def log_failure(request: Request, error: Exception) -> None:
    FailureLog(resolve_log_path(request.environ, request.directory)).failed("hook", error)


def understand(request: Request) -> tuple[MemoryConfig, Delivery]:
    if len(request.payload) > PAYLOAD_LIMIT:
        raise HarkbackError(f"a payload over {PAYLOAD_LIMIT >> 20} MB was refused")
    delivery = read_payload(request.payload, request.harness)
    return MemoryConfig.from_env(request.environ, Path(request.directory, delivery.cwd or "")), delivery


def receive(service: "HookService", request: Request, delivery: Delivery) -> "list[Received]":
    return [service.receive(event, request.nonce) for event in delivery.events]


def answer(service: "HookService", delivery: Delivery, received: "list[Received]") -> bytes:
    answers = [service.answer(each) for each in received]
    return delivery.render(answers[-1] if answers else Answer()).encode()
