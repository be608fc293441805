"""Reading a Prefect server as its UI does."""

import os
import time
from functools import partial

import httpx


def eventually(condition, seconds=180):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.2)
    return value


class PrefectApi:
    def __init__(self, url, login=None):
        self.url = url
        login = tuple((login or os.environ["PREFECT_API_AUTH_STRING"]).split(":"))
        # To load the certificates would cost more than the request.
        self._send = partial(httpx.request, auth=login, timeout=60, verify=False)

    def request(self, method, path, body=None):
        def served():
            response = self._send(method, f"{self.url}/{path}", json=body)
            # While SQLite is busy, Prefect answers 503 and expects to be asked again.
            return response.status_code != httpx.codes.SERVICE_UNAVAILABLE and response

        response = eventually(served, seconds=60)
        return response.raise_for_status().json() if response.content else None

    def find(self, kind, **criteria):
        return self.request("POST", f"{kind}/filter", criteria)

    def of_flow_run(self, kind, flow_run):
        return self.find(kind, **{kind: {"flow_run_id": {"any_": [flow_run]}}})

    def state(self, flow_run):
        return self.request("GET", f"flow_runs/{flow_run}")["state_name"]

    def artifacts(self, flow_run):
        return {each["key"]: each["data"] for each in self.of_flow_run("artifacts", flow_run)}

    def task_states(self, flow_run):
        return {
            task["name"]: task["state_name"] for task in self.of_flow_run("task_runs", flow_run)
        }

    def log(self, flow_run):
        return [line["message"] for line in self.of_flow_run("logs", flow_run)]
