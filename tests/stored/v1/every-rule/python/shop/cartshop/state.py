"""Stock levels, carts and watch lists, all held in memory."""

from collections import Counter
from weakref import WeakKeyDictionary

from mcp.server.fastmcp import Context
from mcp.server.session import ServerSession

PRICES = {"tea": 4, "mug": 9}
STOCK = Counter(tea=20, mug=5)

_carts: dict[str, Counter[str]] = {}
_watch_lists = WeakKeyDictionary()


def shopper_key(ctx: Context) -> str:
    request = ctx.request_context.request
    header = request.headers.get("mcp-session-id") if request else None
    return header or f"connection-{id(ctx.session)}"


def cart_for(ctx: Context) -> Counter[str]:
    key = shopper_key(ctx)
    if key not in _carts:
        _carts[key] = Counter()
    return _carts[key]


def watch_list(session: ServerSession) -> set[str]:
    return _watch_lists.setdefault(session, set())


def watchers_of(uri: str) -> list[ServerSession]:
    return [session for session, uris in _watch_lists.items() if uri in uris]


def total(cart: Counter[str]) -> int:
    return sum(PRICES[sku] * count for sku, count in cart.items())


def describe(cart: Counter[str]) -> str:
    return ", ".join(f"{count} x {sku}" for sku, count in sorted(cart.items()))
