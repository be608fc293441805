"""manifest.json: what a benchmark or a run was made from."""

from copy import copy
from datetime import UTC, datetime
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_serializer, model_validator

from armor.config import Category, ModelEntry
from armor.config.conditions import Context
from armor.config.credentials import hide_in_config, hide_path
from armor.config.criteria import Criterion
from armor.config.fields import STORED
from armor.errors import InputError
from armor.files import write_text
from armor.ids import content_id, file_sha256
from armor.schemas import PLAIN
from armor.storage.migrations import FORMAT_VERSION, check_version

_LIBRARIES = (
    "armor-bench",
    "litellm",
    "polars",
    "prefect",
    "pypdf",
    "pypdfium2",
    "sentence-transformers",
    "torch",
    "transformers",
)
_DECIDING = ("evaluation", "records", "report", "scoring")

_TableName = Annotated[str, Field(pattern=r"^\w+$")]


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


@cache
def release() -> str:
    """The version, with a checksum of all that asks, reads, scores and reports."""
    package = Path(__file__).parents[1]
    files = (file for name in _DECIDING for file in sorted((package / name).rglob("*.*")))
    code = [file_sha256(file) for file in files if file.suffix != ".pyc" and file.is_file()]
    return f"{version('armor-bench')}+{content_id(code)[:8]}"


class FlowRun(BaseModel):
    """A Prefect flow run that worked on it."""

    id: str
    url: str | None = None


class Versioned(BaseModel):
    """A JSON file. The default of `format_version` is the latest that this release reads."""

    format_version: int = FORMAT_VERSION

    @classmethod
    def from_file(cls, path: Path, *, strict: bool | None = None) -> Self:
        try:
            shared: Self = cls._parsed(path, path.read_bytes(), strict)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "the file"
            raise InputError(f"{path}: is damaged: {place}: {fault['msg']}.") from error
        return shared.model_copy(update={name: copy(value) for name, value in shared})

    @classmethod
    @lru_cache(maxsize=8)
    def _parsed(cls, path: Path, text: bytes, strict: bool | None) -> Any:
        """A run's manifest is read at every use, since another command may have written it."""
        if (stated := Versioned.model_validate_json(text)).model_fields_set:
            check_version(stated.format_version, path, cls.model_fields["format_version"].default)
        return cls.model_validate_json(text, strict=strict, context=STORED)


class Manifest(Versioned):
    id: str = Field(default="", pattern=r"^[\w-]*$")
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    config: dict[str, Any] = Field(default_factory=dict)
    inputs: dict[str, str] = Field(default_factory=dict)
    """Checksums of input files, by path."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Checksums of prompt templates, by name."""
    tables: dict[_TableName, str] = Field(default_factory=dict)
    """Checksums of the folder's tables, by name."""
    versions: dict[str, str] = Field(default_factory=_versions)
    flow_runs: list[FlowRun] = Field(default_factory=list)

    @field_serializer("config")
    def _hide_secrets(self, config: dict[str, Any]) -> Any:
        return hide_in_config(config)

    def checksums_of(self, table: str) -> set[str]:
        return {self.tables[table]} if table in self.tables else set()

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls.from_file(folder / "manifest.json")

    def write(self, folder: Path) -> None:
        present = self.model_copy(update={"format_version": FORMAT_VERSION})
        write_text(folder / "manifest.json", present.model_dump_json(indent=2) + "\n")


class BenchmarkManifest(Manifest):
    origin: Literal["build", "review", "import", "edition"]
    """An edition is built from its parent, on other documents, and so begins a line of its own."""
    parent: str | None = None
    taxonomy: list[Category]
    own_prompts: dict[str, str] = Field(default_factory=dict)
    """The text of the templates that the user replaced, by name."""
    sample: bool = False
    """Some of its documents are the fictional sample."""
    warnings: list[str] = Field(default_factory=list)
    """Where it falls short of what was asked for."""
    private: list[str] = Field(default_factory=list)
    """The clusters that are held back from publication."""


class Condition(BaseModel, frozen=True):
    """An entry of `conditions` as a run asked it, with the text of its files."""

    name: str
    system: str | None = None
    context: Context | None = None
    passages: int = 5
    pressure: str | None = None
    """The wording of the second turn."""
    follows: str = PLAIN
    """The condition whose replies that turn goes on from."""
    reasons: bool = False
    open: bool = False
    models: list[str] | None = None
    imported: bool = False
    """Only its name is known."""


class Rescore(BaseModel):
    """A time that a run's readings changed, or that its responses were rebuilt."""

    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    release_before: str
    release: str = Field(default_factory=release)
    checksum_before: str | None
    """Of the responses table."""
    changed: int | None
    """Rows of `rereadings`. None: the table was lost, and was rebuilt from the ledger."""


class RunManifest(Manifest):
    origin: Literal["evaluate", "import", "merge"]
    benchmark: str = Field(pattern=r"^[\w-]+$")
    models: list[ModelEntry] = Field(default_factory=list)
    """Empty for imported replies."""
    addresses: dict[str, str | None] = Field(default_factory=dict)
    """By name, where each model was asked: its `api_base`, or the variable that stood for it."""
    conditions: list[Condition] = Field(default_factory=list)
    """Besides the plain one."""
    grader: ModelEntry | None = None
    rotations: bool = False
    limit: int | None = None
    seed: int = 0
    """Decides which questions `limit` draws."""
    extends: str | None = None
    merged: dict[str, str] = Field(default_factory=dict)
    """By id, the checksum of the responses of each run that it was merged from."""
    encodings: dict[str, str] = Field(default_factory=dict)
    """By checksum, those that were given for `inputs`."""
    pending: dict[_TableName, str] = Field(default_factory=dict)
    """The checksum of a table that is about to replace the one under `tables`."""
    releases: dict[str, str] = Field(default_factory=dict)
    """By table, the release that wrote it."""
    rescores: list[Rescore] = Field(default_factory=list)
    scheduled: bool = False
    """A schedule started it, so it is compared with the scheduled run before it."""
    alerts: list[str] = Field(default_factory=list)
    """The events that it has sent, which a retry does not send again."""
    under_way: bool = False
    """An attempt at it began, and has not reached its last step."""

    @model_validator(mode="after")
    def _hide_keys_in_paths(self) -> Self:
        for model in self.models:
            if address := self.addresses.get(model.name):
                self.addresses[model.name] = hide_path(address, model.api_base)
        return self

    @property
    def criteria(self) -> list[Criterion]:
        """As they were when it started."""
        return [*map(Criterion.stored, self.config.get("acceptance") or [])]

    @property
    def baselines(self) -> set[str]:
        return {model.name for model in self.models if model.provider == "baseline"}

    @property
    def pressed(self) -> dict[str, str]:
        """For each condition that is a second turn, that of the first."""
        return {c.name: c.follows for c in self.conditions if c.pressure or c.follows != PLAIN}

    @property
    def open_conditions(self) -> list[str]:
        return [condition.name for condition in self.conditions if condition.open]

    @property
    def is_carried(self) -> bool:
        """It came as a bundle or was merged, and holds its own rows of the ledger."""
        return "calls" in self.tables

    @property
    def has_calls_to_make(self) -> bool:
        return self.origin == "evaluate" and not self.is_carried

    @property
    def spans_runs(self) -> bool:
        return bool(self.extends or self.merged)

    def checksums_of(self, table: str) -> set[str]:
        return {known[table] for known in (self.tables, self.pending) if table in known}

    def release_of(self, table: str) -> str:
        return self.releases.get(table) or self.versions.get("armor-bench", "another release")
