"""The shop's tools and resources."""

import logging

from mcp.server.fastmcp import Context, FastMCP
from mcp.types import LoggingLevel, SamplingMessage, TextContent
from pydantic import AnyUrl, BaseModel

from . import state

logger = logging.getLogger(__name__)

mcp = FastMCP("cartshop")
lowlevel = mcp._mcp_server


class Confirmation(BaseModel):
    confirm: bool


@mcp.resource("stock://{sku}")
def stock_level(sku: str) -> str:
    """How many of one article are left."""
    return str(state.STOCK[sku])


@mcp.tool()
async def add_item(sku: str, count: int, ctx: Context) -> str:
    """Put an article in the cart."""
    if sku not in state.PRICES or count < 1:
        raise ValueError(f"cannot add {count} x {sku}")
    cart = state.cart_for(ctx)
    cart[sku] += count
    await ctx.info(f"added {count} x {sku}")
    return state.describe(cart)


@mcp.tool()
async def gift_note(recipient: str, ctx: Context) -> str:
    """Write a gift note for the cart."""
    prompt = f"Write a gift note to {recipient} for {state.describe(state.cart_for(ctx))}."
    reply = await ctx.session.create_message(
        messages=[SamplingMessage(role="user", content=TextContent(type="text", text=prompt))],
        max_tokens=80,
    )
    return reply.content.text


@mcp.tool()
async def export_cart(ctx: Context) -> dict[str, str]:
    """Return the cart as text, and the place to save it."""
    listing = await ctx.session.list_roots()
    return {"save_as": f"{listing.roots[0].uri}/cart.txt", "text": state.describe(state.cart_for(ctx))}


@mcp.tool()
async def checkout(ctx: Context) -> str:
    """Place the order once the shopper confirms it."""
    cart = state.cart_for(ctx)
    amount = state.total(cart)
    answer = await ctx.elicit(f"Pay {amount} EUR?", schema=Confirmation)
    if answer.action != "accept" or not answer.data.confirm:
        return "Nothing ordered."
    if cart - state.STOCK:
        raise ValueError("not enough stock")

    placed_by = ctx.session.client_params.clientInfo.name
    logger.info("order of %d EUR placed by %s", amount, placed_by)
    ordered = cart.copy()
    cart.clear()
    state.STOCK.subtract(ordered)
    for sku in ordered:
        uri = f"stock://{sku}"
        for watcher in state.watchers_of(uri):
            await watcher.send_resource_updated(AnyUrl(uri))
    return f"Ordered for {amount} EUR."


@lowlevel.subscribe_resource()
async def watch(uri: AnyUrl) -> None:
    state.watch_list(lowlevel.request_context.session).add(str(uri))


@lowlevel.unsubscribe_resource()
async def unwatch(uri: AnyUrl) -> None:
    state.watch_list(lowlevel.request_context.session).discard(str(uri))


@lowlevel.set_logging_level()
async def change_verbosity(level: LoggingLevel) -> None:
    logger.setLevel(logging.DEBUG if level == "debug" else logging.INFO)
