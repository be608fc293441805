"""The findings that a workspace has stored, and settling them: one by one, or by spreadsheet."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from armor import schemas
from armor.checking import decisions
from armor.checking.decisions import FindingReview
from armor.config import Config
from armor.errors import InputError
from armor.files import exclusive, write_text
from armor.ids import content_id
from armor.storage.folders import Run, table_path
from armor.storage.store import Store
from armor.storage.tables import read_table, write_table
from armor.tabular.spreadsheets import read_rows, write_form

_SHOWN = (
    "finding_id",
    "run",
    "text_id",
    "question",
    "kind",
    "sentence",
    "citation",
    "source",
    "reason",
    "wording_at",
    "lead_in",
    "wording",
    "page",
    "checker_verdict",
    "earlier_decisions",
)
_ALIKE = (
    *("kind", "sentence", "citation", "source", "wording_at", "document_sha256"),
    *("checker_verdict", "verdict", "reviewer"),
    pl.when(pl.col("kind") == "conclusion").then("question"),
)
"""Findings that agree in these are one matter, whoever said it and however often."""
_FILLED_IN = ("decision", "note", "reviewer")
_STALE = (
    '{0.reviewer} decided "{0.verdict}" after this sheet was exported. Clear its `decision` or, '
    "to overrule that, export again with --all."
)


class Queue:
    """`changed` is called with each run whose findings a decision changes, while it is held."""

    def __init__(self, config: Config, changed: Callable[[Run], object]) -> None:
        self._config = config
        self._store = Store(config.artifacts)
        self._changed = changed
        self._read: dict[Path, tuple[int, pl.DataFrame]] = {}

    def findings(self, run: Run | None = None) -> pl.DataFrame:
        """Of one run, or of every run and kept check. Citations that a user was told come first.

        `runs` are those that have it, with "" for texts, and `matter` is shared by those alike.
        """
        files = [table_path(run.path, schemas.FINDINGS)] if run else self._files()
        if not all(map(Path.exists, files)):
            raise InputError("That run has no findings yet. Run `armor check` on it first.")
        tables = [_placed(schemas.frame(schemas.FINDINGS), None), *map(self._table, files)]
        runs = pl.col("run").fill_null("").over("finding_id", mapping_strategy="join")
        found = pl.concat(tables).with_columns(runs=runs)
        found = found.unique("finding_id", keep="last", maintain_order=True)
        voice = pl.col("voice").cast(pl.Enum(schemas.VOICES))
        ordered = found.sort(pl.col("citation").is_null(), voice, maintain_order=True)
        decided = decisions.decided(ordered, decisions.history(self._config.ledger_url))
        return decided.with_columns(matter=pl.col("finding_id").first().over(*_ALIKE))

    def settle(self, reviews: Sequence[FindingReview]) -> None:
        if reviews:
            decisions.record(self._config.ledger_url, reviews)
        history = decisions.history(self._config.ledger_url)
        for file in self._files():
            if decisions.decided(self._table(file), history).equals(self._table(file)):
                continue
            with exclusive(file.with_name(".lock"), f"{file.parent.name}, whose figures change,"):
                table = decisions.decided(self._table(file), history).drop("run")
                if run := _run_of(file):
                    run.write(table, schemas.FINDINGS)
                    self._changed(run)
                else:
                    write_table(table, schemas.FINDINGS, file)

    def export_sheet(self, out: Path, run: Run | None = None, *, everything: bool = False) -> int:
        found = self.findings(run).filter(pl.col("escalated") | everything)
        counts = Counter(each.finding_id for each in decisions.history(self._config.ledger_url))
        earlier = pl.Series([counts[each] for each in found["finding_id"]])
        # The prefix keeps a spreadsheet from reading an id as a number.
        shown = found.with_columns(finding_id="f" + pl.col("finding_id"), earlier_decisions=earlier)
        rows = [(*row, "", "", "") for row in shown.select(_SHOWN).rows()]
        write_form(out, [*_SHOWN, *_FILLED_IN], rows)
        return len(rows)

    def import_sheet(self, file: Path, reviewer: str | None = None) -> int:
        """Returns how many decisions were new. With a faulty row, none is stored."""
        known = set(self.findings()["finding_id"])
        history = decisions.history(self._config.ledger_url)
        standing = {each.finding_id: each for each in history}
        counts = Counter(each.finding_id for each in history)
        # People correct a sheet that they have imported, so what it stored does not outdate it.
        memo = self._store.cache / "sheets" / content_id(str(file.resolve()))
        own = set(memo.read_text(encoding="utf-8").split() if memo.exists() else ())

        def mark(review: FindingReview) -> str:
            return content_id(review.finding_id, review.reviewer, counts[review.finding_id])

        reviews, stale, faults = [], {}, []
        optional = ["note", "reviewer", "earlier_decisions"]
        for row in read_rows(file, ["finding_id", "decision"], optional, hidden_too=True):
            cells = row.cells
            if not cells["decision"]:
                continue
            try:
                if (identity := cells["finding_id"][1:]) not in known:
                    raise InputError("No stored finding has this finding_id.")
                verdict = "_".join(cells["decision"].lower().split())
                if not (typed := cells["reviewer"] or reviewer):
                    raise InputError('Fill in "reviewer", or give --reviewer.')
                name = self._config.reviewer(typed)
                reviews.append(FindingReview(identity, verdict, name, cells["note"] or None))
                if counts[identity] and cells["earlier_decisions"] != str(counts[identity]):
                    stale[reviews[-1]] = f"{row.place}: {_STALE.format(standing[identity])}"
            except InputError as fault:
                faults.append(f"{row.place}: {fault}")
        last = {each.finding_id: each for each in reviews}
        new = [*dict.fromkeys(reversed(reviews))][::-1]
        new = [each for each in new if last[each.finding_id] != standing.get(each.finding_id)]
        if faults := faults + [stale[r] for r in new if r in stale and mark(r) not in own]:
            raise InputError(
                "\n".join([*faults[:20], "Nothing was stored. Mend it, and import again."])
            )
        self.settle(new)
        counts.update(each.finding_id for each in new)
        write_text(memo, "\n".join([*own, *map(mark, new)]))
        return len(new)

    def _files(self) -> list[Path]:
        files = (table_path(Path(kind, "*"), schemas.FINDINGS) for kind in ("checks", "runs"))
        return [file for each in files for file in sorted(self._store.root.glob(str(each)))]

    def _table(self, file: Path) -> pl.DataFrame:
        written = file.stat().st_mtime_ns
        if file not in self._read or self._read[file][0] != written:
            run = _run_of(file)
            table = run.findings if run else read_table(schemas.FINDINGS, file)
            self._read[file] = written, _placed(table, run)
        return self._read[file][1]


def _run_of(file: Path) -> Run | None:
    return Run(file.parent) if file.parent.parent.name == "runs" else None


def _placed(findings: pl.DataFrame, run: Run | None) -> pl.DataFrame:
    """Findings of format 2 lack their questions, which the run has."""
    stems = dict(run.benchmark.questions.select("question_id", "question").rows()) if run else {}
    stem = pl.col("question_id").replace_strict(stems, default=None, return_dtype=pl.String)
    place = pl.lit(run.id if run else None, pl.String)
    return findings.with_columns(run=place, question=pl.coalesce("question", stem))
