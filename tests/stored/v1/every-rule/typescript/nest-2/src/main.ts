import { McpStrategy, StreamableHttpTransport } from '@rekog/mcp-nest';

const transport = new StreamableHttpTransport({
  statefulMode: true,
  protocol: 'legacy-only',
});
export const strategy = new McpStrategy({ name: 'billing', transports: [transport] });
