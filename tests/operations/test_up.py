"""`armor up`, with its real server and worker. The tests share one, and the last restarts it."""

import json
import os
import re
import signal
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import httpx
import pytest

from armor import schemas
from armor.storage.folders import Benchmark, Run
from armor.storage.store import Store
from tests import warm
from tests.chromium import browser
from tests.commands import ODD_NAME, OWN_SERVER, gone, run_armor, started
from tests.factories import make_benchmark, write_config
from tests.operations.holding import answer, hang_after, wait_until_held
from tests.prefect_api import PrefectApi, eventually
from tests.provider import SERVER_ERROR, Mishap, Provider, Raw

__all__ = ["browser"]

pytestmark = pytest.mark.slow

KEY = "sk-only-the-worker-has-this"
QUESTIONS = 20


class Site:
    """A workspace with `armor up` running."""

    def __init__(self, folder, provider, stack):
        self.folder, self.provider, self._stack = folder, provider, stack
        self.workspace = Store(folder / "artifacts")
        self.workspace.freeze(make_benchmark(self.workspace.root, QUESTIONS), "v1")
        self.configure()
        self.start()

    def entry(self, name, **changes):
        entry = self.provider.entry(name, transport="direct", api_key_env="MODEL_KEY")
        return entry | {"concurrency": 1} | changes

    def configure(self, **keys):
        models = [self.entry("steady"), self.entry("shaky")]
        write_config(self.folder, **{"models": models, "benchmark": "v1"} | keys)

    def start(self):
        env = OWN_SERVER | {"MODEL_KEY": KEY}
        self.up = self._stack.enter_context(
            started("up", "--port", 0, "--json", cwd=self.folder, env=env)
        )
        announcement = self.up.stdout.readline()
        assert announcement, self.up.log.read_text()
        self.ui, self.entrance = (json.loads(announcement)[key] for key in ("ui", "login"))
        self.login = self.workspace.root / "prefect" / "login"
        self.page, self.is_loaded = None, False
        self.api = PrefectApi(self.ui.removesuffix("/v2") + "/api", self.login.read_text())

    def stop(self):
        processes = warm.children(self.up)
        os.kill(self.up.pid, signal.SIGINT)
        assert self.up.wait(timeout=120) == 0, self.up.log.read_text()
        eventually(lambda: gone(processes), seconds=10)

    def armor(self, *arguments):
        return run_armor(*arguments, cwd=self.folder, env=OWN_SERVER)

    def worker(self):
        [one] = [p for p in warm.children(self.up) if "armor.operations.worker" in p.cmdline()]
        return one

    def start_now(self, flow_run):
        """What the UI's Retry sends."""
        retry = {"state": {"type": "SCHEDULED", "name": "AwaitingRetry"}, "force": True}
        self.api.request("POST", f"flow_runs/{flow_run}/set_state", retry)

    def deployment(self):
        return self.api.request("GET", "deployments/name/evaluate/evaluate")

    def evaluate(self, **parameters):
        path = f"deployments/{self.deployment()['id']}/create_flow_run"
        return self.api.request("POST", path, {"parameters": parameters})["id"]

    def artifact_pages(self, flow_run, key):
        found = self.api.of_flow_run("artifacts", flow_run)
        return [f"artifacts/artifact/{each['id']}" for each in found if each["key"] == key]

    def newest_flow_run(self):
        top = {"deployment_id": {"is_null_": False}}
        return self.api.find("flow_runs", flow_runs=top, sort="EXPECTED_START_TIME_DESC")[0]["id"]

    def wait_for(self, flow_run, state):
        under_way = {"Scheduled", "Late", "AwaitingRetry", "Resuming", "Pending", "Running"}
        eventually(lambda: self.api.state(flow_run) not in under_way | {"Submitting"})
        assert self.api.state(flow_run) == state, self.api.log(flow_run)


@pytest.fixture(scope="module")
def running_site(tmp_path_factory, prepare_home):
    folder = tmp_path_factory.mktemp("site") / ODD_NAME
    prepare_home(folder / "artifacts" / "prefect")
    with Provider() as provider, ExitStack() as stack:
        site = Site(folder, provider, stack)
        yield site
        site.stop()


@pytest.fixture
def site(running_site):
    running_site.configure()
    running_site.provider.respond = answer
    running_site.provider.calls.clear()
    return running_site


@pytest.fixture
def visit(site, browser):
    """Shows a page of the UI, and afterwards one that does not keep asking the server."""

    def follow_a_link(path):
        """As the UI's own links do. To load its scripts again would take seconds."""
        site.page.evaluate("address => history.pushState({}, '', address)", f"{site.ui}/{path}")

    @contextmanager
    def opened(path):
        if site.page is None:
            site.page = browser.new_page(reduced_motion="reduce")
            site.page.set_default_timeout(120_000)
            site.page.goto(site.entrance, wait_until="commit")
            site.page.wait_for_url(f"{site.ui}**", wait_until="commit")
        if site.is_loaded and site.page.url.startswith(site.ui):
            follow_a_link(path)
        else:
            site.page.goto(f"{site.ui}/{path}")
        site.is_loaded = True
        yield site.page
        if site.page.url.startswith(site.ui):
            follow_a_link("variables")

    return opened


@pytest.fixture
def choose(visit):
    """Chooses an action from a flow run's menu, and confirms it."""

    def press(action, flow_run):
        with visit(f"runs/flow-run/{flow_run}") as page:
            page.get_by_role("button", name="Open menu").first.click()
            page.get_by_role("menuitem", name=action).click()
            with page.expect_response(lambda got: got.url.endswith(("/set_state", "/resume"))):
                dialog = page.get_by_role("alertdialog").or_(page.get_by_role("dialog"))
                dialog.get_by_role("button", name=action).last.click()

    return press


def test_the_deployments_default_to_the_workspace_and_nothing_is_scheduled(site):
    for name in ("build", "evaluate", "benchmark"):
        deployment = site.api.request("GET", f"deployments/name/{name}/{name}")
        assert deployment["parameters"] == {"config": str(site.folder / "armor.yaml")}
        assert deployment["schedules"] == []
        fields = deployment["parameter_openapi_schema"]["properties"].values()
        assert all(field["description"] for field in fields)


def test_whatever_the_folders_name_all_is_kept_inside_it(site):
    assert (site.workspace.root / "prefect" / "prefect.db").exists()
    assert list(site.folder.parent.iterdir()) == [site.folder]


def test_without_the_login_no_route_of_the_api_answers(site):
    with httpx.Client(base_url=site.api.url) as stranger:
        routes = site.api.request("GET", "openapi.json")["paths"]
        answered = {
            route
            for route, methods in routes.items()
            for method in methods
            if stranger.request(method, re.sub(r"{\w+}", "1", route)).status_code != 401
        }
    assert len(routes) > 100
    assert answered == {"/health", "/ready"}
    assert site.login.stat().st_mode & 0o777 == 0o600


def test_a_second_up_points_to_the_first(site):
    ended = site.armor("up", "--port", 0)
    assert ended.returncode == 2
    assert site.ui in ended.stderr


def test_retry_in_the_ui_makes_exactly_the_failed_calls_and_no_key_is_kept(site, choose):
    echo = Raw({"error": {"message": f"Bad request from {KEY}"}}, 400)
    site.provider.respond = lambda model, prompt: (
        echo if model == "shaky" and "7 entered" in prompt else answer(model, prompt)
    )
    ended = site.armor("evaluate", "--submit", "--json")
    assert ended.returncode == 1, ended.stderr
    run = Run(Path(json.loads(ended.stdout)["run"]))
    failed = run.read(schemas.RESPONSES).filter(kind="failed").select("model", "prompt").rows()
    assert len(failed) == 2

    site.provider.respond = answer
    site.provider.calls.clear()
    site.configure(benchmark="latest")
    make_benchmark(site.workspace.root, 3)
    [flow_run] = run.manifest.flow_runs
    assert flow_run.url == f"{site.ui}/runs/flow-run/{flow_run.id}"
    choose("Retry", flow_run.id)
    site.wait_for(flow_run.id, "Completed")
    assert [(call.model, call.prompt) for call in site.provider.calls] == failed
    assert site.workspace.run("latest") == run
    assert run.read(schemas.RESPONSES)["reply"].count() == 2 * QUESTIONS
    shown = [each["key"] for each in site.api.of_flow_run("artifacts", flow_run.id)]
    once_each = ["leaderboard", "lineage", "measures", "progress", "questions"]
    assert sorted(filter(None, shown)) == once_each

    assert {call.key for call in site.provider.calls} == {KEY}
    files = [file for file in site.folder.rglob("*") if file.is_file()]
    assert [file for file in files if KEY.encode() in file.read_bytes()] == []
    assert [file for file in files if site.login.read_bytes() in file.read_bytes()] == [site.login]


def test_a_key_that_the_worker_lacks_is_said_to_be_the_workers(site):
    site.configure(models=[site.entry("other", api_key_env="OTHER_KEY")])
    env = OWN_SERVER | {"OTHER_KEY": "only in this shell"}
    ended = run_armor("evaluate", "--submit", cwd=site.folder, env=env)
    assert ended.returncode == 2
    assert "OTHER_KEY is not set" in ended.stderr
    assert ended.stderr.count("Keys come from the worker's environment") == 1


def test_a_killed_worker_leaves_a_crashed_run_that_retry_finishes(site):
    hang_after(site.provider, 10)
    flow_run = site.evaluate()
    wait_until_held(site.provider, 2 * 11)
    site.worker().kill()
    site.wait_for(flow_run, "Crashed")

    site.start_now(flow_run)
    site.wait_for(flow_run, "Completed")
    assert len(site.provider.calls) == 2 * (QUESTIONS + 1)


def test_a_run_of_another_workspace_is_paused_resumed_and_leads_to_its_report(site, choose, visit):
    (other := site.folder / "other").mkdir()
    make_benchmark(other / "artifacts", QUESTIONS)
    config = write_config(other, models=[site.entry("steady"), site.entry("shaky")])
    hang_after(site.provider, 10)
    flow_run = site.evaluate(config=str(config))
    wait_until_held(site.provider, 2 * 11)
    choose("Pause", flow_run)
    eventually(lambda: any(line.startswith("Paused.") for line in site.api.log(flow_run)), 60)
    assert (site.api.state(flow_run), len(site.provider.calls)) == ("Suspended", 2 * 11)
    read = partial(site.api.request, "GET", f"flow_runs/{flow_run}")
    eventually(lambda: not read()["state"]["state_details"]["pause_timeout"])

    choose("Resume", flow_run)
    site.wait_for(flow_run, "Completed")
    assert len(site.provider.calls) == 2 * (QUESTIONS + 1)
    assert len(site.artifact_pages(flow_run, "questions")) == 1

    with visit(f"runs/flow-run/{flow_run}?tab=Artifacts") as page:
        # As for someone who typed the login into the UI's own form.
        page.context.clear_cookies()
        page.get_by_role("link", name="Open the report", exact=True).first.click()
        page.wait_for_url(f"**/runs/{Store(other / 'artifacts').run('latest').id}/report.html")
        page.get_by_text("steady").first.wait_for(state="attached")
        assert page.evaluate("fetch('/api/health').then(() => 'read', () => 'no')") == "no"


def test_a_flow_run_waits_for_its_batch_without_a_process_and_shows_it(site, visit):
    site.configure(models=[site.entry("patient", batch=True)])
    site.provider.batches.running = True
    flow_run = site.evaluate()
    site.wait_for(flow_run, "AwaitingBatches")
    eventually(lambda: gone(site.worker().children(recursive=True)))
    batch = site.provider.batches.made[-1]
    with visit(f"runs/flow-run/{flow_run}") as page:
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_role("heading", name="batches", exact=True).click()
        page.get_by_role("cell", name=batch.id, exact=True).wait_for()

    site.provider.batches.running = False
    [watcher] = site.api.find("flow_runs", deployments={"name": {"any_": ["watch-batches"]}})
    if watcher["state_type"] == "SCHEDULED":
        site.start_now(watcher["id"])
    eventually(lambda: site.api.state(flow_run) == "Completed", 300)
    assert site.workspace.run("latest").responses["reply"].count() == QUESTIONS
    assert len(site.provider.calls) == QUESTIONS


def test_cancel_in_the_ui_cancels_the_batch_of_a_flow_run_that_still_makes_calls(site, choose):
    site.configure(models=[site.entry("patient", batch=True), site.entry("steady")])
    site.provider.batches.running, made = True, site.provider.batches.made
    site.provider.respond = lambda model, _: Mishap.HANG if model == "steady" else "Answer: [[A]]"
    before, flow_run = len(made), site.evaluate()
    eventually(lambda: len(made) > before)
    choose("Cancel", flow_run)
    eventually(lambda: made[-1].cancelled and site.api.state(flow_run) == "Cancelled")


def test_a_build_is_retried_and_then_pauses_until_it_is_reviewed(site, choose, visit):
    duties = {
        "Who is given water each day under the Camp Rules?": "Every detainee shall be given water",
        "Under the Camp Rules, who may send letters?": "A prisoner may send letters to relatives",
    }
    category = "Treatment of Detainees and Prisoners"
    rows = "".join(f"{text} each day without any charge.,{category}\n" for text in duties.values())
    (site.folder / "camp.csv").write_text(f"text,category\n{rows}")

    def write(model, prompt):
        if '"answers"' in prompt:
            return "I have no drafts."
        if model != "writer":
            return answer(model, prompt)
        [(stem, text)] = [duty for duty in duties.items() if duty[1] in prompt]
        options = ["Anyone who is held", "Only officers", "Only interned civilians"]
        return json.dumps({"question": stem, "options": options, "answer": "A", "evidence": text})

    site.configure(
        sources=[{"id": "camp", "path": "camp.csv", "title": "Camp Rules"}],
        writers=[site.entry("writer")],
        verifiers=[],
        questions=2,
        retries=0,
        review="required",
    )
    site.provider.respond = lambda *call: SERVER_ERROR if "A prisoner" in call[1] else write(*call)
    ended = site.armor("run", "--submit")
    assert ended.returncode == 1, ended.stderr
    assert "armor build" not in ended.stderr
    with visit(f"runs/flow-run/{site.newest_flow_run()}?tab=Details") as page:
        page.get_by_text(
            "Press Retry in the Prefect UI, or resume with: armor run"
        ).first.wait_for()

    site.provider.respond = write
    site.provider.calls.clear()
    flow_run = site.newest_flow_run()
    site.start_now(flow_run)
    site.wait_for(flow_run, "Suspended")
    written = [call.prompt for call in site.provider.calls if '"evidence"' in call.prompt]
    assert ["A prisoner" in prompt for prompt in written] == [True]
    with visit(f"runs/flow-run/{flow_run}?tab=Details") as page:
        page.get_by_text("armor review serve").first.wait_for()
    assert "review" in site.api.request("GET", f"flow_runs/{flow_run}")["state"]["message"]

    accepted, rejected = site.workspace.benchmark("newest").questions["question_id"]
    (site.folder / "review.csv").write_text(
        f"question_id,reviewer,decision,note\n{accepted},Ada,accept,\n{rejected},Ada,reject,Vague\n"
    )
    imported = site.armor("review", "import", "review.csv")
    applied = site.armor("review", "apply", "--json")
    assert applied.returncode == 0, imported.stderr + applied.stderr
    site.api.request("POST", f"flow_runs/{flow_run}/resume")
    site.wait_for(flow_run, "Completed")
    run = site.workspace.run("latest")
    assert run.benchmark == Benchmark(Path(json.loads(applied.stdout)["benchmark"]))
    assert set(run.read(schemas.RESPONSES)["question_id"]) == {accepted}
    with visit(*site.artifact_pages(flow_run, "questions")) as page:
        page.get_by_role("cell", name=accepted).wait_for()
        assert page.get_by_role("cell", name=run.benchmark.id).count() == 1
        assert rejected not in page.inner_text("body")
    with visit(*site.artifact_pages(flow_run, "lineage")) as page:
        page.get_by_role("link", name=accepted).click()
        page.wait_for_url(f"**/runs/{run.id}/lineage/{accepted}")
        assert "each day without any charge." in page.inner_text("body")


def test_a_restart_keeps_the_history_and_starts_a_schedule_that_the_ui_can_pause(site, visit):
    history = {flow_run["id"] for flow_run in site.api.find("flow_runs")}
    if site.page:
        site.page.close()
    site.stop()
    site.configure(schedule={"cron": "0 6 1 1 *", "timezone": "Europe/Berlin"})
    site.start()
    assert history <= {each["id"] for each in site.api.find("flow_runs", sort="START_TIME_ASC")}

    with visit(f"deployments/deployment/{site.deployment()['id']}") as page:
        eventually(lambda: any(each["auto_scheduled"] for each in site.api.find("flow_runs")))
        with page.expect_response(lambda got: got.request.method == "PATCH") as switched:
            page.get_by_role("switch", name="toggle").click()
        assert switched.value.ok, switched.value.text()
    assert [schedule["active"] for schedule in site.deployment()["schedules"]] == [False]
