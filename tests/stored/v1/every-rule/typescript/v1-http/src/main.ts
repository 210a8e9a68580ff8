import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { PingRequestSchema, SUPPORTED_PROTOCOL_VERSIONS, SetLevelRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import express from 'express';
import { transport } from './wiring.js';

const server = new McpServer({ name: 'reports', version: '1.0.0' });
server.server.setRequestHandler(PingRequestSchema, async () => ({}));
server.server.setRequestHandler(SetLevelRequestSchema, async () => ({}));
server.tool('build', async (extra) => {
  extra.closeSSEStream?.();
  return { content: [] };
});

await server.connect(transport);

const app = express();
app.use((req, res, next) => {
  res.setHeader('Access-Control-Allow-Headers', 'Content-Type, MCP-Protocol-Version');
  const version = req.headers['mcp-protocol-version'];
  if (version && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return res.sendStatus(400);
  next();
});
app.get('/ping', (req, res) => res.send(req.session.id));
app.get('/mcp', async (req, res) => {
  const since = req.headers['last-event-id'];
  await transport.handleRequest(req, res);
});
app.get('/old', (req, res) => res.sendStatus(405));
app.get('/.well-known/oauth-authorization-server', (req, res) => {
  res.json({ issuer: 'https://reports.example', registration_endpoint: 'https://reports.example/register' });
});
