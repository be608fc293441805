"""Checking texts or a run's replies against the sources, and keeping the findings."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from armor import schemas
from armor.checking import decisions, texts
from armor.checking.checker import Checker
from armor.checking.judge import PROMPT, TRIAL, Judge, failing_of
from armor.checking.rates import outcomes
from armor.checking.texts import Text
from armor.config import Config, ModelEntry
from armor.evaluation.grader import own_names
from armor.files import exclusive
from armor.ids import content_id, file_sha256
from armor.models.calls import Job
from armor.models.checks import check_models
from armor.storage.folders import Run, table_path
from armor.storage.store import Store
from armor.storage.tables import write_table
from armor.terminal import log
from armor.workspace.building import Made, Step, StepRunner, paying


@dataclass(frozen=True)
class Checked:
    findings: pl.DataFrame
    outcomes: dict[str, str]
    """For each text's id, in their order: `pass`, `flag`, `escalate` or `unchecked`."""
    path: Path | None = None
    """The findings' file, if they were kept."""


class Checking:
    def __init__(self, config: Config) -> None:
        config.require("sources")
        if config.checker:
            check_models(config, [config.checker])
        self._config = config
        self._store = Store(config.artifacts)
        self._loading = threading.RLock()
        self._checker: Checker | None = None
        self._is_loaded = False
        self._is_trusted: bool | None = None

    @property
    def checker(self) -> Checker:
        with self._loading:
            self._checker = self._checker or Checker(self._config, self._store.cache)
            return self._checker

    def load(self, advice: str) -> None:
        """So that no later text waits for a model to load, or for the judge's trial."""
        with self._loading:
            if not self._is_loaded:
                model = self._config.checker
                self.checker.load(has_judge=bool(model and self._passes_its_trial(model, advice)))
                self._is_loaded = True

    def of_texts(self, given: Sequence[Text], advice: str, *, keep: bool) -> Checked:
        identity = content_id([vars(text) for text in given])
        found = self._find(given, f"check-{identity}", self._config.models, advice)
        path = (
            table_path(self._store.root / "checks" / identity, schemas.FINDINGS) if keep else None
        )
        checked = self._decided(found, given, path)
        if path:
            write_table(checked.findings, schemas.FINDINGS, path)
        return checked

    def of_run(
        self, run: Run, advice: str, runner: StepRunner = lambda step: step.work()
    ) -> Checked:
        """The run must be held. `runner` may answer from a cache, which holds no decision."""
        config, replies, authors = self._config, texts.of_run(run), run.manifest.models

        def check_replies() -> Made:
            return Made({"findings": self._find(replies, run.id, authors, advice)})

        inputs = [
            content_id([vars(reply) for reply in replies]),
            [[source, file_sha256(source.path)] for source in config.sources],
            [config.checker, authors, file_sha256(PROMPT), file_sha256(TRIAL)],
            [config.dedup.model, config.entailment_model],
        ]
        found = runner(Step(check_replies, inputs)).tables["findings"]
        checked = self._decided(found, replies, table_path(run.path, schemas.FINDINGS))
        run.write(checked.findings, schemas.FINDINGS)
        return checked

    def _find(
        self, given: Sequence[Text], job: str, authors: Sequence[ModelEntry], advice: str
    ) -> pl.DataFrame:
        checker, model = self.checker, self._config.checker
        if not (model and self._passes_its_trial(model, advice)):
            return checker.check(given)
        # Whoever checks the same texts meanwhile waits, and finds the verdicts in the ledger.
        lock = self._store.cache / "locks" / content_id([each.text for each in given])[:3]
        with exclusive(lock, "these texts"), paying(Job.of(job, self._config), advice) as engine:
            return checker.check(given, Judge(model, engine, own_names(model, authors)))

    def _passes_its_trial(self, model: ModelEntry, advice: str) -> bool:
        """The ledger remembers the trial, so each model is paid for it once."""
        with self._loading:
            if self._is_trusted is None:
                with (
                    exclusive(self._store.cache / "locks" / "trial", "the judge's trial"),
                    paying(Job.of("check-trial", self._config), advice) as engine,
                ):
                    failing = failing_of(Judge(model, engine, set()))
                if failing:
                    log.warning(
                        "checker: %s %s in its trial, so texts are checked with no judge. "
                        "Name a stronger model.",
                        *(model.name, failing),
                    )
                self._is_trusted = not failing
            return self._is_trusted

    def _decided(self, found: pl.DataFrame, given: Sequence[Text], path: Path | None) -> Checked:
        findings = decisions.decided(found, decisions.history(self._config.ledger_url))
        if path and findings.height:
            for source in self._config.sources:
                self._store.keep_source(source.path)
        return Checked(findings, outcomes(findings, [text.id for text in given]), path)
