"""`--submit`: start a deployment and follow it, so that the UI can retry it."""

import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from armor.config import Config
from armor.errors import InputError, WorkRemains
from armor.evaluation.checks import WORKER_KEYS, is_about_keys
from armor.operations.environment import WORK_POOL
from armor.operations.server import port_of_up, prefect_server
from armor.terminal import log

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient
    from prefect.client.schemas import FlowRun

_SECONDS_BETWEEN_LOOKS = 0.5
_WAITING = "AwaitingBatches"
_LATE = (
    "No worker has taken it yet: each is busy, or none runs. On a server of your own, start one "
    f"with: prefect worker start --pool {WORK_POOL}"
)
_RAISED = re.compile(r"Flow run encountered an exception: (\w+): (.*)", re.DOTALL)


def submit(flow: str, config: Config, **parameters: object) -> str:
    """Returns the folder that the flow would, and raises what it would."""
    if not (os.environ.get("PREFECT_API_URL") or port_of_up(config.artifacts)):
        raise InputError(
            f"--submit: `armor up` is not running for {config.artifacts}. "
            "Start it in another terminal, or leave the option out."
        )
    with prefect_server(config):
        from prefect.client.orchestration import get_client
        from prefect.utilities.urls import url_for

        with get_client(sync_client=True) as client:
            flow_run = _start(client, flow, {"config": str(config.file.resolve())} | parameters)
            address = url_for("flow-run", obj_id=flow_run.id)
            log.info("Submitted: %s", address)
            try:
                flow_run = _follow(client, flow_run)
            except KeyboardInterrupt:
                raise WorkRemains(f"It goes on. Watch or cancel it at {address}") from None
        return _folder(flow_run, str(address))


def _start(client: "SyncPrefectClient", flow: str, parameters: Mapping[str, object]) -> "FlowRun":
    from prefect.exceptions import ObjectNotFound

    try:
        deployment = client.read_deployment_by_name(f"{flow}/{flow}")
    except ObjectNotFound:
        raise InputError(
            f"--submit: the Prefect server has no deployment {flow}/{flow}. Wait until `armor up` "
            "prints its address or, for a server of your own, run: prefect deploy --all"
        ) from None
    return client.create_flow_run_from_deployment(deployment.id, parameters=dict(parameters))


def _follow(client: "SyncPrefectClient", flow_run: "FlowRun") -> "FlowRun":
    """Print armor's lines of its log until it ends or pauses."""
    from prefect.client.schemas.filters import LogFilter

    its_log = LogFilter.model_validate({"flow_run_id": {"any_": [flow_run.id]}})
    lines_read = 0
    while True:
        state_before = flow_run.state_name
        flow_run = client.read_flow_run(flow_run.id)
        if flow_run.state_name == "Late" != state_before:
            log.warning(_LATE)
        if flow_run.state_name == _WAITING != state_before:
            log.info("It waits for batches, which can take a day. Ctrl-C leaves it waiting.")
        while lines := client.read_logs(its_log, offset=lines_read):
            lines_read += len(lines)
            for line in lines:
                if line.name == log.name:
                    log.log(line.level, "%s", line.message)
        state = flow_run.state
        if state and (state.is_final() or state.is_paused()) and state.name != _WAITING:
            return flow_run
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _folder(flow_run: "FlowRun", address: str) -> str:
    from armor.tasks.flow_runs import remembered

    state = flow_run.state
    assert state is not None
    known = {"run": remembered("run", flow_run), "benchmark": remembered("benchmark", flow_run)}
    if state.is_completed():
        return str(known["run"] or known["benchmark"])
    result = {key: Path(folder) for key, folder in known.items() if folder}
    if state.is_paused():
        raise WorkRemains(
            "The flow run is paused. If it awaits review: armor review serve, then: "
            f"armor review apply. Then choose Resume in the ⋮ menu at {address}",
            result,
        )
    raised = _RAISED.fullmatch(state.message or "")
    kind, message = raised.groups() if raised else ("", state.message or "")
    if WORKER_KEYS not in message and (is_about_keys(message) or "wrong key" in message):
        message += f"\n{WORKER_KEYS}"
    if kind == InputError.__name__:
        raise InputError(message)
    raise WorkRemains(
        f"{message}\nThe flow run is {state.name}. Retry is in the ⋮ menu at {address}", result
    )
