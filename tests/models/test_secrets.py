"""Keys are planted in every place of an entry, and then looked for in all that is written."""

import json
import shutil
import sqlite3
import zipfile
from base64 import b64encode
from contextlib import closing

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from armor import InputError, WorkRemains, Workspace, schemas
from armor.config import ModelEntry
from armor.ids import file_sha256
from armor.models.identity import Identity
from armor.models.providers import address
from tests.commands import OWN_SERVER, run_armor
from tests.factories import make_benchmark, write_config
from tests.models.asking import ask, requests, tally
from tests.provider import Raw

MARK = "Planted7"
HEADERS = {
    "Ocp-Apim-Subscription-Key": f"{MARK}-subscription",
    "X-Auth-Token": f"{MARK}-token",
    "Helicone-Auth": f"Bearer {MARK}-helicone",
}
BODY = {"api_key": f"{MARK}-in-the-body", "tenant": [{"pw": f"{MARK}-under-any-name"}]}
PARAMS = {"extra_headers": HEADERS, "extra_body": BODY}
PASTED = {"name": "pasted", "model": "openai/m", "api_key_env": f"gsk_{MARK}abcdefghijklmnop"}


def planted(provider, name="m", **changes):
    address = provider.url.replace("//", f"//{MARK}-user@") + f"/v1?code={MARK}-query"
    return provider.entry(name, transport="direct", api_base=address, params=PARAMS) | changes


def echoing(provider):
    """Replies with all that it was sent, and rejects one question in the same words."""

    def respond(model, prompt):
        call = provider.calls[-1]
        sent = f"{[*map(call.body.get, BODY)]} {call.url} {list(call.headers.values())}"
        return Raw({"error": sent}, 400) if "item 3 " in prompt else f"Answer: [[A]] {sent}"

    return respond


def files_with_a_key(folder):
    def content(file):
        if file.suffix == ".parquet":
            return str(pl.read_parquet(file).rows()).encode()
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                archive.extractall(inside := file.with_suffix(".inside"))
            return b"".join(content(each) for each in inside.rglob("*") if each.is_file())
        return file.read_bytes()

    marks = MARK.encode(), b64encode(MARK.encode())[:8]
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != "armor.yaml"]
    return [file.name for file in files if any(map(content(file).__contains__, marks))]


def workspace(folder, *models):
    return Workspace(folder, config={"models": list(models)})


@pytest.fixture
def unfinished(tmp_path, provider):
    """A run with one call to go."""
    make_benchmark(tmp_path / "artifacts")
    provider.respond = echoing(provider)
    with pytest.raises(WorkRemains):
        workspace(tmp_path, planted(provider)).evaluate()
    provider.respond = lambda *_: "A"
    provider.calls.clear()
    return workspace(tmp_path).run()


@pytest.mark.slow
def test_no_file_of_a_whole_workspace_holds_a_planted_key(tmp_path, provider):
    provider.respond = echoing(provider)
    make_benchmark(tmp_path / "artifacts")
    write_config(tmp_path, writers=[planted(provider), PASTED], models=[planted(provider)])
    ran = run_armor("evaluate", cwd=tmp_path, env=OWN_SERVER)
    assert ran.returncode == 1, ran.stderr
    assert {call.headers["x-auth-token"] for call in provider.calls} == {HEADERS["X-Auth-Token"]}
    assert list(tmp_path.rglob("prefect.db"))
    assert MARK not in ran.stdout + ran.stderr
    assert files_with_a_key(tmp_path) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [{}, {"params": PARAMS | {"temperature": 1}}, {"name": "renamed"}],
    ids=["the same", "changed otherwise", "renamed"],
)
def test_a_retry_sends_the_headers_that_its_manifest_lacks(tmp_path, provider, unfinished, changes):
    (unfinished.path / "responses.parquet").unlink()
    workspace(tmp_path, planted(provider, **changes)).retry(unfinished)
    [call] = provider.calls
    assert call.headers["helicone-auth"] == HEADERS["Helicone-Auth"]
    assert (call.body["api_key"], call.url.partition("?")[2]) == (
        f"{MARK}-in-the-body",
        f"code={MARK}-query",
    )
    assert (call.body["tenant"], call.body.get("temperature")) == (BODY["tenant"], None)
    assert files_with_a_key(tmp_path) == []


@pytest.mark.slow
def test_a_retry_takes_a_renewed_key_and_asks_for_a_lost_one(tmp_path, provider, unfinished):
    (unfinished.path / "responses.parquet").unlink()
    with pytest.raises(InputError, match="are not stored with a run"):
        workspace(tmp_path, provider.entry("another")).retry(unfinished)
    # It may as well be a system prompt, so it is not taken for a renewed key.
    other = PARAMS | {"extra_body": BODY | {"tenant": [{"pw": "another"}]}}
    with pytest.raises(InputError, match="are not stored with a run"):
        workspace(tmp_path, planted(provider, params=other)).retry(unfinished)
    renewed = PARAMS | {"extra_headers": HEADERS | {"X-Auth-Token": "renewed"}}
    workspace(tmp_path, planted(provider, params=renewed)).retry(unfinished)
    assert [call.headers["x-auth-token"] for call in provider.calls] == ["renewed"]


@pytest.mark.slow
def test_extending_tells_the_same_header_from_another(tmp_path, provider, unfinished):
    other = PARAMS | {"extra_headers": HEADERS | {"X-Auth-Token": "another deployment"}}
    spaces = [workspace(tmp_path, planted(provider, params=p)) for p in (PARAMS, other)]
    assert [space.plan(extend=unfinished.id).replies.height for space in spaces] == [11, 0]


@pytest.mark.slow
def test_a_run_that_stored_its_keys_is_reused_and_shows_none(tmp_path, provider, unfinished):
    file, entry = unfinished.path / "manifest.json", planted(provider)
    stored = json.loads(file.read_text())
    stored["models"], stored["config"]["models"] = [entry], [entry, PASTED]
    echoed = pl.col("error") + HEADERS["X-Auth-Token"]
    table = file.with_name("responses.parquet")
    unfinished.responses.with_columns(echoed).write_parquet(table)
    stored["tables"]["responses"] = file_sha256(table)
    file.write_text(json.dumps(stored))

    study = workspace(tmp_path, entry)
    study.report(unfinished, tmp_path / "out" / "report.html")
    assert MARK not in str(study.lineage("q00003"))
    shutil.copytree(study.evaluate(extend=unfinished.id).path, tmp_path / "out" / "extended")
    assert (len(provider.calls), files_with_a_key(tmp_path / "out")) == (1, [])
    study.retry(unfinished)
    assert files_with_a_key(tmp_path) == []


@pytest.mark.slow
def test_a_run_that_stored_its_path_is_reused_and_bundled_without_it(
    tmp_path, provider, monkeypatch
):
    monkeypatch.setenv("OURS", MARK)
    monkeypatch.setenv("KEY", key := f"{MARK}-and-so-on")
    api_base = provider.url + "/${OURS}/v1"
    entry = provider.entry("m", transport="direct", api_base=api_base, api_key_env="KEY")
    make_benchmark(tmp_path / "artifacts")
    study, reached = workspace(tmp_path, entry), f"{provider.url}/{MARK}/v1"
    run = study.evaluate()
    run.write(run.responses.with_columns(served_model=pl.lit(key)), schemas.RESPONSES)
    file = run.path / "manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"addresses": {"m": reached}}))
    with closing(sqlite3.connect(tmp_path / "artifacts" / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE calls SET address = ?, served_model = ?", [reached, key])

    shutil.copytree(study.evaluate(extend=run.id).path, tmp_path / "out" / "extended")
    study.report(run, tmp_path / "out" / "report.html")
    study.bundle(run, out=tmp_path / "out" / "bundle.zip")
    assert (len(provider.calls), files_with_a_key(tmp_path / "out")) == (12, [])


def test_a_ledger_key_is_made_from_the_header_as_it_always_was(job):
    from armor.ids import digest
    from armor.models.identity import Series

    model = ModelEntry(name="m", model="openai/m", params=PARAMS)
    series = digest("write", "openai/m", "http://user@host/v1", PARAMS, None, None)
    keys = Series(model, "write", job, "http://user@host/v1?code=1").keys(requests(1))
    assert keys == [digest(series, "question 0", "", (), None)]


@pytest.mark.parametrize("transport", ["direct", pytest.param("litellm", marks=pytest.mark.slow)])
def test_headers_and_addresses_come_from_the_environment(
    tmp_path, provider, job, monkeypatch, transport, caplog
):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("STEP", f"{MARK}-step")
    monkeypatch.setenv("OURS", f"{MARK}/a+b&c")
    provider.respond = echoing(provider)
    params = {
        "extra_headers": {"X-Api-Key": "Bearer ${OURS}"},
        "extra_body": {"api_key": "${OURS}"},
    }
    query = "?code=${OURS}" if transport == "direct" else ""
    address = provider.url.replace("//", "//me:${OURS}@") + f"/${{STEP}}/v1{query}"
    model = provider.model("m", transport=transport, api_base=address, params=params)
    ask(model, requests(4), "evaluate", job)
    call = provider.calls[0]
    assert call.headers["x-api-key"] == f"Bearer {MARK}/a+b&c" == f"Bearer {call.body['api_key']}"
    assert call.key == "Basic " + b64encode(f"me:{MARK}/a+b&c".encode()).decode()
    assert call.url.endswith("a%2Bb%26c" if query else "/completions")
    assert model.model_dump()["params"] == params
    assert MARK not in "".join(r.getMessage() for r in caplog.records if r.name != "aiohttp.access")
    assert files_with_a_key(tmp_path) == []


@pytest.mark.parametrize(
    ("api_base", "value"),
    [
        ("URL/${OURS}/v1", MARK),
        ("URL/t-${OURS}/v1", f"{MARK}/{MARK}x"),
        ("${OURS}", f"URL/{MARK}/v1"),
        (f"URL/{MARK}/v1", ""),
        (f"${{OURS}}/{MARK}/v1", "URL"),
    ],
)
def test_a_key_in_the_path_or_echoed_as_the_model_is_not_stored(
    tmp_path, provider, job, monkeypatch, api_base, value
):
    def respond(model, prompt):
        echo = provider.calls[-1].url + provider.calls[-1].key
        reply = {"model": echo, "choices": [{"message": {"content": "A"}, "finish_reason": echo}]}
        return Raw({"error": echo}, 400) if prompt.endswith("1") else Raw(reply)

    monkeypatch.setenv("OURS", value.replace("URL", provider.url))
    monkeypatch.setenv("KEY", f"{MARK}-and-so-on")
    provider.respond = respond
    api_base = api_base.replace("URL", provider.url)
    model = provider.model("m", transport="direct", api_base=api_base, api_key_env="KEY")
    assert tally(ask(model, requests(2), "write", job)) == {"reply": 1, "request rejected": 1}
    assert MARK in provider.calls[0].url
    assert files_with_a_key(tmp_path) == []
    stored, now = ModelEntry.stored(model.model_dump()), Identity.of(model)
    assert MARK not in f"{stored} {now}"
    assert ("127.0.0.1" in now.address) == ("127.0.0.1" in api_base)
    assert now == Identity.of(model.expanded())
    # As this release stores the address, and as earlier ones did.
    assert Identity.at(stored, now.address) == Identity.at(model, address(model)) == now


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (PASTED, "looks like a key"),
        (PASTED | {"api_key_env": None, "api_base": "${ABSENT}"}, "api_base: ABSENT is not set"),
        (PASTED | {"params": {"extra_headers": {"A": "${ABSENT}"}}}, "params: ABSENT is not set"),
    ],
)
def test_a_missing_variable_is_named_unless_it_is_a_key(tmp_path, entry, words):
    make_benchmark(tmp_path / "artifacts")
    with pytest.raises(InputError, match=words) as refusal:
        workspace(tmp_path, entry).evaluate()
    assert MARK not in str(refusal.value)


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "AZURE_GPT4O_2024_KEY", "my_key", "TeamKey2"])
def test_the_name_of_a_variable_is_stored(name):
    assert ModelEntry(**PASTED | {"api_key_env": name}).model_dump()["api_key_env"] == name


def test_settings_are_stored_as_they_are():
    params = {"reasoning_effort": "high", "thinking": {"type": "enabled"}, "stop": ["Question:"]}
    entry = {"api_base": "https://host/api/v1", "params": params, "request": {"q": "{prompt}"}}
    assert entry.items() <= ModelEntry(**PASTED | entry).model_dump().items()


@given(st.text("aZ09-_.=+%${}", max_size=20), st.text("Xy-", min_size=1, max_size=5))
def test_whatever_a_secret_looks_like_it_is_hidden_once(rest, name):
    key = MARK + rest
    index = f"mongodb+srv://me:{key}@host/{MARK}-0123456789/a?sig={key}"
    entry = ModelEntry.stored(
        PASTED
        | {"params": {"extra_headers": {name: key}, "extra_body": {"model": {name: key}}}}
        | {"request": {"q": "{prompt} " + key, "apiKey": key, "auth": ["me", key], "index": index}}
        | {"api_base": f"https://{key}@host/{key}/v1?api-version=1&{name}={key}&{MARK}=="}
    )
    stored = entry.model_dump_json()
    assert MARK not in stored
    assert "api-version=1" in stored
    assert ModelEntry.stored(json.loads(stored)).model_dump_json() == stored


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("geneva_III_1949.pdf", True),
        ("Geneva-Convention-1949", True),
        ("https://example.org/ihl/gc-1949", True),
        ("3f2b8c1e-77d0-4c1a-9e55-0b6f2a91c4de", False),
        ("sk-QwErTyUiOpAsDfGhJk", False),
        ("pw-7hq2-x9k4-m3zt-11", False),
    ],
)
def test_a_reply_may_cite_a_name_that_a_parameter_holds(provider, job, text, is_kept):
    provider.respond = lambda *_: f"See {text}."
    model = provider.model("m", transport="direct", params={"extra_body": {"corpus": text}})
    (reply,) = ask(model, requests(1), "write", job)
    assert reply.text == f"See {text if is_kept else '[key]'}."
