"""A real PostgreSQL, a real Redis and `swarm worker` processes, all on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from swarm_pipeline_tests.browser import eventually, free_port

SWARM = [sys.executable, "-m", "swarm_pipeline"]


@contextmanager
def running(command, stop=signal.SIGKILL, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, stop)
        process.wait()


@contextmanager
def servers():
    """Yields the variables that join a home to them."""
    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).resolve().parent
    database, queue = free_port(), free_port()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        options = {"cwd": folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        subprocess.run([programs / "initdb", "-U", "swarm", "-A", "trust", "-E", "UTF8", "db"], check=True, **options)
        postgres = [programs / "postgres", "-D", "db", "-h", "127.0.0.1", "-p", database, "-k", folder, "-F"]
        stack.enter_context(running(postgres, signal.SIGINT, **options))
        stack.enter_context(running(["redis-server", "--bind", "127.0.0.1", "--port", queue, "--save", ""], **options))
        for attempt in eventually(60):
            with attempt:
                subprocess.run([programs / "pg_isready", "-qh", "127.0.0.1", "-p", str(database)], check=True)
        yield {
            "SWARM_DATABASE_URL": f"postgresql://swarm:not-for-logs@127.0.0.1:{database}/postgres",
            "SWARM_QUEUE_URL": f"redis://127.0.0.1:{queue}/0",
        }


@contextmanager
def workers(count, env, logs):
    """Yields the processes once each is ready."""
    with ExitStack() as stack:
        files = [logs / f"worker-{number}.log" for number in range(count)]
        started = [
            stack.enter_context(
                running(
                    [*SWARM, "worker"], env=env, stdout=stack.enter_context(file.open("w")), stderr=subprocess.STDOUT
                )
            )
            for file in files
        ]
        for attempt in eventually(120):
            with attempt:
                assert all(" ready." in file.read_text() for file in files)
        yield started
