// One user of a server, with a real client of one era.

import { EventEmitter, once } from 'node:events';
import { request } from 'node:http';
import { z } from 'zod';

const NOTICE_MS = 20_000;
const info = { name: 'proof', version: '1.0.0' };

/** SDK 1, and SDK 2 pinned to 2026-07-28 so that it cannot fall back. */
export const eras = {
  async legacy(options) {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const { StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    return { client: new Client(info, options), Http, Stdio };
  },
  async modern(options) {
    const { Client, StreamableHTTPClientTransport: Http } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport: Stdio } = await import('@modelcontextprotocol/client/stdio');
    const versionNegotiation = { mode: { pin: '2026-07-28' } };
    return { client: new Client(info, { ...options, versionNegotiation }), Http, Stdio };
  },
};

export class Caller {
  anyResult = z.looseObject({});
  /** The questions that the server asked, and what each is answered with. */
  questions = [];
  answer = { action: 'decline' };
  /** The HTTP requests so far, each with the status that it got. */
  sent = [];
  #notices = new EventEmitter();

  /** `target` is a URL, or a command to speak stdio to. The token is the user's name. */
  constructor(era, target, token) {
    Object.assign(this, { era, target, token });
    this.url = target[0].startsWith('http://') ? new URL(target[0]) : undefined;
  }

  /** Another user of the same server, not yet connected. */
  as(token) {
    return new Caller(this.era, this.target, token);
  }

  async connect(options) {
    const capabilities = { elicitation: { form: {}, url: {} } };
    const { client, Http, Stdio } = await eras[this.era]({ capabilities, ...options });
    const { ElicitRequestSchema } = await import('@modelcontextprotocol/sdk/types.js');
    client.setRequestHandler(this.era === 'legacy' ? ElicitRequestSchema : 'elicitation/create', ({ params }) => {
      this.questions.push(params);
      return this.answer;
    });
    client.fallbackNotificationHandler = async ({ method, params }) => void this.#notices.emit(method, params);

    const requestInit = { headers: this.token ? { authorization: `Bearer ${this.token}` } : {} };
    const transport = this.url
      ? new Http(this.url, { requestInit, fetch: (url, init) => this.#fetch(url, init) })
      : new Stdio({ command: this.target[0], args: this.target.slice(1) });
    await client.connect(transport);
    this.client = client;
    return this;
  }

  async #fetch(url, init) {
    const response = await fetch(url, init);
    this.sent.push({ headers: Object.fromEntries(new Headers(init.headers)), body: init.body, status: response.status });
    return response;
  }

  /** The arguments that a tool takes, spelled as it spells them: `cart_id` also fills `cartId`. */
  async argumentsFor(name, values) {
    const { tools } = await this.client.listTools();
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Error(`the tool ${name} is not offered`);
    const snakeCase = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return Object.fromEntries(Object.keys(tool.inputSchema.properties ?? {}).map((key) => [key, values[snakeCase(key)]]));
  }

  /** The text of a tool's result. Throws if the result is an error. */
  async call(name, values = {}, _meta = undefined) {
    const result = await this.client.callTool({ name, arguments: await this.argumentsFor(name, values), _meta });
    const text = result.content.map((block) => block.text).join('');
    if (result.isError) throw new Error(text);
    return text;
  }

  /** The parameters of the next notification with this method. */
  async notice(method) {
    const [params] = await once(this.#notices, method, { signal: AbortSignal.timeout(NOTICE_MS) });
    return params;
  }

  /** Sends the client's first request again, changed. Not with `fetch`, which does not let `Host` be set. */
  async repeatFirstRequest({ method = 'POST', headers }) {
    const [first] = this.sent;
    const outgoing = request(this.url, { method, headers: { ...first.headers, ...headers } });
    outgoing.end(method === 'POST' ? first.body : undefined);
    const [response] = await once(outgoing, 'response');
    response.destroy();
    return { status: response.statusCode, headers: response.headers };
  }
}
