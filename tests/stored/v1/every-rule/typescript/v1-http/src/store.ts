import type { EventStore } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

export class Journal implements EventStore {
  async storeEvent(stream: string) {
    return stream;
  }

  async replayEventsAfter(id: string) {
    return id;
  }
}
