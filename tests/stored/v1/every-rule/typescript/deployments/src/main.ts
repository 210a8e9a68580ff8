import { McpServer, createMcpHandler } from '@modelcontextprotocol/server';

export default createMcpHandler(() => new McpServer({ name: 'maps', version: '1.0.0' }));
