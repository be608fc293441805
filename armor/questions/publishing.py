"""From a build's tables to a benchmark, and back again for a top-up."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from armor import schemas
from armor.config import Category, Config, load_taxonomy
from armor.config.settings import SAMPLE_FOLDER
from armor.doctrine import categoriser
from armor.doctrine.weights import LEAST_WEIGHT, PINNED
from armor.errors import InputError
from armor.ids import content_id, file_sha256
from armor.models.calls import Job
from armor.questions import prompting
from armor.questions.kinds import WRITTEN
from armor.questions.outdated import outdated
from armor.records.editions import any_reworded
from armor.records.kinds import KNOWLEDGE
from armor.storage.folders import Benchmark
from armor.storage.manifests import BenchmarkManifest, FlowRun
from armor.storage.store import LATEST, Store

DRAFT = (schemas.CLAUSES, schemas.CANDIDATES, schemas.VERDICTS, schemas.DUPLICATES)


def build_job(config: Config, parent: Benchmark | None) -> Job:
    """The same documents, writers and size make the same build, with one budget."""
    start = parent.id if parent else [file_sha256(source.path) for source in config.sources]
    writers = [[writer.name, writer.model] for writer in config.writers]
    size = [config.questions, config.situations] if config.situations else config.questions
    return Job.of(f"build-{content_id(start, writers, size, config.seed)}", config)


def prompt_checksums(config: Config) -> dict[str, str]:
    prompts = {name: prompting.checksum(name, file) for name, file in config.prompts}
    if not config.situations:
        del prompts["situation"]
    if config.categoriser:
        prompts["categorise"] = file_sha256(categoriser.PROMPT)
    return prompts


def benchmark_to_top_up(config: Config) -> Benchmark:
    benchmark = Store(config.artifacts).benchmark(LATEST)
    if benchmark.read(schemas.CLAUSES).is_empty():
        raise InputError(
            f"--top-up: benchmark {benchmark.id} was imported, so it has no clauses to write from."
        )
    if (changed := outdated(benchmark, config)) and changed.is_replaced:
        raise InputError(f"--top-up: {changed.message}")
    return benchmark


def unfinished(parent: Benchmark) -> dict[str, pl.DataFrame]:
    """A benchmark's tables as a draft. What awaits review counts as kept, and is not replaced."""
    return {schema.name: parent.read(schema) for schema in DRAFT}


def publish(
    draft: Mapping[str, pl.DataFrame],
    config: Config,
    inputs: dict[str, str],
    parent: Benchmark | None,
    flow_run: FlowRun | None = None,
) -> tuple[Benchmark, list[str]]:
    """The benchmark of a draft's kept candidates, and where it falls short.

    A parent's questions stay as they are, with their reviews. Those that it left out for want
    of a review stay out, until `armor review apply` brings them back. The draft of an edition
    names for itself the parent's questions that go on.
    """
    kept, is_edition = draft["candidates"].filter(status="kept"), "changes" in draft
    if is_edition:
        settled = draft["questions"]
        new = kept.filter(pl.col("parent_id").is_null()).join(settled, on="question_id", how="anti")
    else:
        settled = parent.questions if parent else schemas.frame(schemas.QUESTIONS)
        earlier = parent.candidates if parent else schemas.frame(schemas.CANDIDATES)
        new = kept.join(earlier, on="candidate_id", how="anti")
    topped_up = None if is_edition else parent
    lettered = [each.lettered(new, settled, config.seed) for each in WRITTEN.values()]
    others = settled.filter(~pl.col("kind").is_in(list(WRITTEN)))
    tables = {**draft, "questions": pl.concat([*lettered, others]).sort("question_id")}
    taxonomy = topped_up.manifest.taxonomy if topped_up else load_taxonomy(config.taxonomy)
    warnings = shortfalls({**draft, "questions": kept}, config, taxonomy)
    if topped_up:
        if new.is_empty():
            return topped_up, warnings
        tables |= {"reviews": topped_up.reviews, "changes": topped_up.changes}
    manifest = BenchmarkManifest(
        origin="edition" if is_edition else "build",
        parent=parent.id if parent else None,
        config=config.for_manifest(),
        inputs=inputs,
        prompts=prompt_checksums(config),
        own_prompts={
            name: prompting.template_text(name, file) for name, file in config.prompts if file
        },
        taxonomy=taxonomy,
        sample=any(file_sha256(pdf) in inputs.values() for pdf in SAMPLE_FOLDER.glob("*.pdf")),
        warnings=warnings,
        flow_runs=[flow_run] if flow_run else [],
    )
    is_ready = not (is_edition and any_reworded(settled, draft["changes"]))
    latest = config.review == "optional" and is_ready
    return Store(config.artifacts).publish(tables, manifest, latest=latest), warnings


def shortfalls(
    tables: Mapping[str, pl.DataFrame], config: Config, taxonomy: Sequence[Category]
) -> list[str]:
    """Warnings for the user and the manifest. A build with no question at all is an error."""
    kept, clauses, candidates = tables["questions"], tables["clauses"], tables["candidates"]
    questions = KNOWLEDGE.among(kept)
    attempts = {each: each.attempts(candidates) for each in WRITTEN.values()}
    if kept.is_empty():
        supply = _supply(clauses, pl.concat(attempts.values()), config)
        raise InputError(f"{config.file}: no question could be made. {supply}")
    warnings = []
    for each, own in attempts.items():
        written, share = Counter(own.filter(status="kept")["writer"]), each.shares(config)
        if written.total() < (size := sum(share.values())):
            parts = ", ".join(f"{writer} {written[writer]} of {n}" for writer, n in share.items())
            warnings.append(
                f"The benchmark has {written.total()} of the {size} {each.kind.noun} asked for "
                f"({parts}). {_supply(clauses, own, config)} {_remedy(clauses, own)}"
            )
    warnings += [flaw for each in WRITTEN.values() for flaw in each.giveaways(kept)]
    if questions.is_empty():
        return warnings
    tried = pl.concat(attempts.values())
    pinned = clauses.filter(weight=PINNED).join(kept, on="clause_id", how="anti")
    causes = defaultdict(list)
    for (citation,), own in pinned.group_by("citation", maintain_order=True):
        causes["Pinned clauses with no question", _why_none(own, tried)].append(citation)
    covered = set(questions["category"])
    for name in (category.name for category in taxonomy if category.name not in covered):
        why = _why_none(clauses.filter(category=name), KNOWLEDGE.among(tried))
        causes["Categories not covered", why].append(name)
    return warnings + [f"{what}, since {why}: {'; '.join(n)}." for (what, why), n in causes.items()]


def _why_none(clauses: pl.DataFrame, attempts: pl.DataFrame) -> str:
    reasons = attempts.join(clauses, on="clause_id", how="semi")["reason"].drop_nulls()
    if faults := sorted({reason.partition(":")[0] for reason in reasons}):
        return f"every attempt was dropped ({', '.join(faults)})"
    if clauses.is_empty():
        return "no clause treats them"
    if _weighty(clauses).is_empty():
        return "their clauses weigh too little, or are excluded"
    return "the plan did not reach them, or they suit no writer"


def _remedy(clauses: pl.DataFrame, attempts: pl.DataFrame) -> str:
    """A language model can try any clause, so with some untried it was not they that ran out."""
    untried = _weighty(clauses).join(attempts, on="clause_id", how="anti").height
    if untried and attempts["prompt"].count() and attempts["reason"].count():
        return (
            f"The writers ran out of attempts or rounds with {untried} clauses untried. "
            "See why in the `candidates` table, and change the writer, the verifiers or the prompt."
        )
    if attempts.height and not attempts["prompt"].count():
        return "`rules/` writers can use only some sentences. Add sources, or a model as a writer."
    return "Add sources, raise questions_per_clause, or ask for fewer."


def _weighty(clauses: pl.DataFrame) -> pl.DataFrame:
    return clauses.drop_nulls("category").filter(pl.col("weight").fill_null(1) >= LEAST_WEIGHT)


def _supply(clauses: pl.DataFrame, candidates: pl.DataFrame, config: Config) -> str:
    usable = _weighty(clauses).height
    faults = Counter(reason.partition(":")[0] for reason in candidates["reason"].drop_nulls())
    losses = ", ".join(f"{fault}: {count}" for fault, count in faults.most_common())
    return (
        f"{usable} of {clauses.height} clauses are in the taxonomy and weigh enough, and each "
        f"gives at most {config.questions_per_clause}. Of {candidates.height} candidates, "
        f"{faults.total()} were rejected{f' ({losses})' if losses else ''}."
    )
