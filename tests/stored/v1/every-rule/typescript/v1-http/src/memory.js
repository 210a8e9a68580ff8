import { isJSONRPCRequest } from '@modelcontextprotocol/sdk/types.js';

export const memory = {
  storeEvent: async (stream, message) => (isJSONRPCRequest(message) ? message.id : stream),
  replayEventsAfter: async (id) => id,
};
