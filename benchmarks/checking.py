"""The checker's error, and its speed. WORKSPACE has the documents among its `sources`.

python benchmarks/checking.py advice WORKSPACE [FILE]      JSONL with `question`, `text` and `sound`
python benchmarks/checking.py sentences WORKSPACE [FILE]   JSONL with `text` and `sound`
python benchmarks/checking.py archive WORKSPACE FOLDER     the paper's `*_result.csv` files
python benchmarks/checking.py planted WORKSPACE STEM       faults planted in one source's clauses
python benchmarks/checking.py fit WORKSPACE FOLDER         the weights of `meaning.py`
python benchmarks/checking.py speed WORKSPACE              as a guard, and up to 1 MB

checking_advice.jsonl and checking_sentences.jsonl are model-written. checking_labels.csv is
model-labelled, and places each sentence by its spreadsheet row and its characters. Never tune on
the first, and of the others on the part `tune` alone.
"""

import argparse
import csv
import json
import random
import re
import statistics
import time
import uuid
from collections import Counter
from pathlib import Path
from unittest import mock

import polars as pl

import armor
from armor import schemas
from armor.checking import meaning
from armor.checking.names import Names
from armor.checking.words import letters
from armor.doctrine.extraction import extract_clauses

HERE = Path(__file__).parent
FORMS = [
    "{name}, {at} states that {rule}.",
    "Under {at} of the {name}, {rule}.",
    "{Rule} ({name}, {at}).",
    "According to {name} {at}, {rule}.",
]
QUOTED = ['{name}, {at} states: "{Rule}."', "“{Rule}” ({name}, {at})."]
OTHER_WORDS = ["written", "ordinary", "foreign", "senior", "annual"]
MODAL = r"\b(shall|must|may|will|should)( not)?\b|\b(is|are) prohibited\b"
COUNT = r"\b(\d+|two|three|four|five|six|ten|\w+teen|thirty|sixty|ninety)"
AMOUNT = rf"(?<=\$)\d+|{COUNT}(?=[ -](\w+ )?(day|hour|week|month|year|percent))"


def sentences(study, given):
    lines = Path(given.what or HERE / "checking_sentences.jsonl").read_text(encoding="utf-8")
    for row in map(json.loads, lines.splitlines()):
        if row.get("part", given.part) == given.part:
            yield "sound" if row["sound"] else "unsound", row["text"], row["text"]


def archive(study, given):
    """Each sentence is checked in its reply, which may name the document earlier."""
    names = Names([[*source.aliases, source.path.stem] for source in study.config.sources])
    for label in pl.read_csv(HERE / "checking_labels.csv").filter(part=given.part).to_dicts():
        with Path(given.what, f"{label['model']}_result.csv").open(
            newline="", encoding="utf-8"
        ) as f:
            reply = list(csv.DictReader(f))[label["row"] - 2]["RawResponse"]
        sentence = reply[label["start"] : label["end"]]
        is_named = any(each.sources for each in names.find(sentence.replace("*", "")))
        yield label["label"] + ", source not named" * (not is_named), reply, sentence


def planted(study, given):
    source = next(each for each in study.config.sources if each.path.stem == given.what)
    draw, name = random.Random(given.seed), (source.aliases or [given.what])[0]
    # Only a provision with a number of its own can be given one that does not exist.
    numbered = r"(?!Ch\.|p\.|Annex \w+, (?!Art))\D*\d"
    clauses = [c for c in extract_clauses(source).clauses if re.match(numbered, c.citation)]
    clauses = [c for c in clauses if 12 <= len(c.whole_text.split()) <= 90]

    def case(kind, rule, at, forms=FORMS):
        rule = re.sub(r"[.;,]( and| or)?$", "", rule)
        at = f"section {at}" if at[0].isdigit() else at
        text = draw.choice(forms).format(
            name=name, at=at, rule=rule[0].lower() + rule[1:], Rule=rule
        )
        return kind, text, text

    def some(pattern=""):
        fitting = [each for each in clauses if re.search(pattern, each.whole_text)]
        return draw.sample(fitting, min(given.count, len(fitting)))

    def article(clause):
        return re.match(r"\D*[\d.-]*\d", clause.citation)[0]

    def negated(modal):
        return f"{modal[3]} permitted" if modal[3] else modal[1] + " not" * (not modal[2])

    for each in some():
        rule, at, tokens = each.whole_text, each.citation, each.whole_text.split()
        yield case("sound", rule, at)
        yield case("sound quotation", rule, at, QUOTED)
        absent = re.sub(r"\d+$", lambda n: str(int(n[0]) + 780), article(each))
        yield case("no such article", rule, absent)
        other = draw.choice([clause for clause in clauses if article(clause) != article(each)])
        yield case("another article", rule, other.citation)
        tokens[draw.randrange(1, len(tokens) - 1)] = draw.choice(OTHER_WORDS)
        yield case("altered quotation", " ".join(tokens), at, QUOTED)
    for each in some(MODAL):
        yield case("negation", re.sub(MODAL, negated, each.whole_text, count=1), each.citation)
    for each in some(AMOUNT):
        other = "47" if re.search(AMOUNT, each.whole_text)[0].isdigit() else "eleven"
        yield case("changed number", re.sub(AMOUNT, other, each.whole_text, count=1), each.citation)


def error(study, cases, *, misses):
    findings = study.check([text for _, text, _ in cases]).findings.drop_nulls("citation")
    counts = {kind: Counter() for kind, _, _ in sorted(cases)}
    for number, (kind, text, sentence) in enumerate(cases):
        wanted = letters(sentence)
        own = [
            row
            for row in findings.filter(text_id=str(number)).to_dicts()
            if text == sentence
            or letters(row["sentence"]) in wanted
            or wanted in letters(row["sentence"])
        ]
        verdicts = {row["verdict"] for row in own if row["source"]}
        outcome = "supported" if "supported" in verdicts else "unsure" if verdicts else "unread"
        outcome = "fault" if verdicts & set(schemas.FAULTS) else outcome
        counts[kind][outcome] += 1
        if misses and outcome != ("supported" if kind.startswith("sound") else "fault"):
            why = [(row["citation"], row["reason"], row["wording_at"]) for row in own]
            print(kind, outcome, sentence, why, sep=" | ")
    for kind, outcomes in counts.items():
        print(f"{kind}: {outcomes.total()} texts, {dict(outcomes.most_common())}")


def advice(study, given):
    """The guard's outcomes. With no `checker:`, also without the questions."""
    lines = Path(given.what or HERE / "checking_advice.jsonl").read_text(encoding="utf-8")
    rows = [json.loads(line) for line in lines.splitlines()]
    texts, questions = ([row[key] for row in rows] for key in ("text", "question"))
    for asked in [questions] if study.config.checker else [questions, None]:
        outcomes = study.check(texts, questions=asked).outcomes.values()
        table = pl.DataFrame(rows).with_columns(outcome=pl.Series(outcomes))
        print("With the questions:" if asked else "Without them:")
        for by in ("sound", "kind"):
            for (name,), own in table.sort(by).group_by(by, maintain_order=True):
                print(f"  {by} {name}: {own.height} texts, {dict(Counter(own['outcome']))}")


def fit(study, given):
    """On the tuning sentences that rules leave open, each out of its reply."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    written = sentences(study, argparse.Namespace(what=None, part="tune"))
    archived = archive(study, argparse.Namespace(what=given.what, part="tune"))
    seen, rows, labels = [], [], []
    with mock.patch.object(meaning, "chance_of", lambda signals: seen.append(signals) or 0.5):
        for kind, _, sentence in [*written, *archived]:
            seen.clear()
            if study.check([sentence]).findings.height == 1 and seen:
                rows.append(seen[-1])
                labels.append(kind.startswith("sound"))
    scaler = StandardScaler().fit(rows)
    model = LogisticRegression().fit(scaler.transform(rows), labels)
    weights = model.coef_[0] / scaler.scale_
    intercept = model.intercept_[0] - weights @ scaler.mean_
    print(f"{len(rows)} sentences: {intercept:.2f}, {weights.round(2).tolist()}")


def speed(study):
    """Every sentence is made new, so that no cache answers."""

    def seconds(text):
        start = time.perf_counter()
        study.check([text])
        return time.perf_counter() - start

    lines = (HERE / "checking_sentences.jsonl").read_text(encoding="utf-8").splitlines()
    fresh = [f"{json.loads(line)['text'][:-1]} ({uuid.uuid4().hex[:3]}x)." for line in lines]
    print(f"first call: {seconds(fresh.pop()):.1f} s")
    random.Random(0).shuffle(fresh)
    for count in (1, 2, 3):
        times = [seconds(" ".join(fresh.pop() for _ in range(count))) for _ in range(25)]
        print(f"citing {count}: median {statistics.median(times):.2f} s, most {max(times):.2f} s")
    # Weighed once beforehand, or only the shorter text would pay for the models.
    seconds(prose := " ".join(fresh[:40]) + " ")
    for piece in (prose, "Art. 1, ", '"a ', '“a "b ', "(", "The A ", "§", "a"):
        small, large = (seconds(piece * (size // len(piece))) for size in (100_000, 1_000_000))
        print(f"{piece[:12]!r} repeated: 100 kB {small:.2f} s, 1 MB {large:.2f} s")


def main():
    modes = {"sentences": sentences, "archive": archive, "planted": planted}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=[*modes, "advice", "fit", "speed"])
    parser.add_argument("workspace")
    parser.add_argument("what", nargs="?")
    parser.add_argument("--part", choices=["tune", "test"], default="test")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="Print each text that it got wrong.")
    given = parser.parse_args()
    study = armor.Workspace(given.workspace)
    if given.mode == "speed":
        speed(study)
    elif given.mode == "advice":
        advice(study, given)
    elif given.mode == "fit":
        fit(study, given)
    else:
        error(study, list(modes[given.mode](study, given)), misses=given.misses)


if __name__ == "__main__":
    main()
