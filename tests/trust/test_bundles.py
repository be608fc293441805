import hashlib
import stat
import zipfile

import polars as pl
import pytest

from armor import InputError, Workspace
from armor.trust import archives
from tests.trust.forging import KEY, change_json, mend_checksums, repack, unzip

pytestmark = pytest.mark.slow


def with_member(bundle, out, name, content=b"x", mode=stat.S_IFREG):
    out.write_bytes(bundle.path.read_bytes())
    member = zipfile.ZipInfo(name)
    member.external_attr, member.compress_type = mode << 16, zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr(member, content)
    return out


def test_a_run_travels_as_the_same_bytes_and_then_makes_no_calls(study, bundle, elsewhere):
    assert bundle.digest == hashlib.sha256(bundle.path.read_bytes()).hexdigest()
    run = study.run()
    study.report()
    study.evaluate(models=["chance"], conditions=["plain"])
    out = study.store.root / "again.zip"
    assert study.bundle(run, out=out).digest == bundle.digest
    assert elsewhere.import_bundle(bundle.path).responses.equals(run.responses)
    assert elsewhere.bundle(out=out).digest == bundle.digest
    assert elsewhere.verify().problems == []
    with pytest.raises(InputError, match=f"makes no calls here.*evaluate --extend {run.id}"):
        elsewhere.retry(run.id)


def test_it_holds_its_own_calls_and_no_key_or_path(original, bundle, tmp_path):
    root, run = unzip(bundle.path, tmp_path / "bundle"), original.run()
    texts = [
        pl.read_parquet(file).write_ndjson() if file.suffix == ".parquet" else file.read_text()
        for file in root.rglob("*.*")
    ]
    for secret in (KEY, "first site", str(tmp_path.parent)):
        assert not any(secret in text for text in texts), secret
    calls = pl.read_parquet(root / "runs" / run.id / "calls.parquet")
    assert set(calls["job"]) == {run.id}
    assert (
        calls.filter(name="alpha").height == run.responses.filter(model="alpha")["prompt"].count()
    )


def test_without_sources_verify_says_what_it_skipped(original, elsewhere, tmp_path):
    sent = original.bundle("newest", out=tmp_path / "questions.zip", sources=False)
    assert not any("sources/" in name for name in zipfile.ZipFile(sent.path).namelist())
    found = elsewhere.verify(sent.path)
    assert found.problems == []
    assert "manual.csv" in found.skipped[0]
    assert "--no-sources" in found.skipped[0]
    assert 'The 22 clauses of "manual": no source file.' in found.skipped


def test_a_table_that_this_release_does_not_know_travels_and_is_checked(study, elsewhere, tmp_path):
    run = study.run()
    pl.DataFrame({"later": [1]}).write_parquet(run.path / "later.parquet")
    mend_checksums(run.path)
    taken = elsewhere.import_bundle(study.bundle(out=tmp_path / "run.zip").path)
    pl.DataFrame({"later": [2]}).write_parquet(taken.path / "later.parquet")
    (problem,) = elsewhere.verify().problems
    assert "the later table was changed" in problem


@pytest.mark.parametrize(
    ("name", "mode"),
    [("../outside.txt", stat.S_IFREG), (f"sources/{'0' * 64}.pdf", stat.S_IFLNK)],
)
def test_a_member_that_no_bundle_has_is_not_unpacked(bundle, elsewhere, tmp_path, name, mode):
    odd = with_member(bundle, tmp_path / "odd.zip", name, mode=mode)
    with pytest.raises(InputError, match="is no file that a bundle holds"):
        elsewhere.import_bundle(odd)
    assert not elsewhere.store.root.exists()


def test_one_past_the_limit_or_cut_short_is_refused(bundle, elsewhere, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEGABYTES", 5)
    large = with_member(bundle, tmp_path / "large.zip", f"sources/{'0' * 64}", bytes(6_000_000))
    assert "past a bundle's limit of 5 MB" in elsewhere.verify(large).problems[0]
    large.write_bytes(bundle.path.read_bytes()[:-100])
    assert "is no whole zip" in elsewhere.verify(large).problems[0]


def test_one_that_was_made_again_is_caught_by_the_digest(bundle, elsewhere, tmp_path):
    root = unzip(bundle.path, tmp_path / "bundle")
    (manifest,) = root.glob("runs/*/manifest.json")
    change_json(manifest, lambda content: content["config"].update(budget_usd=1))
    (problem,) = elsewhere.verify(repack(root), digest=bundle.digest).problems
    assert "not the one given" in problem

    change_json(manifest, lambda content: content["config"].update(families=str(tmp_path)))
    assert "names a file outside the bundle" in elsewhere.verify(repack(root)).problems[0]


def test_a_run_that_comes_home_is_left_as_it_is(study, bundle):
    manifest = study.run().manifest
    assert study.import_bundle(bundle.path).manifest == manifest


def test_a_carried_run_is_extended_at_no_cost(provider, tmp_path, original):
    here, there = (
        Workspace(
            tmp_path,
            config={"artifacts": name, "models": [provider.entry("a", transport="direct")]},
        )
        for name in ("here", "there")
    )
    run = there.evaluate(original.benchmark(), limit=4)
    here.import_bundle(there.bundle(run, out=tmp_path / "run.zip").path)
    extended = here.evaluate(extend=run.id)
    assert len(provider.calls) == extended.responses.height == 9
    assert here.verify(extended).problems == []
