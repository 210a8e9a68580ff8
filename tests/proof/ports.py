#!/usr/bin/env python3
"""Runs `verify` on a legacy server of each SDK, on its faithful port, and on ports with a planted fault.

Exits with 1 if `verify` is wrong about one, and with 2 if the check itself could not be made.
"""

import argparse
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pasting
import projects
import sdks
import servers
import verifying
from projects import Project

PLAN = projects.HERE / "ports.toml"
CALLS = verifying.CALLS / "shops.toml"
# The legacy servers go first, since the others are compared with their reports.
GENERATIONS = ("legacy", "modern")
# What each era's client must have been asked in those calls.
QUESTIONS = {"elicitation/create", "sampling/createMessage", "roots/list"}


@dataclass(frozen=True)
class Port:
    """A `before` or `after` fixture. The fields from `era` on are keys of the plan."""

    change: str
    sdk: str
    era: str = "dual"
    transports: Sequence[str] = servers.TRANSPORTS
    paste: Mapping[str, str] = field(default_factory=dict)
    fails: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.change}_{self.sdk}".replace("-", "_")

    @property
    def generation(self) -> str:
        return "legacy" if self.change == "before" else "modern"

    @property
    def program(self) -> str:
        text = projects.fixture(self.sdk, "before" if self.change == "before" else "after")
        for slot, code in self.paste.items():
            text = pasting.paste(code, text, [slot])
        return text


def read_ports() -> Iterator[Port]:
    for sdk in projects.LANGUAGES:
        yield Port("before", sdk, "legacy")
        yield Port("after", sdk)
    for change, by_sdk in tomllib.loads(PLAN.read_text(encoding="utf-8")).items():
        for sdk, keys in by_sdk.items():
            try:
                yield Port(change, sdk, **keys)
            except TypeError as error:
                raise sdks.SetupError(f"{PLAN}: [{change}.{sdk}]: {error}") from error


def build(language: str, ports: Sequence[Port]) -> dict[str, Project]:
    own = [port for port in ports if projects.LANGUAGES[port.sdk] == language]
    built: dict[str, Project] = {}
    for generation in GENERATIONS:
        if programs := {port.name: port.program for port in own if port.generation == generation}:
            group = projects.Group(f"{generation}-ports", generation, ["shop", "offers"])
            built |= projects.BUILDERS[language](group, programs)
    return built


def unproved(port: Port, report: verifying.Report) -> Iterator[str]:
    """What a correct server's report passes over, so that a check which is skipped does not count as passed."""
    for era in verifying.SERVED[port.era]:
        asked = {method for call in report.data["observed"][era].get("calls", []) for method in call.get("asked", [])}
        if asked != QUESTIONS:
            yield f"the {era} client was not asked for {sorted(QUESTIONS - asked)}"
    for name in ("against-lists", "against-calls") if port.generation == "modern" else ():
        if report.checks[name]["status"] == "skipped":
            yield f"{name} is skipped"


def run(program: Path, port: Port, transport: str, built: Mapping[str, Project]) -> list[str]:
    """The faults of `verify` on one server. Its report is left in the server's folder."""
    project, kept = built[port.name], f"{transport}.json"
    options: list[str | Path] = ["--calls", CALLS, "--report", f"json={kept}"]
    if port.generation == "modern":
        options += ["--against", built[Port("before", port.sdk).name].directory / kept]
    if transport == "http":
        options += verifying.TOKEN
    with servers.reachable(project.server, transport) as target:
        report = verifying.verify(program, target, project.directory, *options)
    faults = list(report.faults(port.era, port.fails))
    if not faults and not port.fails:
        faults += unproved(port, report)
    return faults and [*faults, f"The report is {(project.directory / kept).relative_to(sdks.ROOT)}"]


def check(program: Path, ports: Sequence[Port]) -> Iterator[bool]:
    """Prints, and yields, whether `verify` was right for each server and transport."""
    built: dict[str, Project] = {}
    with servers.workers() as pool:
        for some in pool.map(lambda language: build(language, ports), projects.BUILDERS):
            built |= some
        for generation in GENERATIONS:
            runs = [(port, via) for port in ports if port.generation == generation for via in port.transports]
            found = pool.map(lambda each: run(program, each[0], each[1], built), runs)
            for (port, transport), faults in zip(runs, found, strict=True):
                yield verifying.announce(f"{port.sdk} {port.change} on {transport}", faults)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, metavar="PROGRAM", help="the mcp-migration-audit to test")
    parser.add_argument("--language", choices=projects.BUILDERS, help="run only this language")
    arguments = parser.parse_args(argv)

    def prove() -> Iterator[bool]:
        ports = [port for port in read_ports() if arguments.language in (None, projects.LANGUAGES[port.sdk])]
        return check(sdks.audit_program(arguments.bin), ports)

    return verifying.conclude(prove)


if __name__ == "__main__":
    sys.exit(main())
