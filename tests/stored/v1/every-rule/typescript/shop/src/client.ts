// Usage: npm run client -- [http|sse|stdio]
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
  ResourceUpdatedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { STOCK_URI } from './catalog.js';

const base = `http://127.0.0.1:${process.env.PORT ?? 3000}`;

function openTransport(kind: string | undefined) {
  if (kind === 'stdio') {
    return new StdioClientTransport({ command: process.execPath, args: ['--import', 'tsx', 'src/stdio.ts'] });
  }
  if (kind === 'sse') return new SSEClientTransport(new URL('/sse', base));
  return new StreamableHTTPClientTransport(new URL('/mcp', base));
}

const client = new Client(
  { name: 'shopper', version: '1.0.0' },
  {
    capabilities: {
      elicitation: { form: {} },
      roots: { listChanged: true },  // mcp-migration-audit: ignore[roots] goes with the next release
      sampling: {},
    },
  },
);

client.setRequestHandler(ElicitRequestSchema, async () => ({ action: 'accept', content: { confirm: true } }));
client.setRequestHandler(ListRootsRequestSchema, async () => ({ roots: [{ uri: 'file:///receipts' }] }));
client.setRequestHandler(CreateMessageRequestSchema, async () => ({
  model: 'canned',
  role: 'assistant',
  content: { type: 'text', text: 'Enjoy your tea!' },
}));
client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => {
  console.log('log:', params.data);
});
const stockChanged = new Promise<void>((resolve) => {
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, () => resolve());
});

async function call(name: string, args: Record<string, unknown> = {}) {
  const result = await client.callTool({ name, arguments: args });
  console.log(name, JSON.stringify(result.content));
}

const transport = openTransport(process.argv[2]);
await client.connect(transport);
await client.ping();
await client.setLoggingLevel('info');
await client.sendRootsListChanged();
await client.subscribeResource({ uri: STOCK_URI });

await call('add_item', { sku: 'tea', quantity: 2 });
await call('add_item', { sku: 'mug', quantity: 1 });
await call('gift_note', { recipient: 'Ada' });
await call('checkout');

await stockChanged;
console.log('stock', JSON.stringify((await client.readResource({ uri: STOCK_URI })).contents));

await client.unsubscribeResource({ uri: STOCK_URI });
if (transport instanceof StreamableHTTPClientTransport) {
  await transport.terminateSession();
}
await client.close();
