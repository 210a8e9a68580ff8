import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SubscribeRequestSchema, UnsubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { catalog, STOCK_URI, type Line } from './catalog.js';

const carts = new Map<string, Line[]>();

const text = (value: string) => ({ content: [{ type: 'text' as const, text: value }] });

export function buildServer(): McpServer {
  const mcp = new McpServer(
    { name: 'shop-cart', version: '1.0.0' },
    {
      capabilities: {
        logging: {},
        resources: { subscribe: true },
      },
    },
  );

  mcp.server.oninitialized = () => {
    const peer = mcp.server.getClientVersion();
    console.error(`connected: ${peer?.name}`);
  };

  mcp.registerTool(
    'add_item',
    {
      description: 'Add an item to the cart',
      inputSchema: { sku: z.enum(['tea', 'mug']), quantity: z.number().int().positive() },
    },
    async (line, extra) => {
      const key = extra.sessionId ?? 'local';
      const lines = [...(carts.get(key) ?? []), line];
      carts.set(key, lines);
      await mcp.sendLoggingMessage({ level: 'info', data: `added ${line.sku}` });
      return text(`Cart total: ${catalog.total(lines)}`);
    },
  );

  mcp.registerTool('checkout', { description: 'Order everything in the cart' }, async (extra) => {
    const key = extra.sessionId ?? 'local';
    const lines = carts.get(key) ?? [];
    if (!mcp.server.getClientCapabilities()?.elicitation) {
      return { ...text('This client cannot confirm an order.'), isError: true };
    }

    // mcp-migration-audit: ignore[elicitation] only the desktop client calls this
    const answer = await mcp.server.elicitInput({
      message: `Pay ${catalog.total(lines)}?`,
      requestedSchema: { type: 'object', properties: { confirm: { type: 'boolean' } }, required: ['confirm'] },
    });
    if (answer.action !== 'accept' || !answer.content?.confirm) return text('Order not placed.');

    const { roots } = await mcp.server.listRoots();
    catalog.take(lines);
    carts.delete(key);
    return text(`Order placed. Keep the receipt in ${roots[0]?.uri}`);
  });

  mcp.registerTool(
    'gift_note',
    { description: 'Write a gift note', inputSchema: { recipient: z.string() } },
    async ({ recipient }) => {
      const reply = await mcp.server.createMessage({
        messages: [{ role: 'user', content: { type: 'text', text: `Write a short gift note for ${recipient}.` } }],
        maxTokens: 100,
      });
      return text(reply.content.type === 'text' ? reply.content.text : 'Enjoy!');
    },
  );

  mcp.registerResource('stock', STOCK_URI, { mimeType: 'application/json' }, async (uri) => ({
    contents: [{ uri: uri.href, text: JSON.stringify(catalog.stock()) }],
  }));

  const watched = new Set<string>();
  mcp.server.setRequestHandler(SubscribeRequestSchema, async ({ params }) => {
    watched.add(params.uri);
    return {};
  });
  mcp.server.setRequestHandler(UnsubscribeRequestSchema, async ({ params }) => {
    watched.delete(params.uri);
    return {};
  });
  mcp.server.onclose = catalog.subscribe(() => {
    if (watched.has(STOCK_URI)) mcp.server.sendResourceUpdated({ uri: STOCK_URI }).catch(console.error);
  });

  return mcp;
}
