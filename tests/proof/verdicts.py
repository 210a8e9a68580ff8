#!/usr/bin/env python3
"""Checks the audit's era for each fixture server against the real clients that can connect to it.

Exits with 1 if a prediction is wrong, and with 2 if the check itself could not be made.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import sdks
import servers

CLIENT_ERAS = ("legacy", "modern")
CLIENT_SECONDS = 90

# The generation of the SDK that each stage of a fixture is written for.
STAGES = {"legacy": "legacy", "migrated": "modern"}

# The clients that a server of each era lets in. `unknown` predicts nothing, so it fails.
ADMITS = {"legacy": {"legacy"}, "modern": {"modern"}, "dual": {"legacy", "modern"}}


@dataclass(frozen=True)
class Attempt:
    """What happened when a client of one era tried to list a server's tools."""

    client: str
    connected: bool
    detail: str


def predicted_era(program: Path, case: str) -> str:
    done = sdks.run([program, "check", "--format", "json", "--fail-on", "never", servers.CASES / case], sdks.ROOT)
    if done.returncode != 0:
        raise sdks.SetupError(f"the audit of {case} exited with {done.returncode}:\n{done.stderr}")
    try:
        return str(json.loads(done.stdout)["packages"][0]["eras"]["server"])
    except (ValueError, LookupError, TypeError) as error:
        raise sdks.SetupError(f"the audit of {case} has no `packages[0].eras.server`: {error!r}") from error


def attempt(script: Path, era: str, target: servers.Command, cwd: Path) -> Attempt:
    """Runs one client against a URL, or against a command that it starts and speaks stdio to."""
    # Files rather than pipes, which a server that outlives its client would hold open.
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as log:
        with servers.started(["node", script, era, *target], cwd, output, log) as client:
            try:
                status = client.wait(CLIENT_SECONDS)
            except subprocess.TimeoutExpired as error:
                raise sdks.SetupError(f"the {era} client of {cwd.name} hung") from error
        output.seek(0)
        log.seek(0)
        if status != 0:
            raise sdks.SetupError(f"the {era} client of {cwd.name} crashed:\n{log.read()}")
        outcome = json.load(output)
        stderr = "" if outcome["connected"] else log.read()[-1000:]
        return Attempt(era, outcome["connected"], f"{outcome['detail']}\n{stderr}".strip())


def meet(server: servers.Server) -> Iterator[tuple[str, list[Attempt]]]:
    """The attempts of both clients, for each transport."""
    script = servers.peer_scripts() / "connect.mjs"
    yield "stdio", [attempt(script, era, server.stdio, server.directory) for era in CLIENT_ERAS]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        servers.listening(server.http, server.directory, log) as url,
    ):
        attempts = [attempt(script, era, [url], server.directory) for era in CLIENT_ERAS]
    yield "http", attempts


def check(program: Path, languages: list[str]) -> Iterator[bool]:
    """Prints, and yields, whether the prediction held for each case and transport."""
    cases = [(f"{language}-{stage}", language, stage) for language in languages for stage in STAGES]
    # First, so that a broken program is reported before the long builds.
    eras = {case: predicted_era(program, case) for case, _, _ in cases}
    for case, language, stage in cases:
        for transport, attempts in meet(servers.BUILDERS[language](case, STAGES[stage])):
            connected = {each.client for each in attempts if each.connected}
            held = connected == ADMITS.get(eras[case])
            seen = " and ".join(sorted(connected)) or "neither"
            print(f"{'ok' if held else 'FAILED'} {case} on {transport}: audited as {eras[case]}, {seen} connected")
            if not held:
                for each in attempts:
                    print(textwrap.indent(f"{each.client} client: {each.detail}", "    "))
            yield held


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, metavar="PROGRAM", help="the mcp-migration-audit to test")
    parser.add_argument("--language", choices=servers.BUILDERS, help="check only this language")
    arguments = parser.parse_args(argv)

    servers.stop_on_signals()
    languages = [arguments.language] if arguments.language else list(servers.BUILDERS)
    try:
        results = list(check(sdks.audit_program(arguments.bin), languages))
    except sdks.SetupError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
