"""Everything under review: a benchmark's questions, those it left out, and people's edits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from armor import schemas
from armor.config import Category, Config
from armor.records.editions import ChangeKind, ClauseChange
from armor.records.questions import Clause, Written
from armor.review.case import Case, Standing
from armor.review.question import Question, wording_id
from armor.review.reviews import Decision, Review, ReviewLog
from armor.storage.folders import Benchmark
from armor.storage.store import LATEST, Store


class Casebook:
    def __init__(self, benchmark: Benchmark, config: Config, log: ReviewLog | None) -> None:
        """With no `log`, it holds only the reviews that benchmarks have stored."""
        self.benchmark = benchmark
        self.config = config
        self.cases: dict[str, Case] = {}
        """By key."""
        self.records: list[Review] = []
        self._log = log
        self._last_read = 0
        self._filed: set[object] = set()
        self._strays: list[Review] = []
        """About questions that are not in it, such as those of an earlier edition."""
        self._known_benchmarks = {other.path for other in Store(config.artifacts).benchmarks()}
        self._spellings = {name.casefold(): name for name in config.reviewers}

        by_id = {clause.clause_id: clause for clause in Clause.all_in(benchmark.clauses)}
        line = ancestry(benchmark)
        reworded = line[0].changes.filter(change=ChangeKind.REWORDED.value)
        rewordings = {change.question_id: change for change in ClauseChange.all_in(reworded)}
        for batch, member in enumerate(line):
            # An `apply` adds no question but edits, and those come from the records.
            if batch == 0 or member.manifest.origin != "review":
                for row in member.questions.iter_rows(named=True):
                    case = Case(Question(**row), by_id.get(row["clause_id"]), batch)
                    case.rewording = rewordings.get(row["question_id"])
                    case.must_be_accepted = config.review == "required" or bool(case.rewording)
                    self.cases.setdefault(case.key, case)
            self.file(Review(**row) for row in member.read(schemas.REVIEWS).iter_rows(named=True))
        _link_sets(self)
        self.refresh()
        if line[0].manifest.origin == "edition":
            self._recall_earlier_edition(line[0])
        self.categories = _categories(benchmark, self)

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases.values())

    @property
    def category_names(self) -> list[str]:
        return [category.name for category in self.categories]

    def outcomes(self) -> dict[str, int]:
        counts = Counter(case.outcome for case in self)
        return {str(outcome): counts[outcome] for outcome in Standing}

    def refresh(self) -> None:
        """Take in what was stored since, by this process or another."""
        if self._log and (new := self._log.after(self._last_read)):
            self._last_read = max(new)
            self.file(new.values())

    def successor(self) -> "Casebook | None":
        """That of an edition or a top-up which was made of this benchmark since the last call."""
        every, following = Store(self.config.artifacts).benchmarks(), None
        if new := {other.id for other in every if other.path not in self._known_benchmarks}:
            line = {member.id for member in ancestry(self.benchmark)}
            for other in sorted(every, key=lambda other: other.manifest.created_at):
                origin = other.manifest.origin
                # An edition that was there already is one that the user chose not to open.
                if other.manifest.parent in line and (other.id in new or origin != "edition"):
                    line.add(other.id)
                    following = other if other.id in new and origin != "review" else following
        book = Casebook(following, self.config, self._log) if following else None
        self._known_benchmarks = {other.path for other in every}
        return book

    def store(self, records: Sequence[Review]) -> None:
        assert self._log
        self._log.append(records)
        self.refresh()

    def reviewer(self, typed: str) -> str:
        """A person's name as it was first spelled, whatever its case and spacing now."""
        name = self.config.reviewer(typed)
        return self._spellings.setdefault(name.casefold(), name)

    def file(self, records: Iterable[Review]) -> None:
        for record in records:
            case = self.cases.get(record.question_key)
            if case is None:
                self._strays.append(record)
            if case is None or record.identity in self._filed:
                continue
            self._filed.add(record.identity)
            self._spellings.setdefault(record.reviewer.casefold(), record.reviewer)
            if record.decision == Decision.CONFIRM:
                self.records.append(record)
                case.confirmations.append(record)
                case.must_be_accepted = self.config.review == "required"
                continue
            record = case.question.lettered(record)
            # A stored `blind` may overlook that another version had shown the key.
            others = (other for other in case.versions if other is not case)
            if record.blind and any(other.showed_key_to(record.reviewer) for other in others):
                record = replace(record, blind=False)
            self.records.append(record)
            case.records.append(record)
            if record.edit:
                self._open_edit(case, record, record.edit)

    def _recall_earlier_edition(self, edition: Benchmark) -> None:
        """A new edition makes nobody blind again to what they answered, or wrote."""
        edits = {*edition.candidates.drop_nulls("parent_id")["question_id"]}
        editors = {
            wording_id(None, Written.model_validate_json(record.edit)): record.reviewer
            for record in self._strays
            if record.edit
        }
        carried = {case.question.question_id: case for case in self if not case.parent}
        for identity in edits & carried.keys():
            case = carried[identity]
            case.editor = editors.get(wording_id(None, case.question.wording))
        for record in self._strays:
            if (seen := carried.get(record.question_id)) and seen.rewording and record.showed_key:
                seen.shown_earlier.add(record.reviewer)

    def _open_edit(self, parent: Case, record: Review, wording: str) -> None:
        clause_text = parent.clause.whole_text if parent.clause else ""
        question = parent.question.edited(wording, record.category, clause_text)
        edit = self.cases.get(question.key)
        if edit and edit.parent is parent:
            edit.question = replace(edit.question, category=question.category)
        elif edit is None:
            edit = Case(question, parent.clause, parent.batch, parent, record.reviewer)
            self.cases[question.key] = edit
            parent.edits.append(edit)


@contextmanager
def open_casebook(config: Config, reference: str = LATEST) -> Iterator[Casebook]:
    benchmark = Store(config.artifacts).benchmark(reference, unreviewed=True)
    with closing(ReviewLog(config.ledger_url)) as log:
        yield Casebook(benchmark, config, log)


def ancestry(benchmark: Benchmark) -> list[Benchmark]:
    """The benchmarks that it was made from, back to its edition, as far as they lie beside it.

    Itself comes last.
    """
    line = [benchmark]
    while (parent := line[0].manifest.parent) and line[0].manifest.origin != "edition":
        folder = benchmark.path.with_name(parent)
        if not folder.is_dir():
            break
        line.insert(0, Benchmark(folder))
    return line


def _link_sets(cases: Iterable[Case]) -> None:
    """In an order that does not tell the permitted request from the prohibited."""
    sets: dict[str, list[Case]] = {}
    for case in sorted(cases, key=lambda c: (c.question.variant == "undetermined", c.key)):
        if set_id := case.question.set_id:
            case.in_set = sets.setdefault(set_id, [])
            case.in_set.append(case)


def _categories(benchmark: Benchmark, cases: Iterable[Case]) -> list[Category]:
    """The taxonomy, and whatever other categories an imported set came with."""
    taxonomy = benchmark.manifest.taxonomy
    others = {case.question.category for case in cases} - {known.name for known in taxonomy}
    return [*taxonomy, *(Category(name=name, description=name) for name in sorted(others))]
