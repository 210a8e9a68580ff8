#!/usr/bin/env python3
"""A small stdio server of both eras, for scripts that need a real report of `verify`."""

import argparse
import json
import sys
from typing import Any

Json = dict[str, Any]

VERSION = "2026-07-28"
META = "io.modelcontextprotocol/"
INFO = {"name": "sample", "version": "1.0.0"}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "refuse", "summarise")]
SAMPLING = {"method": "sampling/createMessage", "params": {"messages": [], "maxTokens": 1}}


def error(code: int, **data: object) -> Json:
    return {"error": {"code": code, "message": "Refused", "data": data}}


def call(params: Json, is_modern: bool) -> Json:
    match params["name"]:
        case "echo":
            return {"result": {"content": [], "structuredContent": params["arguments"]}}
        case "refuse":
            return {"result": {"content": [{"type": "text", "text": "No."}], "isError": True}}
        case "summarise" if is_modern:
            return {"result": {"resultType": "input_required", "inputRequests": {"summary": SAMPLING}}}
    return error(-32602)


def legacy(method: str, params: Json) -> Json:
    match method:
        case "initialize":
            opening = {"capabilities": {"tools": {}}, "serverInfo": INFO, "instructions": "Call `echo`."}
            return {"result": {"protocolVersion": "2025-11-25", **opening}}
        case "tools/list":
            return {"result": {"tools": TOOLS}}
        case "tools/call":
            return call(params, is_modern=False)
    return error(-32601)


def modern(method: str, params: Json, is_faulty: bool) -> Json:
    meta = params.get("_meta", {})
    if f"{META}protocolVersion" not in meta or f"{META}clientCapabilities" not in meta:
        return error(-32602)
    if (requested := meta[f"{META}protocolVersion"]) != VERSION:
        return error(-32022, supported=[VERSION], requested=requested)
    hints = {} if is_faulty else {"ttlMs": 0, "cacheScope": "private"}
    match method:
        case "server/discover":
            opening = {"capabilities": {"tools": {}}, "instructions": "Call `echo`."}
            reply = {"result": {"supportedVersions": [VERSION], "_meta": {f"{META}serverInfo": INFO}} | opening | hints}
        case "tools/list":
            reply = {"result": {"tools": TOOLS, **hints}}
        case "tools/call":
            reply = call(params, is_modern=True)
        case _:
            return error(-32601)
    reply.get("result", {}).setdefault("resultType", "complete")
    return reply


def answer(request: Json, is_legacy: bool, is_faulty: bool = False) -> str:
    method, params = request["method"], request.get("params", {})
    reply = legacy(method, params) if is_legacy else modern(method, params, is_faulty)
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faulty", action="store_true", help="leave out the cache hints")
    args = parser.parse_args()
    is_legacy = False
    for line in sys.stdin:
        request = json.loads(line)
        is_legacy |= request["method"] == "initialize"
        if "id" in request:
            print(answer(request, is_legacy, args.faulty), flush=True)


if __name__ == "__main__":
    main()
