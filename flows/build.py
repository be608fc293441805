"""From doctrine to a benchmark."""

from prefect.client.schemas.objects import StateType

from armor.errors import BatchesRunning
from armor.flows import flow
from armor.review.gate import standing
from armor.tasks.batches import awaiting_batches, cancel_batches, left_in_batches
from armor.tasks.building import publish_benchmark
from armor.tasks.caching import StepCache
from armor.tasks.flow_runs import (
    attempt,
    remember_build,
    stopping_on_pause,
    way_to_retry,
    whole_command,
)
from armor.workspace import Workspace
from armor.workspace.building import building


@flow(name="build", on_cancellation=[cancel_batches])
def build(
    config: str | None = None, top_up: bool = False, wait: bool = True, earlier: str | None = None
) -> str:
    """Cut the sources into clauses, and have questions written, verified and deduplicated.

    Args:
        config: The configuration file. Default: armor.yaml in the working folder.
        top_up: Keep the latest benchmark's questions, and write only those that it lacks.
        wait: Wait for batches. If not, the flow run fails, and a retry collects them.
        earlier: A benchmark of an earlier edition of the sources. What still holds is carried over.
    """
    workspace = Workspace(config)
    try:
        with (
            attempt(),
            awaiting_batches(workspace.config, wait) as here,
            building(
                workspace.config,
                top_up=top_up,
                earlier=workspace.benchmark(earlier) if earlier else None,
                retry=way_to_retry(),
                command=whole_command.get(),
                wait=here,
            ) as work,
            stopping_on_pause(work.stop),
        ):
            remember_build(work.job.id)
            draft = work.draft(StepCache(workspace.store.cache).run)
            built = publish_benchmark(work, draft)
    except BatchesRunning as remains:
        if not whole_command.get():
            raise
        # Prefect takes a returned state as the flow run's own, and raises a cancelled one's data
        # in the parent, which then waits.
        return left_in_batches(remains, StateType.CANCELLED)  # type: ignore[return-value]
    # As built, an edition still has the questions that wait for a reviewer.
    return str((standing(workspace.store, built, workspace.config) if earlier else built).path)
