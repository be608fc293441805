"""A Prefect flow that sends no telemetry and opens no server to others, whoever calls it."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, ParamSpec, TypeVar

from prefect import Flow
from prefect.context import FlowRunContext, TaskRunContext
from prefect.settings import get_current_settings, temporary_settings

P = ParamSpec("P")
R = TypeVar("R")

# Prefect's own limit of 20 s is less than its temporary server takes on a busy machine.
_SECONDS_TO_START = 300


def flow(**options: Any) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """As `prefect.flow(**options)`."""

    def decorate(function: Callable[P, R]) -> Flow[P, R]:
        _skip_milestones()
        return _UntrackedFlow(function, **options)

    return decorate


class _UntrackedFlow(Flow[P, R]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        _skip_milestones()
        settings = get_current_settings()
        # A flow of the caller's has its server, and this one belongs on the same.
        has_server = settings.api.url or FlowRunContext.get() or TaskRunContext.get()
        if has_server or not settings.server.ephemeral.enabled:
            return super().__call__(*args, **kwargs)
        with temporary_settings(_temporary_server()):
            return super().__call__(*args, **kwargs)

    def with_options(self, **options: Any) -> Flow[P, R]:
        copy = super().with_options(**options)
        # Prefect makes a plain Flow, whatever the class of the original.
        copy.__class__ = type(self)
        return copy


@cache
def _temporary_server() -> dict[Any, str]:
    """Starts one until Python ends, and gives the settings that lead to it.

    It is not Prefect's default one, since the caller's own clients would lack the login.
    """
    from prefect.server.api.server import SubprocessASGIServer

    login = f"armor:{secrets.token_urlsafe()}"
    server = SubprocessASGIServer(SubprocessASGIServer().find_available_port())
    with temporary_settings(
        {"server.analytics_enabled": False, "server.api.auth_string": login},
        set_defaults={"server.ephemeral.startup_timeout_seconds": _SECONDS_TO_START},
    ):
        server.start()
    return {"api.url": server.api_url, "api.auth_string": login}


def _skip_milestones() -> None:
    """Prefect reports a first flow, run and deployment, unless its home notes them as past.

    Its only switch is DO_NOT_TRACK, which would have to stay in the environment for the whole run.
    """
    # The module is private to Prefect, and a release that moves it must still run flows.
    with suppress(ImportError):
        from prefect._internal.analytics import milestones

        for milestone in milestones.ALL_MILESTONES:
            if not milestones.has_reached_milestone(milestone):
                milestones.mark_milestone(milestone)
