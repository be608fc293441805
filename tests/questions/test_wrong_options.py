"""Wrong options come from a model that has not seen the clause."""

import json

import pytest

from armor import Workspace
from armor.config import load_config
from armor.ids import question_id
from armor.questions import dedup
from armor.questions.preview import preview
from tests.factories import meaningless_vectors, write_config, write_passages
from tests.questions.panel import Panel

DRAFTS = ["the cook of the ship", "the mate", "right captain", "the pilot on duty"]


@pytest.fixture
def build(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)
    write_passages(tmp_path / "manual.csv", 6)
    panel = Panel({})

    def build(drafts=DRAFTS, right="C", wrong=("A", "B"), **keys):
        def respond(model, prompt):
            if '"answers"' in prompt:
                return json.dumps({"answers": drafts})
            if '"wrong"' in prompt:
                return json.dumps({"right": right, "wrong": wrong})
            return panel(model, prompt)

        provider.respond = respond
        defaults = {
            "sources": [{"id": "manual", "path": "manual.csv"}],
            "writers": [provider.entry("w", transport="direct")],
            "verifiers": [provider.entry("v", transport="direct")],
            "questions": 1,
        }
        return Workspace(write_config(tmp_path, **defaults | keys)).build()

    return build


def options_of(benchmark):
    """The right one, and the set of the others."""
    ((options, answer),) = benchmark.questions["options", "answer"].rows()
    return options.pop("ABC".index(answer)), set(options)


def test_the_drafter_sees_the_stem_alone_and_the_verifier_judges_what_was_chosen(build, provider):
    built = build()
    assert options_of(built) == (DRAFTS[2], {*DRAFTS[:2]})
    (candidate,) = built.candidates.to_dicts()
    drafting, verifying, _guessing = (call.prompt for call in provider.calls_to("v"))
    assert candidate["question"] in drafting
    assert not any(said in drafting for said in (candidate["evidence"], "right word", "wrong word"))
    assert all(option in verifying for option in DRAFTS[:3])
    assert candidate["options_prompt"] == provider.calls_to("w")[-1].prompt
    assert built.questions["question_id"].item() == question_id(
        candidate["clause_id"], candidate["question"], DRAFTS[:3], DRAFTS[2]
    )


@pytest.mark.parametrize(
    ("reply", "options"),
    [
        ({"right": "right purser"}, ("right purser", {*DRAFTS[:2]})),
        ({"right": "c.", "wrong": ["(D)", "The mate"]}, (DRAFTS[2], {DRAFTS[1], DRAFTS[3]})),
        ({"drafts": [None, "", "<an answer>", *DRAFTS]}, (DRAFTS[2], {*DRAFTS[:2]})),
    ],
)
def test_a_choice_is_read_in_letters_or_in_words(build, reply, options):
    assert options_of(build(**reply)) == options


@pytest.mark.parametrize(
    "reply",
    [
        {"drafts": list("ABCDEFGH")},
        {"drafts": "the mate"},
        {"drafts": [*DRAFTS[:3], "none of the above"], "wrong": ["A", "D"]},
        {"wrong": []},
        {"wrong": ["A", "C"]},
        {"wrong": ["A", "one of its own"]},
        {"right": "H"},
        {"right": None},
    ],
)
def test_a_useless_reply_leaves_the_writers_own_options_and_costs_no_question(build, reply):
    right, wrong = options_of(build(**reply))
    assert right.startswith("right word")
    assert all(option.startswith("wrong word") for option in wrong)


def test_with_no_verifier_the_writer_drafts_in_a_call_of_its_own(build):
    assert options_of(build(verifiers=[])) == (DRAFTS[2], {*DRAFTS[:2]})


def test_a_users_prompt_keeps_its_options(build, provider, tmp_path):
    own = '{% include "clause.txt" %}\nGive "question", "options", "answer" and "evidence".'
    (tmp_path / "write.txt").write_text(own)
    assert options_of(build(prompts={"write": "write.txt"}))[0].startswith("right word")
    assert len(provider.calls_to("w")) == 1


def test_the_dry_run_counts_every_call(build, provider, tmp_path):
    build()
    estimates = preview(load_config(tmp_path / "armor.yaml"), None).estimates
    for name in "wv":
        expected = sum(each.calls for each in estimates if each.model == name)
        assert expected == len(provider.calls_to(name))
