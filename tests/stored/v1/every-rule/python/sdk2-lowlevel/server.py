from mcp.server import Server
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http import StreamableHTTPServerTransport
from starlette.routing import Route

import depot


async def call_tool(ctx, params):
    await ctx.session.elicit_url("Sign the waybill", params.arguments["url"], "waybill")


async def gate(ctx, call_next):
    if ctx.method == "initialize":
        depot.check_licence(ctx.params)
    return await call_next(ctx)


server = Server(
    "depot",
    on_call_tool=call_tool,
    on_ping=depot.alive,
    on_set_logging_level=depot.set_level,
    on_roots_list_changed=depot.rescan,
    on_subscribe_resource=depot.watch,
    on_unsubscribe_resource=depot.unwatch,
)
server.middleware.append(gate)
server.add_request_handler("resources/subscribe", depot.Watch, depot.watch)
server.add_request_handler("logging/setLevel", depot.Level, depot.set_level)
registration = ClientRegistrationOptions(enabled=True)
closed = ClientRegistrationOptions(enabled=False)
transport = StreamableHTTPServerTransport(mcp_session_id=None)


async def stream(request):
    await transport.handle_request(request.scope, request.receive, request._send)


routes = [
    Route("/mcp", stream, methods=["GET"]),
    Route("/ping", depot.health, methods=["GET"]),
]


async def over_stdio():
    async with stdio_server() as (read, write):
        await serve_loop(server, read, write)
