"""Web application and command line."""

import argparse

import uvicorn
from mcp.server.fastmcp.server import StreamableHTTPASGIApp
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route

from .events import MessageLog
from .server import lowlevel, mcp


async def health(request):
    return PlainTextResponse("ok")


def build_app() -> Starlette:
    manager = StreamableHTTPSessionManager(
        app=lowlevel,
        stateless=False,
        event_store=MessageLog(),
        security_settings=mcp.settings.transport_security,
    )
    app = Starlette(
        routes=[
            Route("/healthz", health, methods=["GET"]),
            Route("/mcp", StreamableHTTPASGIApp(manager), methods=["GET", "POST", "DELETE"]),
            Mount("/old", app=mcp.sse_app()),
        ],
        lifespan=lambda _: manager.run(),
    )
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["http://localhost:5173"],
        allow_methods=["*"],
        allow_headers=["MCP-Protocol-Version", "Mcp-Session-Id"],
        expose_headers=["Mcp-Session-Id"],
    )
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the shop on stdio, or on HTTP with --port.")
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    if args.port is None:
        mcp.run()
    else:
        uvicorn.run(build_app(), host="127.0.0.1", port=args.port)


if __name__ == "__main__":
    main()
