const FORWARDED_HEADERS = ['accept', 'content-type', 'mcp-session-id'];
const PROXIED_HEADERS = ['mcp-session-id', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];

export const cors = { exposedHeaders: 'Mcp-Session-Id' };

export function relay(request: Request, upstream: string, isNew: boolean) {
  const names = isNew ? PROXIED_HEADERS : FORWARDED_HEADERS;
  const headers = names.map((name) => [name, request.headers.get(name)]);
  return fetch(upstream, { method: 'POST', headers, body: request.body });
}
