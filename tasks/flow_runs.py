"""The flow run that the present code is part of: its log, and what it remembers.

Retry and Resume start a flow from its first line, under the same id. Labels on the flow run
tell it which benchmark and which run are its own.
"""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from logging.handlers import MemoryHandler
from typing import Literal
from uuid import UUID, uuid4

from prefect.client import schemas
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, SyncClientContext, TaskRunContext
from prefect.exceptions import Pause
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run as current
from prefect.states import Paused, Suspended
from prefect.utilities.urls import url_for

from armor.errors import InputError
from armor.evaluation.checks import WORKER_KEYS, is_about_keys
from armor.storage.folders import Run
from armor.storage.manifests import FlowRun
from armor.terminal import log

Label = Literal["benchmark", "build", "run"]

_SECONDS_BETWEEN_LOOKS = 0.2

whole_command: ContextVar[Sequence[str]] = ContextVar("whole_command", default=())
"""For a subflow: the words of the command that does its work and its parent's."""


def this_flow_run() -> schemas.FlowRun:
    context = FlowRunContext.get()
    if context is None or context.flow_run is None:
        raise RuntimeError("This is called outside a flow.")
    return context.flow_run


def remember(label: Label, value: str, flow_run: UUID | None = None) -> None:
    with SyncClientContext.get_or_create() as context:
        labels: schemas.objects.KeyValueLabels = {f"armor.{label}": value}
        context.client.update_flow_run_labels(flow_run or this_flow_run().id, labels)


def remember_build(job: str) -> None:
    """On the flow run of the whole command, whose hook cancels the job's batches."""
    remember("build", job, current.parent_flow_run_id if whole_command.get() else None)


def remember_run(run: Run) -> None:
    """Make a run this flow run's own, and name the flow run after it."""
    remember("run", str(run.path))
    with SyncClientContext.get_or_create() as context:
        context.client.set_flow_run_name(this_flow_run().id, run.id)


def remembered(label: Label, flow_run: schemas.FlowRun | None = None) -> str | None:
    value = (flow_run or this_flow_run()).labels.get(f"armor.{label}")
    return str(value) if value else None


def signature() -> FlowRun:
    """For a manifest. Its id stays the same when the UI's Retry runs the flow again."""
    return FlowRun(id=current.id, url=url_for("flow-run", obj_id=current.id))


def way_to_retry() -> str:
    return "Press Retry in the Prefect UI" if _is_deployed() else ""


@contextmanager
def as_part_of(*command: str) -> Iterator[None]:
    token = whole_command.set(command)
    try:
        yield
    finally:
        whole_command.reset(token)


def _is_deployed() -> bool:
    """A subflow has no deployment of its own, and its parent's Retry runs it again."""
    return bool(this_flow_run().deployment_id or current.parent_deployment_id)


def suspend(reason: str, name: str = "Suspended", key: str | None = None) -> None:
    """End this process, until Resume. Prefect's own function for it takes no message.

    Returns only if the server refuses, as it does for a flow run that is being cancelled.
    """
    # A new key each time makes a Resume that comes too early pause again.
    paused: schemas.State[None] = Paused(
        name=name, message=reason, reschedule=True, pause_key=key or uuid4().hex
    )
    with SyncClientContext.get_or_create() as context:
        state = context.client.set_flow_run_state(this_flow_run().id, paused).state
    if state and state.is_paused():
        raise Pause(state=state)


@contextmanager
def stopping_on_pause(stop: Callable[[], object]) -> Iterator[None]:
    """Prefect itself looks only between tasks, and one task may be thousands of paid calls."""
    context = FlowRunContext.get()
    assert context is not None
    try:
        with _on_pause(stop):
            yield
    finally:
        if context.flow_run_suspension_request.is_requested():
            log.warning("Paused. No stored reply is lost. Press Resume in the Prefect UI to go on.")
            context.flow_run_suspension_request.raise_if_requested()


@contextmanager
def _on_pause(action: Callable[[], object]) -> Iterator[None]:
    """Calls `action`, from another thread, when the user presses Pause in the UI."""
    context = FlowRunContext.get()
    assert context is not None
    pause, ended = context.flow_run_suspension_request, threading.Event()

    def watch() -> None:
        while not (pause.is_requested() or ended.wait(_SECONDS_BETWEEN_LOOKS)):
            pass
        if pause.is_requested():
            action()

    watcher = threading.Thread(target=copy_context().run, args=[watch], daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _lift_time_limit() -> None:
    """The UI gives every pause one, after which the flow run fails and cannot be resumed."""
    with get_client(sync_client=True) as client:
        flow_run = client.read_flow_run(this_flow_run().id)
        if flow_run.state and flow_run.state.state_details.pause_timeout:
            client.set_flow_run_state(flow_run.id, Suspended(), force=True)


@contextmanager
def attempt() -> Iterator[None]:
    """Around a flow's work: a pause lasts until Resume, and a missing key is named the worker's."""
    try:
        with _on_pause(_lift_time_limit):
            yield
    except InputError as error:
        if _is_deployed() and is_about_keys(str(error)) and WORKER_KEYS not in str(error):
            raise InputError(f"{error}\n{WORKER_KEYS}") from None
        raise


@contextmanager
def forwarded(kept: MemoryHandler) -> Iterator[None]:
    """Sends to the UI what was logged outside the flow run, before the block and during it."""

    def forward() -> None:
        kept.setTarget(_to_the_ui)
        kept.flush()
        kept.setTarget(None)

    kept.addFilter(lambda record: not _inside_a_run(record))
    forward()
    try:
        yield
    finally:
        forward()


def _inside_a_run(_: logging.LogRecord) -> bool:
    return bool(FlowRunContext.get() or TaskRunContext.get())


# Done on import, so that the library's log reaches the UI from any worker that loads a flow.
_to_the_ui = APILogHandler()
_to_the_ui.addFilter(_inside_a_run)
log.addHandler(_to_the_ui)
log.setLevel(logging.INFO)
