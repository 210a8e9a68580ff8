#!/usr/bin/env python3
"""Installs the pinned SDKs and runs the proofs: the audit's eras, `verify`, and the suggested code.

Exits with 1 if a proof fails, and with 2 if one could not be made.
"""

import argparse
import sys

import examples
import ports
import recipes
import verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, metavar="PROGRAM", help="the mcp-migration-audit to test")
    arguments = parser.parse_args()

    print("Eras, against `verify` and real clients:", flush=True)
    status = verdicts.main(["--bin", arguments.bin])
    if status == 2:
        return status
    print("\n`verify`, on ports and planted faults:", flush=True)
    status = max(status, ports.main(["--bin", arguments.bin]))
    if status == 2:
        return status
    print("\nSuggestions, against the real SDKs:", flush=True)
    status = max(status, examples.main([]))
    if status == 2:
        return status
    print("\nSuggestions, pasted in and run in both eras:", flush=True)
    return max(status, recipes.main(["--bin", arguments.bin]))


if __name__ == "__main__":
    sys.exit(main())
