// mcp-migration-audit: ignore-file[stream-resumption] kept until March
import { randomUUID } from 'node:crypto';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import cors from 'cors';
import type { Request, Response } from 'express';
import { buildServer } from './server.js';

const transports: Record<string, StreamableHTTPServerTransport> = {};
const streams = new Map<string, SSEServerTransport>();

const app = createMcpExpressApp();
app.use(
  cors({
    origin: 'http://localhost:5173',
    exposedHeaders: ['Mcp-Session-Id'],
  }),
);

async function forward(req: Request, res: Response) {
  const id = req.headers['mcp-session-id'];
  const transport = typeof id === 'string' && Object.hasOwn(transports, id) ? transports[id] : undefined;
  if (!transport) {
    res.status(id ? 404 : 400).json({ jsonrpc: '2.0', error: { code: -32000, message: 'No such session' }, id: null });
    return;
  }
  await transport.handleRequest(req, res, req.body);
}

app.post('/mcp', async (req, res) => {
  if (!isInitializeRequest(req.body)) return forward(req, res);

  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: () => randomUUID(),
    eventStore: new InMemoryEventStore(),
    onsessioninitialized: (id) => {
      transports[id] = transport;
    },
    onsessionclosed: (id) => {
      delete transports[id];
    },
  });
  await buildServer().connect(transport);
  await transport.handleRequest(req, res, req.body);
});
app.get('/mcp', forward);
app.delete('/mcp', forward);

// Older desktop clients only speak HTTP+SSE.
app.get('/sse', async (_req, res) => {
  const transport = new SSEServerTransport('/messages', res);
  const id = transport.sessionId;
  streams.set(id, transport);
  res.on('close', () => streams.delete(id));
  await buildServer().connect(transport);
});
app.post('/messages', async (req, res) => {
  const transport = streams.get(String(req.query.sessionId));
  if (!transport) return void res.sendStatus(404);
  await transport.handlePostMessage(req, res, req.body);
});

app.get('/ping', (_req, res) => void res.send('pong'));

const port = Number(process.env.PORT ?? 3000);
app.listen(port, '127.0.0.1', () => console.error(`shop-cart listening on ${port}`));
