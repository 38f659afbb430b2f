import os
import signal
import subprocess
import sys

import pytest

PARENT = """
import functools, os, signal, time
from swarm_pipeline.core.processes import process_pool
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with process_pool(2, "spawn") as submit:
        submit(os.getpid).result()
        busy = [submit(functools.partial(time.sleep, 100)) for _ in range(2)]
        print("working", flush=True)
        busy[0].result()
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize(
    ("send", "number", "said"), [(os.killpg, signal.SIGINT, "interrupted\n"), (os.kill, signal.SIGKILL, "")]
)
def test_workers_end_quietly_on_ctrl_c_and_do_not_outlive_a_killed_parent(send, number, said):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], text=True, start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "working\n"
        send(parent.pid, number)
        printed, errors = parent.communicate(timeout=30)  # the pipes stay open for as long as a worker lives
    assert printed == said
    assert "Traceback" not in errors
