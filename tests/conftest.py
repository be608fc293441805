import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests import warm
from tests.warm import certificates

# The workers fill the cores, so further threads of torch, numpy and Polars would only wait.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("POLARS_MAX_THREADS", "1")
# Container images often set this, and each of the tests' commands would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The libraries hold millions of objects, which Python would search for garbage again and again.
gc.set_threshold(50_000)
certificates.read_when_needed()
# The product waits for the disk after each write, which shows nothing short of a power cut.
if "TMPDIR" not in os.environ and os.access(MEMORY := "/dev/shm", os.W_OK):
    has_room = shutil.disk_usage(MEMORY).free > 8 * 2**30
    if has_room and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY

LONGEST_FILES = ["test_whole_pipeline.py", "test_up.py", "test_installed.py"]

pytest_plugins = ["tests.commands"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    if config.args_source == config.ArgsSource.TESTPATHS and not config.option.markexpr:
        warm.import_everything()


def pytest_collection_modifyitems(items):
    """Slow files go first, or one worker would end the last of them alone.

    Of those, the ones with a Prefect server go last, since even an idle one keeps polling.
    """
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    with_server = {item.path for item in items if "prefect_url" in item.fixturenames}
    items.sort(
        key=lambda item: (
            item.path not in slow,
            item.path in with_server,
            *(item.path.name != name for name in LONGEST_FILES),
        )
    )
    gc.freeze()


def pytest_sessionfinish():
    """Or pytest and Python would each search the whole heap for garbage before they end."""
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not os.environ.get("ARMOR_REAL_DATA"):
        pytest.skip("ARMOR_REAL_DATA is not set")


@pytest.fixture(scope="session")
def real_data():
    return Path(os.environ["ARMOR_REAL_DATA"]).resolve()


@pytest.fixture(scope="session")
def real_artifacts(tmp_path_factory):
    """One folder for all workers, so that each real page is scanned and embedded once a session."""
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "real"


@pytest.fixture
def provider():
    """A model provider on loopback; see tests/provider."""
    from tests.provider import Provider

    with Provider() as server:
        yield server


@pytest.fixture
def logged_warnings(monkeypatch):
    """The package's warnings. `caplog` misses them once a command has run in this process."""
    from armor.terminal import log

    messages = []
    monkeypatch.setattr(log, "warning", lambda text, *values: messages.append(text % values))
    return messages
