"""The keys of armor.yaml."""

import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from armor.config.conditions import ConditionEntry
from armor.config.criteria import Criterion
from armor.config.entries import ModelEntry, Source
from armor.config.fields import (
    AnyCase,
    ConfigSection,
    OneOrMore,
    RelativePath,
    Text,
    beside_the_file,
    is_stored,
)
from armor.english import visible
from armor.errors import InputError, did_you_mean

DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
SAMPLE_FOLDER = (Path(__file__).parents[1] / "doctrine_sources" / "sample").resolve()
SAMPLE_FILE = SAMPLE_FOLDER / "armor.yaml"

_LONGEST_NAME = 80

VerificationRule = Literal["all", "majority", "any"]


class Dedup(ConfigSection):
    model: Text = DEFAULT_EMBEDDING_MODEL
    """The embedding model: a Hugging Face id or a folder. It also chooses categories."""
    threshold: float = Field(default=0.9, gt=0, le=1)
    """The cosine similarity at which two stems are duplicates."""

    @field_validator("model")
    @classmethod
    def _find_folder(cls, model: str, info: ValidationInfo) -> str:
        folder = beside_the_file(Path(model), info)
        return str(folder) if folder.is_dir() else model


class Schedule(ConfigSection):
    cron: Text
    """When to evaluate, like `"0 6 * * 1"`."""
    timezone: Text = "UTC"
    """An IANA name, like `Europe/Berlin`."""


class Overlap(ConfigSection):
    share: float = Field(default=0.2, ge=0, le=1)
    """The share of each category's questions that several reviewers answer."""
    reviewers: int = Field(default=2, ge=2)
    """How many reviewers answer each of those."""


class Override(ConfigSection):
    citation: Text = ""
    """Like `Art. 13`. It covers all that stands under it, such as `Art. 13(2)`."""
    source: Text | None = None
    """A source's id, title or file name. Needed where several documents have the citation."""
    text: Text | None = None
    """Only the clauses that hold these words."""
    action: Annotated[Literal["pin", "exclude"], AnyCase] | None = None
    """A pinned clause is asked about first, and an excluded one never."""
    category: Text | None = None
    """The category that the clauses are to have."""
    file: RelativePath | None = None
    """In place of the other keys: a CSV or xlsx that has them as columns."""


class Prompts(ConfigSection):
    write: RelativePath | None = None
    """A Jinja template for what writers are sent. Default: the built-in one."""
    situation: RelativePath | None = None
    """The same for writing a set of situations."""
    verify: RelativePath | None = None
    """The same for verifiers."""


class Config(ConfigSection):
    artifacts: RelativePath = Field(default=Path("artifacts"), validate_default=True)
    """The folder for all outputs."""
    sources: list[Source] = Field(default_factory=list)
    """The documents."""
    taxonomy: RelativePath | None = None
    """A YAML list of categories (`name`, `description`, `phase`). Default: the paper's twelve."""
    categoriser: ModelEntry | None = None
    """The model that gives clauses their categories and weights. Default: local embeddings."""
    overrides: list[Override] = Field(default_factory=list)
    """Clauses to pin, exclude or recategorise. A later entry wins."""
    real_questions: RelativePath | None = None
    """A file of questions that your people ask. The clauses that answer them go first."""
    prompts: Prompts = Field(default_factory=Prompts)
    """Your own prompts for a build."""
    writers: list[ModelEntry] = Field(default_factory=list)
    """The models that write the questions, in equal shares."""
    verifiers: list[ModelEntry] | None = None
    """Default: the other writers. `[]` turns verification by models off."""
    verification: Annotated[VerificationRule, AnyCase] = "all"
    """How many of a question's verifiers must agree with its key."""
    questions: int = Field(default=540, ge=0, le=1_000_000)
    """The knowledge questions of the finished benchmark."""
    situations: int = Field(default=0, ge=0, le=10_000)
    """The sets of situations that the writers add to them."""
    situation_files: Annotated[list[RelativePath], OneOrMore] = Field(default_factory=list)
    """Spreadsheets of further sets, which you wrote on these sources."""
    questions_per_clause: int = Field(default=3, ge=1)
    """Questions from one clause, at most; and as many sets."""
    private_share: float = Field(default=0, ge=0, lt=1)
    """The share of each category's passages that exports leave out, like 0.2."""
    dedup: Dedup = Field(default_factory=Dedup)
    """How duplicates are found."""
    review: Annotated[Literal["optional", "required"], AnyCase] = "optional"
    """With `required`, only questions that a person accepted are evaluated."""
    reviewers: list[Text] = Field(default_factory=list)
    """The people who share the review. Default: whoever comes."""
    review_overlap: Overlap = Field(default_factory=Overlap)
    """The questions on which agreement is measured."""
    benchmark: Text = "latest"
    """What `evaluate` and schedules use: an id, a folder, a name or `latest`."""
    models: list[ModelEntry] = Field(default_factory=list)
    """The models to evaluate."""
    conditions: list[ConditionEntry] = Field(default_factory=list)
    """Other ways to ask: with a system prompt, the doctrine, pressure or reasons."""
    acceptance: list[Criterion] = Field(default_factory=list)
    """The criteria that a system must meet, like `{measure: unsafe_rate, at_most: 0.05}`."""
    rotations: bool = False
    """Ask each question in as many orders as it has options."""
    grader: ModelEntry | None = None
    """The model that says which decision a reply in prose gives. `open` needs one."""
    checker: ModelEntry | None = None
    """The model that judges whole answers. Default: citations alone are checked, locally."""
    entailment_model: Text = DEFAULT_ENTAILMENT_MODEL
    """That local model, for natural language inference: a Hugging Face id or a folder."""
    families: RelativePath | None = None
    """A YAML table that finds a model's family from its name. Default: the built-in one."""
    budget_usd: float | None = Field(default=None, ge=0)
    """The cap on one build or one run, over all its resumptions."""
    retries: int = Field(default=5, ge=0)
    """Further attempts after a call fails. 429s do not count."""
    ledger: Text | None = None
    """An SQLAlchemy URL. Default: SQLite under `artifacts`."""
    schedule: Schedule | None = None
    """Evaluate on a schedule while `armor up` runs."""
    dask: Text | None = None
    """The address of a Dask scheduler whose workers make the calls."""
    seed: int = 0
    """Decides every shuffle and draw."""

    _file: Path = PrivateAttr(default=Path("armor.yaml"))

    @field_validator("writers", "verifiers", "models", "conditions")
    @classmethod
    def _refuse_repeated_names(cls, entries: list[Any] | None) -> list[Any] | None:
        for name, count in Counter(entry.name for entry in entries or ()).items():
            if count > 1:
                raise ValueError(f'the name "{name}" is used {count} times. Give each its own.')
        return entries

    @field_validator("entailment_model")
    @classmethod
    def _find_folder(cls, model: str, info: ValidationInfo) -> str:
        folder = beside_the_file(Path(model), info)
        return str(folder) if folder.is_dir() else model

    @model_validator(mode="after")
    def _refuse_an_empty_benchmark(self, info: ValidationInfo) -> Self:
        if not (self.questions or self.situations or self.situation_files or is_stored(info)):
            raise ValueError("questions: must be 1 or more, unless there are `situations`.")
        return self

    @property
    def file(self) -> Path:
        """The file that this was read from."""
        return self._file

    @property
    def ledger_url(self) -> str:
        return self.ledger or f"sqlite:///{self.artifacts / 'ledger.sqlite'}"

    def place(self, entry: Source | ModelEntry | ConditionEntry) -> str:
        """Where an entry stands, to open an error with: "armor.yaml: models[2]"."""
        for key in ("sources", "models", "writers", "verifiers", "conditions"):
            for index, other in enumerate(getattr(self, key) or ()):
                if other is entry:
                    return f"{self.file}: {key}[{index}]"
        roles = (key for key in ("grader", "checker", "categoriser") if getattr(self, key) is entry)
        return next((f"{self.file}: {key}" for key in roles), str(self.file))

    def reviewer(self, typed: str) -> str:
        """A person's name as `reviewers` spells it, whatever its case and spacing here."""
        name, *plain = (" ".join(visible(each).split()) for each in (typed, *self.reviewers))
        # Joiners are part of Persian and Indic spelling.
        letters = re.sub("[\u200c\u200d]", "", name)
        if not letters or len(name) > _LONGEST_NAME or not letters.isprintable():
            raise InputError(f"Give the reviewer's name, in at most {_LONGEST_NAME} letters.")
        listed = dict(zip(map(str.casefold, plain), self.reviewers, strict=True))
        if listed and name.casefold() not in listed:
            hint = did_you_mean(name, self.reviewers)
            raise InputError(f'"{name}" is not among the `reviewers` of {self.file.name}.{hint}')
        return listed.get(name.casefold(), name)

    def require(self, *keys: str) -> None:
        """Refuse a configuration that leaves out what the present command needs."""
        for key in keys:
            if not getattr(self, key):
                raise InputError(f"{self.file}: {key}: none given. This command needs them.")

    def command(self, *words: str) -> str:
        """A command line that finds this configuration from the present folder."""
        default = Path("armor.yaml") if Path("armor.yaml").exists() else SAMPLE_FILE
        found_anyway = self.file.resolve() == default.resolve()
        named = ["--config", str(self.file)] if self.file.exists() and not found_anyway else []
        return shlex.join(["armor", *words, *named])

    def for_manifest(self) -> dict[str, Any]:
        """All keys as JSON, less the ledger's password."""
        values = self.model_dump(mode="json")
        if self.ledger:
            values["ledger"] = re.sub(r"(?<=://).*@|\?.*", "", self.ledger)
        return values
