"""The hook's work in the hook's own process, for when no warm process answers."""

import os
import threading
import time

from harkback.config import MemoryConfig
from harkback.errors import HarkbackError
from harkback.hook import control, requests
from harkback.hook.wire import Request
from harkback.records.turns import Reply
from harkback.service.hook_service import HookService, Received

LEAVING_SECONDS = 0.1  # of the deadline, kept for the interpreter's start and end
INDEXING_SECONDS = 1.0


def run(request: Request, patience: float, waited: float | None) -> None:
    """`waited` is the time lost to a warm process that hangs."""
    lost = 0.0 if waited is None else waited + time.process_time()
    os.environ.update({name: value for name, value in control.LEAN.items() if name not in os.environ})
    with requests.failures_logged(request):
        config, delivery = requests.understand(request)
        service = HookService(config)
        if not service.listening:
            return
        if waited is not None:
            requests.log_failure(request, HarkbackError("the warm process hangs; `harkback stop` ends it"))
        received = requests.receive(service, request, delivery)

        # From here on the text is safe, and the process may end at any moment.
        deadline = threading.Timer(patience - lost - LEAVING_SECONDS, _give_up, (request, config))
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


def _store(service: HookService, received: Received) -> bool:
    if service.store_failed(received) or service.prompt_is_unstored(received):
        return False
    return service.store_waiting()


def _do_chores(service: HookService, received: Received) -> None:
    """With no warm process to leave them to, they are done after the reply, when nobody waits."""
    if isinstance(received.event, Reply):
        service.tick_if_due()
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
