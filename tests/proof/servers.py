"""Builds copies of the fixture servers against the pinned SDKs, and starts and stops processes."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import sdks

CASES = sdks.ROOT / "fixtures" / "cases"
HOST = "127.0.0.1"
START_SECONDS = 60
RUN_SECONDS = 180
TRANSPORTS = ("stdio", "http")

Command = Sequence[str | Path]


class ProcessError(sdks.SetupError):
    """A process failed or hung."""


@dataclass(frozen=True)
class Server:
    """How to start a built fixture. On HTTP the port is also in the environment, as `PORT`."""

    directory: Path
    stdio: Command
    http: Callable[[int], Command]


def build_typescript(case: str, _generation: str) -> Server:
    # Inside the npm project, where Node finds the pinned packages.
    directory = sdks.node_project() / case
    _copy(CASES / case, directory)
    sdks.require([*sdks.node_tool("typescript/bin/tsc"), "--noEmit", "false", "--outDir", "dist"], directory)
    return Server(directory, ["node", "dist/stdio.js"], lambda _: ["node", "dist/http.js"])


def build_python(case: str, generation: str) -> Server:
    directory = sdks.WORK / f"{case}-case"
    _copy(CASES / case, directory)
    command: Command = [sdks.python(generation), "-m", "cartshop.app"]
    return Server(directory, command, lambda port: [*command, "--port", str(port)])


def build_rust(case: str, generation: str) -> Server:
    directory = sdks.cargo_project(f"{case}-case", generation)
    _copy(CASES / case / "src", directory / "src")
    done = sdks.cargo_build(directory)
    if done.returncode != 0:
        raise sdks.SetupError(f"{case} does not build with rmcp {sdks.RMCP[generation][0]}:\n{done.stderr}")
    program = sdks.CARGO_TARGET / "debug" / directory.name
    return Server(directory, [program, "stdio"], lambda port: [program, "http", f"{HOST}:{port}"])


BUILDERS: dict[str, Callable[[str, str], Server]] = {
    "typescript": build_typescript,
    "python": build_python,
    "rust": build_rust,
}


def peer_scripts() -> Path:
    """A copy of `peers/` inside the npm project, where Node finds the pinned packages."""
    directory = sdks.node_project() / "peers"
    _copy(Path(__file__).resolve().parent / "peers", directory)
    return directory


def stop_on_signals() -> None:
    """Unwinds as on Ctrl-C, so that the servers are stopped."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))


@contextlib.contextmanager
def workers() -> Iterator[ThreadPoolExecutor]:
    """A thread for each core. After an error or a signal, nothing more is started."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def temporary_log() -> IO[str]:
    # A file rather than a pipe, which a server that outlives its client would hold open.
    return tempfile.TemporaryFile("a+", errors="replace")


def contents(log: IO[str]) -> str:
    log.seek(0)
    return log.read()


def finish(command: Command, cwd: Path) -> str:
    """The standard output of a command that must succeed."""
    with temporary_log() as output, temporary_log() as log:
        with started(command, cwd, output, log) as process:
            try:
                status = process.wait(RUN_SECONDS)
            except subprocess.TimeoutExpired as error:
                raise ProcessError(f"it hung:\n{contents(log)}") from error
        if status != 0:
            raise ProcessError(contents(log)[-3000:])
        return contents(output)


@contextlib.contextmanager
def started(
    command: Command, cwd: Path, stdout: IO[str], stderr: IO[str], **variables: str
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a command in a process group of its own, which is killed when the block is left."""
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        # macOS answers with a permission error once only exited processes are left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def listening(command: Callable[[int], Command], cwd: Path, log: IO[str]) -> Iterator[str]:
    """Serves on a free loopback port, and yields the URL of the endpoint."""
    with socket.create_server((HOST, 0)) as reservation:
        port = reservation.getsockname()[1]
    with started(command(port), cwd, log, log, PORT=str(port)) as process:
        deadline = time.monotonic() + START_SECONDS
        while not _accepts(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise sdks.SetupError(f"{cwd.name} did not listen on port {port}:\n{contents(log)}")
            time.sleep(0.05)
        yield f"http://{HOST}:{port}/mcp"


@contextlib.contextmanager
def reachable(server: Server, transport: str) -> Iterator[Command]:
    """Yields what a client needs: the command of a stdio server, or the URL of one that is listening."""
    if transport == "stdio":
        yield server.stdio
        return
    with temporary_log() as log, listening(server.http, server.directory, log) as url:
        yield [url]


def is_url(target: Command) -> bool:
    return str(target[0]).startswith("http://")


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _copy(source: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)
    # Keeps modification times, so that Cargo rebuilds only after a change.
    shutil.copytree(source, destination)
