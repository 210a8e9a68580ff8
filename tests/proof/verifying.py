"""Runs `verify`, and holds its report against what is expected."""

import json
import sys
import textwrap
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sdks
import servers

CALLS = Path(__file__).resolve().parent / "calls"
# What the fixtures' token checks accept.
TOKEN = ("--header", "Authorization: Bearer alice")
# The clients that a server of each era lets in.
SERVED = {"legacy": ["legacy"], "modern": ["modern"], "dual": ["legacy", "modern"]}


@dataclass(frozen=True)
class Report:
    status: int
    data: dict[str, Any]

    @property
    def checks(self) -> dict[str, dict[str, Any]]:
        return {check["id"]: check for check in self.data["checks"]}

    def faults(self, era: str, fails: Mapping[str, str]) -> Iterator[str]:
        """Where the report departs from this era and these failed checks, each with a text that it must say."""
        if era == "legacy":
            fails = {"discovery": "does not speak 2026-07-28", **fails}
        if self.data["era"] != era:
            yield f"`verify` finds the era {self.data['era']}, not {era}"
        if self.status != (1 if fails else 0):
            yield f"`verify` exits with {self.status}"
        for name in sorted(fails.keys() - self.checks.keys()):
            yield f"`verify` has no check {name}"
        for name, check in self.checks.items():
            if name not in fails and check["status"] == "fail":
                yield f"{name} fails: {check['detail']}"
            elif name in fails and (check["status"] != "fail" or fails[name] not in check["detail"]):
                yield f"{name} must fail and say {fails[name]!r}, but is a {check['status']}: {check['detail']}"


def verify(program: Path, target: servers.Command, cwd: Path, *options: str | Path) -> Report:
    """`target` is a URL, or a command to speak stdio to."""
    server = target if servers.is_url(target) else ["--", *target]
    patience = ["--timeout", str(servers.START_SECONDS)]
    done = sdks.run([program, "verify", "--format", "json", *patience, *options, *server], cwd)
    if done.returncode not in (0, 1):
        raise sdks.SetupError(f"`verify` of {cwd} exited with {done.returncode}:\n{done.stderr}")
    return Report(done.returncode, json.loads(done.stdout))


def announce(label: str, faults: list[str]) -> bool:
    """Prints the outcome of one proof, and returns whether it held."""
    print(f"{'FAILED' if faults else 'ok'} {label}", flush=True)
    for fault in faults:
        print(textwrap.indent(fault, "    "), flush=True)
    return not faults


def conclude(prove: Callable[[], Iterable[bool]]) -> int:
    """Runs a proof and prints its totals. The exit status is 1 if a case failed, and 2 if it could not be made."""
    servers.stop_on_signals()
    try:
        results = list(prove())
    except (sdks.SetupError, OSError, tomllib.TOMLDecodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1
