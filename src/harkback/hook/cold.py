"""The hook's work in the hook's own process, for when no warm process answers."""

import os
import threading
import time
from typing import TYPE_CHECKING

from harkback.config import MemoryConfig, uses_model
from harkback.errors import HarkbackError
from harkback.hook import control, requests
from harkback.hook.wire import Request
from harkback.records.turns import Prompt, Reply
from harkback.service.pausing import is_listening

if TYPE_CHECKING:
    from harkback.service.hook_service import HookService, Received

LEAVING_SECONDS = 0.1  # of the deadline, kept for the interpreter's start and end
INDEXING_SECONDS = 1.0


def run(request: Request, ends_at: float, *, hung: bool) -> None:
    """`ends_at` is the deadline, as a `time.monotonic()`. `hung`: a warm process did not answer."""
    os.environ.update({name: value for name, value in control.LEAN.items() if name not in os.environ})
    with requests.failures_logged(request):
        config, delivery = requests.understand(request)
        if not hung and any(isinstance(event, Prompt) for event in delivery.events):
            _start_loading_model(config)
        from harkback.service.hook_service import HookService

        service = HookService(config)
        if not service.listening:
            return
        if hung:
            requests.log_failure(request, HarkbackError("the warm process hangs; `harkback stop` ends it"))
        received = requests.receive(service, request, delivery)

        # From here on the text is safe, and the process may end at any moment.
        deadline = threading.Timer(ends_at - time.monotonic() - LEAVING_SECONDS, _give_up, (request, config))
        deadline.daemon = True
        deadline.start()
        if output := requests.answer(service, delivery, received):
            os.write(1, output + b"\n")
        stored = bool(received) and _store(service, received[-1])
        if control.can_start(config):
            control.start(config, request.environ)
        elif stored:
            deadline.cancel()
            _do_chores(service, received[-1])


def _start_loading_model(config: MemoryConfig) -> None:
    """Most of that is native code, which runs beside the imports that follow."""
    if is_listening(config) and uses_model(config):
        from harkback.recall.encoder import load_in_background

        load_in_background(config.model)


def _store(service: "HookService", received: "Received") -> bool:
    if service.store_failed(received) or service.prompt_is_unstored(received):
        return False
    return service.store_waiting()


def _do_chores(service: "HookService", received: "Received") -> None:
    """With no warm process to leave them to, they are done after the reply, when nobody waits."""
    if isinstance(received.event, Reply):
        service.keep_up()
        enough = time.monotonic() + INDEXING_SECONDS
        while service.index_step() and time.monotonic() < enough:
            pass
    service.close()


def _give_up(request: Request, config: MemoryConfig) -> None:
    with requests.failures_logged(request):
        if control.can_start(config):
            control.start(config, request.environ)
        raise HarkbackError("the hook ran out of time; what was said waits in the spool")
    os._exit(0)
