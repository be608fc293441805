"""How a flow run waits for batches.

A deployment's is paused, and holds no process. Prefect runs nothing when a paused flow run is
cancelled, so one of `watch-batches` looks now and then, and resumes it or cancels its batches.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.exceptions import ObjectNotFound, Pause
from prefect.states import Failed, Scheduled

from armor.config import Config, load_config
from armor.errors import BatchesRunning, InputError, WorkRemains
from armor.models.batches.ledger import open_batches
from armor.tasks import artifacts
from armor.tasks.flow_runs import remembered, suspend, this_flow_run
from armor.workspace.batches import all_running, cancel

_WATCHER = "watch-batches/watch-batches"
_SOONEST_LOOK_S = 15
_LATEST_LOOK_S = 300


@contextmanager
def awaiting_batches(config: Config, wait: bool) -> Iterator[bool]:
    """Yields whether the block is to wait in this process."""
    this, watcher = this_flow_run(), None
    if wait and this.deployment_id:
        with get_client(sync_client=True) as client, suppress(ObjectNotFound):
            watcher = client.read_deployment_by_name(_WATCHER)
    if watcher is None:
        yield wait
        return
    try:
        yield False
    except BatchesRunning as remains:
        if not (batches := open_batches(config, remains.job)):
            raise
        rows = [batch.facts() for batch in batches]
        artifacts.table("batches", rows, "The batches that were at their providers")
        key, titles = uuid4().hex, "; ".join(batch.title for batch in batches)
        try:
            suspend(
                f"It resumes by itself when one of these ends: {titles}", "AwaitingBatches", key
            )
        except Pause:
            parameters = {
                "config": str(config.file.resolve()),
                "waiting": str(this.id),
                "pause_key": key,
                "batches": [batch.id for batch in batches],
            }
            with get_client(sync_client=True) as client:
                client.create_flow_run_from_deployment(
                    watcher.id,
                    name=f"batches of {client.read_flow_run(this.id).name}",
                    parameters=parameters,
                    state=_next_look(0),
                )
            raise
        raise


def left_in_batches(remains: BatchesRunning, kind: StateType) -> State[Any]:
    """How a step or a subflow ends that only waits. Its caller raises `remains` again."""
    message = "It runs again when its batches have ended."
    return State(type=kind, name="InBatches", message=message, data=remains)


def look_after(config: str, waiting: UUID, pause_key: str, batches: list[str]) -> None:
    """One look. While all goes on, the present flow run is scheduled for the next."""
    with get_client(sync_client=True) as client:
        state = client.read_flow_run(waiting).state
        if state and (state.is_cancelled() or state.is_cancelling()):
            settings = load_config(config)
            cancel(settings, [batch for batch in open_batches(settings) if batch.id in batches])
            return
        # Someone may have resumed it, and its next pause has a watcher of its own.
        if state is None or state.state_details.pause_key != pause_key:
            return
        try:
            running = all_running(load_config(config), batches)
        except WorkRemains as cancelled:
            client.set_flow_run_state(waiting, Failed(message=str(cancelled)))
            return
        except InputError:
            # The flow run meets the same fault, and knows what to do about it.
            running = []
        if not running:
            client.resume_flow_run(waiting)
            return
        later = _next_look(min(batch.age_s for batch in running))
        client.set_flow_run_state(this_flow_run().id, later)
    # As Prefect's own suspension does: the process ends, and proposes no final state.
    raise Pause(state=later)


def cancel_batches(flow: object, flow_run: FlowRun, state: State[object]) -> None:
    """A hook, for a flow run that is cancelled while it runs: batches may be out by then."""
    with get_client(sync_client=True) as client:
        labelled = client.read_flow_run(flow_run.id)
    if job := remembered("run", labelled) or remembered("build", labelled):
        config = load_config(flow_run.parameters.get("config"))
        cancel(config, open_batches(config, Path(job).name))


def _next_look(age_s: float) -> State[None]:
    delay = timedelta(seconds=min(max(age_s / 10, _SOONEST_LOOK_S), _LATEST_LOOK_S))
    return Scheduled(scheduled_time=datetime.now(UTC) + delay)
