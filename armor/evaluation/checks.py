"""What must hold before a run's first call. Nothing here starts a server or imports Prefect."""

from importlib.util import find_spec

from armor.config import Config
from armor.errors import InputError
from armor.evaluation.acceptance import check_criteria
from armor.evaluation.conditions import chosen_conditions
from armor.evaluation.grader import grader_of
from armor.evaluation.plan import Plan
from armor.models.checks import check_models
from armor.models.templates import lost_part

WORKER_KEYS = (
    "Keys come from the worker's environment: export them where `armor up` or the worker is "
    "started, and start it again."
)


def check_calls(config: Config, plan: Plan | None = None, *, keys: bool = True) -> None:
    """Check the models that a plan will call or, before there is one, all of them."""
    if plan is None:
        config.require("models")
        chosen_conditions(config)
    if not (plan and plan.manifest.id):
        check_criteria(config, plan.benchmark if plan else None)
    if config.families:
        from armor.scoring.circularity import load_families

        load_families(config.families)
    _check_cluster(config)
    # It is called from here, whoever makes the other calls.
    if grader := grader_of(plan.manifest, config) if plan else config.grader:
        check_models(config, [grader], keys=keys)
    keys = keys and not config.dask
    models = plan.models_to_call if plan else config.models
    check_models(config, [model for model in models if model in config.models], keys=keys)
    if plan and (own := [model for model in models if model not in config.models]):
        # A run keeps its models after the configuration has changed or dropped them.
        as_run = config.model_copy(update={"models": plan.manifest.models})
        as_run._file = config.artifacts / "runs" / plan.manifest.id / "manifest.json"
        check_models(as_run, own, keys=keys)
    if plan:
        _check_templates(config, plan)


def is_about_keys(fault: str) -> bool:
    return ".api_key_env: " in fault or " is not set. Export it" in fault


def _check_templates(config: Config, plan: Plan) -> None:
    for model, rows in plan.calls:
        for condition in plan.manifest.conditions if model.request else ():
            roles = ["system"] * bool(condition.system) + ["assistant"] * bool(condition.pressure)
            if condition.name in rows["condition"] and (fault := lost_part(model.request, roles)):
                raise InputError(
                    f"{config.place(model)}.request: {fault} The condition "
                    f'"{condition.name}" sends one; its `models` can leave "{model.name}" out.'
                )


def _check_cluster(config: Config) -> None:
    if not config.dask:
        return
    if not config.ledger_url.startswith("postgresql"):
        raise InputError(
            f"{config.file}: ledger: `dask` needs a ledger that every worker reaches. "
            "Set it like `ledger: postgresql://armor@db.example.org/armor`."
        )
    if not find_spec("prefect_dask"):
        raise InputError(
            f"{config.file}: dask: needs prefect-dask. In the checkout: pip install '.[cluster]'"
        )
