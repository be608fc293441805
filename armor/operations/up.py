"""`armor up`: a server with the UI, the workspace's deployments, and a worker kept alive."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING
from zoneinfo import available_timezones

from httpx import HTTPError

from armor.config import Config
from armor.errors import InputError, WorkRemains, did_you_mean
from armor.evaluation.checks import check_calls
from armor.operations.child_processes import Child, child
from armor.operations.environment import client_settings, import_prefect, prefect_home
from armor.operations.server import (
    announced,
    listen,
    make_home,
    own_server,
    port_of_up,
    refuse_second_up,
)
from armor.review.gate import frozen_benchmark
from armor.terminal import log

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient

_WORKER_SETTINGS = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO",
    "PREFECT_WORKER_QUERY_SECONDS": "1",
    "PREFECT_WORKER_PREFETCH_SECONDS": "0",
}
_SECONDS_BETWEEN_LOOKS = 0.5


def serve(config: Config, port: int, on_ready: Callable[[int], None]) -> None:
    """Returns after Ctrl-C, once every process has stopped. `on_ready` gets the port."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    make_home(config.artifacts)
    refuse_second_up(port_of_up(config.artifacts))
    if os.environ.get("PREFECT_API_URL"):
        log.warning("PREFECT_API_URL is set: commands in this shell use that server, not this one.")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(listen(port))
        port = listener.getsockname()[1]
        check_schedule(config)
        stack.enter_context(announced(config.artifacts, port))
        log.info("Starting the Prefect server.")
        server = stack.enter_context(own_server(config, listener, full=True))
        from prefect.client.orchestration import get_client

        client = stack.enter_context(get_client(sync_client=True))
        _prepare(client, config)
        on_ready(port)
        while True:
            _work(client, config, server, port)
            log.warning("The worker stopped; worker.log may say why. Starting another.")


def _prepare(client: "SyncPrefectClient", config: Config) -> None:
    from armor.operations.deployments import register
    from armor.operations.recovery import drop_missed_runs

    _mark_crashed(client)
    register(client, config)
    if missed := drop_missed_runs(client):
        log.info("Scheduled runs that fell due while nothing ran are left out: %d.", missed)


def _work(client: "SyncPrefectClient", config: Config, server: Child, port: int) -> None:
    """Run one worker for as long as it lasts."""
    from armor.operations.recovery import SilenceWatch

    watch = SilenceWatch(client)
    home = prefect_home(config.artifacts)
    settings = client_settings(config.artifacts, port, port) | _WORKER_SETTINGS
    try:
        with child(
            "armor.operations.worker", [], log=home / "worker.log", settings=settings
        ) as worker:
            while worker.poll() is None:
                if server.poll() is not None:
                    raise WorkRemains(
                        f"The Prefect server stopped; {home / 'server.log'} may say why. "
                        "Start it again with: armor up"
                    )
                # A server that is busy now is asked again later.
                with suppress(HTTPError):
                    watch.look()
                time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        if server.poll() is None:
            _mark_crashed(client)


def _mark_crashed(client: "SyncPrefectClient") -> None:
    from armor.operations.recovery import crash_abandoned_runs

    if crashed := crash_abandoned_runs(client):
        log.warning("Flow runs marked Crashed, which Retry in the UI finishes: %d.", crashed)


def check_schedule(config: Config) -> None:
    """A fault that is found now would otherwise be found by a run that nobody watches."""
    if config.schedule is None:
        return
    zone, zones = config.schedule.timezone, available_timezones()
    if zone not in zones:
        hint = did_you_mean(zone, zones) or " Write it like Europe/Berlin."
        raise InputError(f'{config.file}: schedule.timezone: there is no zone "{zone}".{hint}')
    frozen_benchmark(config)
    check_calls(config)
    import_prefect(config.artifacts)
    from prefect.client.schemas.schedules import CronSchedule

    try:
        CronSchedule(cron=config.schedule.cron)
    except ValueError as error:
        raise InputError(
            f'{config.file}: schedule.cron: "{config.schedule.cron}" is not a cron expression. '
            'Give minute, hour, day, month and weekday, like "0 6 * * 1" for Mondays at 06:00.'
        ) from error
