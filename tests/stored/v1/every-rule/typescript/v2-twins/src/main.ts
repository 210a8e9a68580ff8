import { McpServer, ProtocolError, ProtocolErrorCode, createMcpHandler } from '@modelcontextprotocol/server';
import { bus, watched } from './bus.js';

export const handler = createMcpHandler(() => {
  const app = new McpServer({ name: 'feed', version: '1.0.0' }, { capabilities: { resources: { subscribe: true } } });
  app.server.setRequestHandler('resources/subscribe', async ({ params }) => watched.add(params.uri));
  app.server.setRequestHandler('logging/setLevel', async () => ({}));
  app.registerTool('post', {}, async () => {
    await app.server.sendResourceUpdated({ uri: 'feed://all' });
    handler.notify.resourceUpdated('feed://all');
    return { content: [] };
  });
  app.registerTool('broadcast', {}, async () => {
    app.sendToolListChanged();
    return { content: [] };
  });
  return app;
});
bus.subscribe(() => console.error('changed'));

export const missing = () => new ProtocolError(ProtocolErrorCode.ResourceNotFound, 'Resource not found');
export const absent = () => new ProtocolError(-32002, 'Resource not found');
export const login = () => new ProtocolError(-32042, 'Open the page');
