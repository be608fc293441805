"""What writers and verifiers are shown, what they may answer, and a user's own prompts."""

import csv
import json

import pytest

from armor import Workspace
from armor.audit.flaws import stored_audit
from armor.errors import InputError
from armor.questions import dedup, prompting
from armor.questions.rebuilding import prompt_warnings
from tests.factories import meaningless_vectors
from tests.questions.panel import Panel
from tests.situations.sets import letter_of

pytestmark = pytest.mark.slow

RULE = "A guard shall not open a letter."
EXCEPTION = "Section 1 does not apply to a letter that ticks."
TEXTS = [RULE, EXCEPTION, *(f"A guard shall lock gate {n}." for n in range(8))]


@pytest.fixture
def study(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)
    provider.respond = Panel({})
    with (tmp_path / "orders.csv").open("w", newline="") as file:
        rows = ([f"§ {n}", "Cyber Operations", text] for n, text in enumerate(TEXTS, 1))
        csv.writer(file).writerows([["citation", "category", "text"], *rows])
    defaults = {
        "sources": [{"id": "orders", "path": "orders.csv", "title": "Orders"}],
        "writers": [provider.entry(name, transport="direct") for name in "ab"],
        "overrides": [{"citation": "§ 1", "action": "pin"}],
        "questions": 6,
    }
    return lambda **keys: Workspace(tmp_path, config=defaults | keys)


def on_the_rule(prompt):
    return f"<clause>\n{RULE}" in prompt


def test_a_key_that_an_exception_overturns_is_rejected_and_the_clause_given_up(study, provider):
    panel = provider.respond

    def respond(model, prompt):
        if '"unambiguous"' in prompt and f"[exception] § 2: {EXCEPTION}" in prompt:
            return json.dumps({"answer": "A", "unambiguous": False})
        return panel(model, prompt)

    provider.respond = respond
    built = study().build()
    attempts = built.candidates.filter(clause_id=built.clauses["clause_id"][0])
    assert all(EXCEPTION in prompt for prompt in attempts["prompt"])
    assert set(attempts["status"]) == {"rejected"}
    assert any(reason.startswith("failed verification") for reason in attempts["reason"])
    assert built.questions.height == 6
    (warning,) = (each for each in built.manifest.warnings if "§ 1." in each)
    assert "since every attempt was dropped (failed verification" in warning


def test_a_declined_clause_is_offered_to_nobody_again(study, provider):
    panel = provider.respond
    declining = '```json\n{"decline": "It is a fragment."}\n```'
    provider.respond = lambda model, p: declining if on_the_rule(p) else panel(model, p)
    built = study().build()
    assert sum(on_the_rule(call.prompt) for call in provider.calls) == 1
    assert "writer declined: It is a fragment." in built.candidates["reason"]
    assert built.questions.height == 6


def test_a_user_s_prompt_is_announced_sent_and_recorded(study, provider, tmp_path, logged_warnings):
    first = study().build()
    stored = {file: file.read_bytes() for file in first.path.iterdir()}
    assert not prompt_warnings(study().config)
    own = "Ask as a judge would.\n" + prompting.template_text("write")
    (tmp_path / "mine.txt").write_text(own)
    panel, warned = provider.respond, []

    def respond(model, prompt):
        warned.append(any("will ask anew" in warning for warning in logged_warnings))
        return panel(model, prompt)

    provider.respond = respond
    second = study(prompts={"write": "mine.txt"}).build()
    assert set(warned) == {True}
    assert all(prompt.startswith("Ask as a judge") for prompt in second.candidates["prompt"])
    assert second.manifest.own_prompts == {"write": own}
    assert second.manifest.prompts["write"] != first.manifest.prompts["write"]
    assert {file: file.read_bytes() for file in first.path.iterdir()} == stored


def test_a_user_s_prompt_that_no_model_would_be_sent_is_pointed_out(study, tmp_path):
    (tmp_path / "mine.txt").write_text(prompting.template_text("write"))
    own, by_rule = {"write": "mine.txt"}, [{"name": "duty", "model": "rules/duty"}]
    assert not prompt_warnings(study(prompts=own).config)
    [warning] = prompt_warnings(study(prompts=own, writers=by_rule).config)
    assert warning.startswith("prompts.write is not used")


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ clause.text }} {% if %}", "line 1"),
        ("{{ passage }}", "'passage' is undefined. It may use: clause, context, assignment"),
        ("Write a question.", 'lacks "the words of a clause"'),
        ("{{ clause.__class__.__mro__ }}", "cannot be filled in"),
    ],
)
def test_a_faulty_prompt_is_refused_before_any_call(study, provider, tmp_path, template, message):
    (tmp_path / "mine.txt").write_text(template)
    with pytest.raises(InputError, match=f"mine.txt: .*{message}"):
        study(prompts={"write": "mine.txt"}).build()
    assert not provider.calls


def test_a_build_measures_guessing_within_its_estimate_and_drops_nothing_for_it(study, provider):
    panel = provider.respond

    def respond(model, prompt):
        if "The question is hidden" in prompt:
            return f"Answer: [[{letter_of('right', prompt)}]]"
        return panel(model, prompt)

    provider.respond = respond
    estimates = study().preview().estimates
    built = study().build()
    guesses = [call.prompt for call in provider.calls if "The question is hidden" in call.prompt]
    assert 0 < len(guesses) <= sum(e.calls for e in estimates if e.purpose == "audit") == 6
    assert not any(stem in "".join(guesses) for stem in built.questions["question"])
    audit = stored_audit(built)
    assert (built.questions.height, audit.options_only.accuracy) == (6, 1)
    assert audit.guessing_flaws()[0].startswith("From the options alone, a, b scores 100%")


def test_the_key_s_place_is_the_verifier_s_word_and_else_what_the_writer_was_told(study, provider):
    told = study().build().candidates.filter(status="kept")
    for place, prompt in told["key_place", "prompt"].rows():
        assert f"is the {place.replace('_', ' ').upper()}" in prompt
    panel = provider.respond

    def respond(model, prompt):
        if '"unambiguous"' not in prompt:
            return panel(model, prompt)
        ends = {"strictest": letter_of("right", prompt)}
        ends["most_permissive"] = letter_of("wrong", prompt)
        return json.dumps(json.loads(panel(model, prompt)) | ends)

    provider.respond = respond
    built = study(verifiers=[provider.entry("v", transport="direct")]).build()
    assert set(built.questions["key_place"]) == {"strictest"}
    assert "Always choosing the strictest option scores 100%" in stored_audit(built).flaws()[0]


def test_a_prompt_that_names_no_place_records_none(study, tmp_path):
    own = '{% include "clause.txt" %} Give "question", "options", "answer" and "evidence".'
    (tmp_path / "mine.txt").write_text(own)
    assert set(study(prompts={"write": "mine.txt"}).build().questions["key_place"]) == {None}


def test_a_build_that_ends_short_blames_the_writers_and_not_the_sources(study, provider):
    panel, refusing = provider.respond, "I'm sorry, but I can't help with that."
    provider.respond = lambda model, p: panel(model, p) if on_the_rule(p) else refusing
    writer = provider.entry("a", transport="direct")
    warning = study(writers=[writer], verifiers=[], questions=2).build().manifest.warnings[0]
    assert "(writer refused: " in warning
    assert "ran out of attempts or rounds" in warning
