"""Wrong options come from a model that has not seen the clause."""

import json
from collections import Counter

import pytest

from armor import InputError, Workspace
from armor.config import load_config
from armor.ids import question_id
from armor.lineage.story import story
from armor.questions import dedup
from armor.questions.preview import preview
from armor.questions.wrong_options import Pool, deal_places
from armor.schemas.build import KEY_PLACES
from tests.factories import meaningless_vectors, write_config, write_passages
from tests.questions.panel import Panel

COOK, MATE, RIGHT, PILOT, CLERK = DRAFTS = [
    "the cook of the ship",
    "the mate",
    "right captain",
    "the pilot on duty",
    "a clerk",
]
SORTED = {"right": "C", "stricter": ["A", "D"], "laxer": ["B", "E"]}


@pytest.fixture
def build(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)
    write_passages(tmp_path / "manual.csv", 6)
    panel = Panel({})

    def build(
        drafts=DRAFTS,
        sorting=None,
        likeliest=(RIGHT, CLERK, MATE, PILOT, COOK),
        trivia=False,
        **keys,
    ):
        def respond(model, prompt):
            if '"answers"' in prompt:
                return json.dumps({"trivia": trivia, "answers": drafts})
            if '"laxer"' in prompt:
                return json.dumps(SORTED | (sorting or {}))
            if '"likeliest"' in prompt:
                return json.dumps({"likeliest": likeliest})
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


def test_the_drafter_sees_no_clause_and_the_verifier_judges_the_new_options(build, provider):
    built = build()
    right, wrong = options_of(built)
    assert (right, CLERK in wrong, wrong < {*DRAFTS}) == (RIGHT, True, True)
    (candidate,) = built.candidates.to_dicts()
    drafting, ranking, verifying, _guessing = (call.prompt for call in provider.calls_to("v"))
    assert candidate["question"] in drafting
    for said in (candidate["evidence"], "right word", "wrong word"):
        assert said not in drafting + ranking
    assert all(option in verifying for option in (right, *wrong))
    assert candidate["options_prompt"] == provider.calls_to("w")[-1].prompt
    assert built.questions["question_id"].item() == question_id(
        candidate["clause_id"], candidate["question"], [right, *wrong], right
    )


@pytest.mark.parametrize(
    ("likeliest", "rivals"),
    [
        (
            [RIGHT, CLERK, PILOT, MATE],
            {
                "middle": [CLERK, PILOT],
                "strictest": [CLERK, MATE],
                "most_permissive": [PILOT, COOK],
            },
        ),
        (
            "no idea",
            {"middle": [COOK, MATE], "most_permissive": [COOK, PILOT], "strictest": [MATE, CLERK]},
        ),
    ],
)
def test_each_place_has_its_most_tempting_wrong_answers_and_the_best_come_first(likeliest, rivals):
    pool = Pool("Who?", RIGHT, {COOK: True, MATE: False, PILOT: True, CLERK: False})
    letters = ["ABCDE"[pool.shown.index(each)] for each in likeliest if each in DRAFTS]
    assert list(pool.rivals(json.dumps({"likeliest": letters})).items()) == list(rivals.items())


def test_places_stay_even_though_every_question_tempts_most_with_a_lax_key():
    lax_first = ["most_permissive", "middle", "strictest"]
    choices = {f"q{n}": lax_first for n in range(7)} | {"a": lax_first[:1], "b": lax_first[:2]}
    dealt = deal_places(choices, dict(zip(choices, lax_first * 3, strict=True)))
    assert Counter(dealt.values()) == dict.fromkeys(lax_first, 3)
    assert all(place in choices[identity] for identity, place in dealt.items())


def test_a_place_that_no_drafts_can_fill_is_left_to_the_writers_own_options():
    planned = {f"q{n}": KEY_PLACES[n % 3] for n in range(60)}
    dealt = deal_places({identity: ["most_permissive"] for identity in planned}, planned)
    assert Counter((planned | dealt).values()) == dict(zip(KEY_PLACES, (17, 17, 26), strict=True))


@pytest.mark.parametrize(
    ("replies", "right"),
    [
        (
            {"sorting": {"right": "right purser", "stricter": ["A", "B"], "laxer": []}},
            "right purser",
        ),
        ({"sorting": {"right": "c.", "stricter": ["(A)", "The mate"], "laxer": None}}, RIGHT),
        ({"drafts": [None, "", "<an answer>", *DRAFTS[:3]], "sorting": {"stricter": ["A"]}}, RIGHT),
    ],
)
def test_answers_are_read_in_letters_or_in_words(build, replies, right):
    assert options_of(build(**replies)) == (right, {COOK, MATE})


def test_the_recorded_place_is_where_the_key_came_to_stand(build):
    built = build(sorting={"stricter": ["A", "B"], "laxer": []}, verifiers=[])
    assert options_of(built) == (RIGHT, {COOK, MATE})
    assert built.questions["key_place"].item() == "most_permissive"


@pytest.mark.parametrize(
    "replies",
    [
        {"drafts": list("ABCDEFGH")},
        {"drafts": "the mate"},
        {"drafts": [*DRAFTS[:3], "none of the above"]},
        {"sorting": {"stricter": [], "laxer": ["A", "one of its own"]}},
        {"sorting": {"right": "A"}},
        {"sorting": {"right": "H"}},
        {"sorting": {"right": None}},
    ],
)
def test_a_useless_reply_leaves_the_writers_own_options_and_costs_no_question(
    build, replies, logged_warnings
):
    right, wrong = options_of(build(**replies))
    assert "For 1 of 1 questions no wrong options could be drafted" in " ".join(logged_warnings)
    assert right.startswith("right word")
    assert all(option.startswith("wrong word") for option in wrong)


def test_a_question_that_the_drafter_finds_trivial_costs_no_further_call(build, provider):
    with pytest.raises(InputError, match="no adviser would be asked"):
        build(trivia=True)
    assert all('"trivia"' in call.prompt for call in provider.calls_to("v"))
    assert not any('"laxer"' in call.prompt for call in provider.calls_to("w"))


def test_a_pinned_clause_is_never_too_trivial(build):
    clause = build().clauses.row(0, named=True)
    pin = {"source": "manual", "citation": clause["citation"], "action": "pin"}
    assert build(trivia=True, overrides=[pin]).questions["clause_id"].item() == clause["clause_id"]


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


def test_the_lineage_gives_no_letter_of_the_writers_to_a_drafted_option(build, tmp_path):
    question = build().questions["question_id"].item()
    told = str(story(Workspace(tmp_path / "armor.yaml").lineage(question)))
    assert "Prompt with drafted options" in told
    assert "was the writer's" not in told
