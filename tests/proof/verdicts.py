#!/usr/bin/env python3
"""Checks the audit's era for each fixture server against the era that `verify` and real clients find.

Exits with 1 if a prediction is wrong, and with 2 if the check itself could not be made.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import sdks
import servers
import verifying

# The generation of the SDK that each stage of a fixture is written for.
STAGES = {"legacy": "legacy", "migrated": "modern"}


def predicted_era(program: Path, case: str) -> str:
    done = sdks.run([program, "check", "--format", "json", "--fail-on", "never", servers.CASES / case], sdks.ROOT)
    if done.returncode != 0:
        raise sdks.SetupError(f"the audit of {case} exited with {done.returncode}:\n{done.stderr}")
    try:
        return str(json.loads(done.stdout)["packages"][0]["eras"]["server"])
    except (ValueError, LookupError, TypeError) as error:
        raise sdks.SetupError(f"the audit of {case} has no `packages[0].eras.server`: {error!r}") from error


def faults(program: Path, server: servers.Server, transport: str, era: str, scripts: Path) -> list[str]:
    """Where `verify`, or the real clients, depart from the audited era."""
    with servers.reachable(server, transport) as target:
        found = list(verifying.verify(program, target, server.directory).faults(era, {}))
        errors = json.loads(servers.finish(["node", scripts / "connect.mjs", *target], server.directory))
    # `unknown` predicts nothing, so it fails.
    if [client for client, error in errors.items() if error is None] != verifying.SERVED.get(era):
        found += [f"the real {client} client: {error or 'connected'}" for client, error in errors.items()]
    return found


def check(program: Path, languages: list[str]) -> Iterator[bool]:
    """Prints, and yields, whether the prediction held for each case and transport."""
    cases = [(f"{language}-{stage}", language, stage) for language in languages for stage in STAGES]
    # First, so that a broken program is reported before the long builds.
    eras = {case: predicted_era(program, case) for case, _, _ in cases}
    built = {case: servers.BUILDERS[language](case, STAGES[stage]) for case, language, stage in cases}
    scripts = servers.peer_scripts()
    runs = [(case, transport) for case in built for transport in servers.TRANSPORTS]
    with servers.workers() as pool:
        found = pool.map(lambda run: faults(program, built[run[0]], run[1], eras[run[0]], scripts), runs)
        for (case, transport), each in zip(runs, found, strict=True):
            yield verifying.announce(f"{case} on {transport}: audited as {eras[case]}", each)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, metavar="PROGRAM", help="the mcp-migration-audit to test")
    parser.add_argument("--language", choices=servers.BUILDERS, help="check only this language")
    arguments = parser.parse_args(argv)

    languages = [arguments.language] if arguments.language else list(servers.BUILDERS)
    return verifying.conclude(lambda: check(sdks.audit_program(arguments.bin), languages))


if __name__ == "__main__":
    sys.exit(main())
