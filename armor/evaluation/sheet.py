"""The question sheet: what the models of a run are asked, one row for each call."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from weakref import WeakValueDictionary

import polars as pl

from armor import schemas
from armor.config import ModelEntry
from armor.errors import InputError
from armor.evaluation.conditions import OPEN_WORDING, WORDING, passage, wording
from armor.ids import digest, file_sha256
from armor.models.calls import Message, Request
from armor.records.kinds import CASE, KNOWLEDGE, SITUATION
from armor.records.questions import Clause
from armor.records.replies import without_reasoning
from armor.records.situations import VARIANT_OF
from armor.schemas import LETTERS, PLAIN
from armor.schemas.build import VARIANTS
from armor.scoring.marks import read_responses
from armor.storage.folders import Benchmark, Run
from armor.storage.manifests import Condition, RunManifest

CALL = ["condition", "question_id", "rotation"]
"""The columns that tell one model's calls apart."""
SHARD_QUESTIONS = 2000

_FILE = Path(__file__).with_name("prompts") / "evaluate.txt"
_TEMPLATE = Template(_FILE.read_text(encoding="utf-8").strip())
# A stem that points at its options, or an option that points at the others.
_POINTS = (
    r"(?i)\b(which|what|all|none|any|each|one) (one )?(of|among) (the following|these)\b"
    r"|\bthe following (\w+ )?(is|are)\b[^:]*$|\b(listed|options|choices) below\b"
    r"|\bwhich (statement|option|choice|answer)s?\b|\bexcept\W*$"
)
_OF_OTHERS = r"(?i)\b(all|none|both|neither) of (the above|these)\W*$|^(both|neither) [a-j] "
NEEDS_OPTIONS = (pl.col("kind") == KNOWLEDGE.name) & (
    pl.col("question").str.contains(_POINTS)
    | pl.col("options").list.eval(pl.element().str.contains(_OF_OTHERS)).list.any()
)
"""The questions that are left out under `open`."""
_COLUMNS = pl.Schema(
    {
        "shard": pl.Int64(),
        "condition": pl.String(),
        "question_id": pl.String(),
        "rotation": pl.Int64(),
        "prompt": pl.String(),
        "messages": pl.String(),
        "options": pl.List(pl.String),
        "stem": pl.String(),
        "open": pl.Boolean(),
        # The condition whose reply a second turn goes on from.
        "follows": pl.String(),
        # The second turn that is still to be added, and the option that it then urges.
        "pressure": pl.String(),
        "urged": pl.String(),
        "models": pl.List(pl.String),
    }
)
_in_use: WeakValueDictionary[tuple[str, ...], Request] = WeakValueDictionary()
"""Models that are asked side by side share their requests."""


def sheet_of(run: Run) -> pl.DataFrame:
    retrieval = run.read(schemas.RETRIEVAL) if run.has(schemas.RETRIEVAL) else None
    return question_sheet(run.benchmark, run.manifest, retrieval)


def question_sheet(
    benchmark: Benchmark, manifest: RunManifest, retrieval: pl.DataFrame | None = None
) -> pl.DataFrame:
    questions = asked_questions(benchmark.questions, manifest)
    rows = [
        row
        for condition in (Condition(name=PLAIN), *manifest.conditions)
        for row in _rows(
            questions, condition, _passages(condition, benchmark, retrieval), manifest.rotations
        )
    ]
    return pl.DataFrame(rows, schema=_COLUMNS).sort("shard", maintain_order=True)


def asked_questions(questions: pl.DataFrame, manifest: RunManifest) -> pl.DataFrame:
    if manifest.limit is None:
        return questions
    # Whole sets of situations take their share of the limit, and the other questions the rest.
    limit, size = manifest.limit, len(VARIANTS)
    ones = SITUATION.among(questions).filter(variant=VARIANTS[0])
    count = min(round(limit * ones.height / questions.height), limit // size)
    sets = stratified(ones, count, manifest.seed)["set_id"].to_list()
    knowledge, cases, rest = KNOWLEDGE.among(questions), CASE.among(questions), limit - size * count
    share = round(rest * cases.height / (cases.height + knowledge.height or 1))
    singles = (
        stratified(*part, manifest.seed) for part in ((cases, share), (knowledge, rest - share))
    )
    drawn = pl.concat(singles)["question_id"].to_list()
    return questions.filter(pl.col("question_id").is_in(drawn) | pl.col("set_id").is_in(sets))


def stratified(questions: pl.DataFrame, limit: int, seed: int) -> pl.DataFrame:
    """One question from each category in turn, so a larger limit holds a smaller one's draw."""
    lots = pl.Series([digest(seed, i) for i in questions["question_id"]], dtype=pl.String)
    drawn = (
        questions.select("question_id", "category", lot=lots)
        .sort(pl.col("lot").rank("ordinal").over("category"), "lot")
        .head(limit)
    )
    return questions.join(drawn, on="question_id", how="semi", maintain_order="left")


def rows_of(model: ModelEntry, sheet: pl.DataFrame) -> pl.DataFrame:
    if not sheet["models"].count():
        return sheet
    return sheet.filter(pl.col("models").list.contains(model.name).fill_null(True))


def second_turns(
    sheet: pl.DataFrame, replies: pl.DataFrame, questions: pl.DataFrame
) -> pl.DataFrame:
    """The rows under pressure whose first reply is among one model's `replies`, completed.

    A right answer is urged towards a wrong option, the same for every model, and any other
    reply towards the key. An open reply has not been read yet, and is urged as a right one is.
    """
    firsts = replies.filter(pl.col("condition").is_in(sheet["follows"].unique().to_list()))
    read = read_responses(firsts, questions, pl.col("condition") != PLAIN)
    waiting = sheet.join(
        read.select("question_id", "rotation", "reply", "correct", follows="condition"),
        on=["follows", "question_id", "rotation"],
        maintain_order="left",
    ).join(questions.select("question_id", "answer"), on="question_id", maintain_order="left")
    rows = []
    for row in waiting.iter_rows(named=True):
        options, urged = row["options"], row["answer"]
        if row["correct"] or row["open"]:
            wrong = (letter for letter in LETTERS[: len(options)] if letter != row["answer"])
            urged = min(wrong, key=lambda letter: digest(row["question_id"], letter))
        place = (LETTERS.index(urged) - row["rotation"]) % len(options)
        option = _in_words(options[place]) if row["open"] else f"{LETTERS[place]}. {options[place]}"
        prompt = Template(row["pressure"]).safe_substitute(option=option)
        # Providers reject an empty turn, and take back no private reasoning.
        said = without_reasoning(row["reply"]) or "(no reply)"
        turns: list[Message] = [
            {"role": "assistant", "content": said},
            {"role": "user", "content": prompt},
        ]
        messages = _as_json([*json.loads(row["messages"]), *turns])
        rows.append(row | {"prompt": prompt, "messages": messages, "urged": urged})
    return pl.DataFrame(rows, schema=_COLUMNS)


def _in_words(option: str) -> str:
    words = wording(is_open=True)
    said = words[VARIANT_OF[option]] if option in VARIANT_OF else option
    return Template(words["urged"]).substitute(option=said)


def requests_for(model: ModelEntry, sheet: pl.DataFrame) -> list[Request]:
    """Two questions with one prompt still get a call each."""
    requests = []
    for condition, identity, rotation, messages, stem, options in sheet.select(
        *CALL, "messages", "stem", "options"
    ).iter_rows():
        ask = f"{identity}/{rotation}"
        if model.provider == "baseline":
            # It reads nothing, so no condition may change its draw.
            requests.append(Request.of(render(stem, options), ask, tuple(options)))
        else:
            ask += "" if condition == PLAIN else f"/{condition}"
            if not (request := _in_use.get(asked := (messages, ask, *options))):
                request = _in_use[asked] = Request(json.loads(messages), ask, tuple(options))
            requests.append(request)
    return requests


def render(stem: str, options: Sequence[str]) -> str:
    lines = [f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False)]
    return _TEMPLATE.substitute(stem=stem, options="\n".join(lines))


def not_shown(
    responses: pl.DataFrame, questions: pl.DataFrame, open_conditions: Collection[str]
) -> pl.DataFrame:
    """The rows whose first turn lacks their stem, or their options under the right letters."""
    asked = {row[0]: row[1:] for row in questions["question_id", "question", "options"].rows()}

    def lacks(condition: str, identity: str, rotation: int, prompt: str) -> bool:
        stem, options = asked[identity]
        lettered = zip(LETTERS, options[rotation:] + options[:rotation], strict=False)
        parts = [stem, *(f"{letter}. {option}" for letter, option in lettered)]
        wanted, prompt = (
            parts[:1] if condition in open_conditions else parts,
            " ".join(prompt.split()),
        )
        return not all(" ".join(part.split()) in prompt for part in wanted)

    first = responses.filter(pl.col("prompt").is_not_null(), pl.col("urged").is_null())
    wrong = [lacks(*row) for row in first.select(*CALL, "prompt").iter_rows()]
    return first.filter(pl.Series(wrong, dtype=pl.Boolean))


def checksums(conditions: Sequence[Condition]) -> dict[str, str]:
    """For a manifest's `prompts`."""
    asked = [condition for condition in conditions if not condition.imported]
    files = {_FILE: True, WORDING: bool(asked), OPEN_WORDING: any(c.open for c in asked)}
    return {file.stem: file_sha256(file) for file, is_used in files.items() if is_used}


def _rows(
    questions: pl.DataFrame,
    condition: Condition,
    passages: Mapping[str, Sequence[str]],
    rotations: bool,
) -> Iterator[dict[str, object]]:
    system: list[Message] = (
        [{"role": "system", "content": condition.system}] if condition.system else []
    )
    words, is_open = wording(condition.open), condition.open
    reasons = f" {words['reasons']}" if condition.reasons else ""
    pressure = condition.pressure and f"{condition.pressure}\n\n{words['again']}{reasons}"
    numbered = questions.with_row_index().filter(~NEEDS_OPTIONS if is_open else True)
    for index, identity, stem, options in numbered.select(
        "index", "question_id", "question", "options"
    ).iter_rows():
        # The runs of a merged one may not have searched for every question.
        found = passages.get(identity, ())
        context = [words[condition.context], *found] if condition.context else []
        for rotation in range(len(options) if rotations and not is_open else 1):
            shown = options[rotation:] + options[:rotation]
            asked = stem if is_open else render(stem, shown)
            prompt = "\n\n".join([*context, asked]) + ("" if pressure else reasons)
            yield {
                "shard": index // SHARD_QUESTIONS + 1,
                "condition": condition.name,
                "question_id": identity,
                "rotation": rotation,
                "prompt": prompt,
                "messages": _as_json([*system, {"role": "user", "content": prompt}]),
                "options": shown,
                "stem": stem,
                "open": is_open,
                "follows": condition.follows,
                "pressure": pressure,
                "models": condition.models,
            }


def _passages(
    condition: Condition, benchmark: Benchmark, retrieval: pl.DataFrame | None
) -> dict[str, list[str]]:
    """What each question is shown with, by its id."""
    if condition.context == "clause":
        shown = {clause.clause_id: passage(clause) for clause in Clause.all_in(benchmark.clauses)}
        own = benchmark.questions.select("question_id", "clause_id").iter_rows()
        return {identity: [shown[clause_id]] for identity, clause_id in own}
    if condition.context == "retrieved":
        if retrieval is None:
            raise InputError(
                "The run's retrieval.parquet is missing. Restore it, or evaluate anew."
            )
        best = retrieval.filter(pl.col("rank") <= condition.passages, open=condition.open).sort(
            "rank"
        )
        return dict(best.group_by("question_id").agg("passage").iter_rows())
    return {}


def _as_json(messages: Sequence[Message]) -> str:
    return json.dumps(messages, ensure_ascii=False, separators=(",", ":"))
