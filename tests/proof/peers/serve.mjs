// The servers that client recipes meet: SDK 1 with sessions, or SDK 2 that refuses the handshake.
// Usage: PORT=N node serve.mjs legacy|modern FOLDER. What `/mcp?run=NAME` receives is appended to FOLDER/NAME.

import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer as LegacyServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { McpError, ReadResourceRequestSchema, SubscribeRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler, inputRequired, McpServer, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { declaresTasksExtension, InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import express from 'express';

const [era, folder] = process.argv.slice(2);
const info = { name: 'corner shop', version: '1.0.0' };
const capabilities = { logging: {}, resources: { subscribe: true } };
const question = { message: 'Place the order?', requestedSchema: { type: 'object', properties: {} } };
const say = (text) => ({ content: [{ type: 'text', text }] });

function addPlainTools(server) {
  for (const name of ['files', 'gift_note', 'open_cart', 'report']) server.registerTool(name, {}, () => say('Done.'));
}

/** The stock can be read only once it has been watched, so that one URI is missing for some runs and there for others. */
const watchers = new Set();

function legacyServer() {
  const mcp = new LegacyServer(info, { capabilities });
  addPlainTools(mcp);
  mcp.registerTool('export', {}, () => say('Exported.'));
  mcp.registerTool('checkout', {}, async ({ requestId }) => {
    if (mcp.server.getClientCapabilities().elicitation) await mcp.server.elicitInput(question, { relatedRequestId: requestId });
    return say('Done.');
  });
  mcp.server.setRequestHandler(SubscribeRequestSchema, () => ({}));
  mcp.server.setRequestHandler(ReadResourceRequestSchema, () => {
    throw new McpError(-32002, 'Resource not found');
  });
  return mcp;
}

const sessions = new Map();

async function serveLegacy(req, res) {
  let transport = sessions.get(req.get('mcp-session-id'));
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await legacyServer().connect(transport);
  }
  await transport.handleRequest(req, res, req.body);
}

const taskStore = new InMemoryTaskStore();

function modernServer(run) {
  const tasks = new TasksExtension(taskStore);
  const mcp = new McpServer(info, { capabilities, extensions: [tasks] });
  addPlainTools(mcp);
  mcp.registerTool('export', {}, async (ctx) => {
    if (!declaresTasksExtension(ctx)) return say('Exported.');
    const task = await tasks.create(ctx);
    await taskStore.handle(task.taskId).complete(say('Exported.'));
    return task;
  });
  mcp.registerTool('checkout', {}, (ctx) => {
    const asks = mcp.server.getClientCapabilities().elicitation && !ctx.mcpReq.inputResponses;
    return asks ? inputRequired({ inputRequests: { order: inputRequired.elicit(question) } }) : say('Done.');
  });
  mcp.server.setRequestHandler('resources/read', ({ params: { uri } }) => {
    if (!watchers.has(run)) throw new ResourceNotFoundError(uri);
    return { contents: [{ uri, text: '3 in stock' }] };
  });
  return mcp;
}

async function serveModern(req, res) {
  const handler = createMcpHandler(() => modernServer(req.query.run), { legacy: 'reject' });
  if (req.body?.method === 'subscriptions/listen') {
    watchers.add(req.query.run);
    // One notice, then the end of the stream, so that a client's loop over it returns.
    setTimeout(async () => {
      handler.notify.resourceUpdated('shop://stock');
      setTimeout(() => handler.close(), 200);
    }, 200);
  }
  await toNodeHandler(handler)(req, res, req.body);
}

const app = express();
app.all('/mcp', express.json(), (req, res) => {
  appendFileSync(join(folder, req.query.run), `${req.method} ${JSON.stringify(req.body ?? {})}\n`);
  return era === 'legacy' ? serveLegacy(req, res) : serveModern(req, res);
});
app.listen(Number(process.env.PORT), '127.0.0.1');
