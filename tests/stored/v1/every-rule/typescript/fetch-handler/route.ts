export async function POST(request: Request) {
  const message = await request.json();
  if (message.method === "tools/list") {
    return new Response(JSON.stringify({ jsonrpc: "2.0", id: message.id, result: { tools: [] } }));
  }
  return new Response(null, { status: 400 });
}
