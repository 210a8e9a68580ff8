"""Pastes the lines of a suggestion that a reader sees into a fixture, as that reader would.

A fixture marks its slots with comments. `tools` stands for these lines, and `tools..app` for all
from `<tools>` to `</app>`:

    // <tools>
    server.registerTool(...);
    // </tools>
"""

import re
import textwrap
from collections.abc import Sequence

import sdks

NOWHERE = "-"
IMPORT = re.compile(r"(?m)^(?:import \{[^}]*\} from .*|import \w+.*|from \S+ import .*|use .*;)\n")
NAMED_IMPORT = re.compile(r"import \{([^}]*)\}")
EXAMPLE_URL = re.compile(r"""["']https://shop\.example/mcp["']""")


def paste(example: str, fixture: str, slots: Sequence[str]) -> str:
    """Puts each piece of the example into its slot, and the example's imports after the fixture's first.

    A piece is a run of shown lines between two lines of scaffolding.
    """
    # The fixtures have the address of a local server in `url`.
    runs = re.split(r"(?m)^~.*\n", EXAMPLE_URL.sub("url", example))
    imports = [_new_names(line, fixture) for run in runs for line in IMPORT.findall(run)]
    pieces = [piece for run in runs if (piece := IMPORT.sub("", run).strip("\n"))]
    if len(pieces) != len(slots):
        raise sdks.SetupError(f"the example has {len(pieces)} pieces, but {len(slots)} slots are named")

    for piece, slot in zip(pieces, slots, strict=True):
        if slot != NOWHERE:
            fixture = _fill(fixture, slot, textwrap.dedent(piece))
    first_import = IMPORT.search(fixture)
    if first_import is None:
        raise sdks.SetupError("the fixture imports nothing")
    return fixture[: first_import.end()] + "".join(imports) + fixture[first_import.end() :]


def _fill(fixture: str, slot: str, piece: str) -> str:
    first, _, last = slot.partition("..")
    found = re.search(rf"(?ms)^( *)(?://|#) <{first}>$.*?</{last or first}>$", fixture)
    if found is None:
        raise sdks.SetupError(f"the fixture has no slot {slot}")
    return fixture[: found.start()] + textwrap.indent(piece, found[1]) + fixture[found.end() :]


def _new_names(line: str, fixture: str) -> str:
    """TypeScript refuses a second import of a name: with `a` in the fixture, `import { a, b }` keeps only `b`."""
    named = NAMED_IMPORT.match(line)
    if named is None:
        return line
    known = {name.strip() for names in NAMED_IMPORT.findall(fixture) for name in names.split(",")}
    new = [name for name in map(str.strip, named[1].split(",")) if name and name not in known]
    return f"import {{ {', '.join(new)} }}{line[named.end() :]}"
