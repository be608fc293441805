"""One browser for a module's tests. Kept longer, its event loop would be in the way of others."""

import shutil
import threading
from contextlib import contextmanager

import pytest

TABLET = {"width": 768, "height": 1024}
PHONE = {"width": 390, "height": 844}
PAPER = {"width": 688, "height": 1000}
"""A4, less its margins."""


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # The same engine without a desktop's windows, at a third of the cost.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        # The graph of a flow run would keep a machine without a GPU busy.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-3d-apis"])


@contextmanager
def in_a_thread(app):
    """Serves it on loopback, and gives its address."""
    import uvicorn

    from armor.web.app import listening

    with listening("127.0.0.1", 0, None) as (listener, url):
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture(scope="module")
def browser():
    with launched() as chromium:
        yield chromium
