"""A real Chromium, and `swarm` servers for it to visit."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
import requests
from playwright.sync_api import sync_playwright
from tenacity import Retrying, stop_after_delay, wait_fixed

# Nothing but loopback resolves, so neither a page nor Chromium itself can reach a real service.
FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        yield context.new_page()


def eventually(seconds):
    """`for attempt in eventually(5): with attempt: assert ...`"""
    return Retrying(stop=stop_after_delay(seconds), wait=wait_fixed(0.25), reraise=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def serving(command, folder, python=sys.executable):
    """Run `swarm COMMAND --port N` on a home, and yield its address once it answers."""
    port = free_port()
    arguments = [python, "-m", "swarm_pipeline", command, "--port", str(port)]
    server = subprocess.Popen(
        arguments, cwd=folder, env=os.environ | {"SWARM_HOME": str(folder)}, start_new_session=True
    )
    try:
        for attempt in eventually(180):
            with attempt:
                requests.get(f"http://127.0.0.1:{port}", timeout=30)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
