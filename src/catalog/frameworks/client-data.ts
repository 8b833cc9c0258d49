// What a client sends besides a handler's arguments: in the protocol, and in the HTTP request that carries it.

import type { Api, Library } from '../types.js';
import { REQUEST_CONTEXT, sdkV2, TIMED_CONTEXT } from './sdk.js';

const CONTEXT = `{${REQUEST_CONTEXT},${TIMED_CONTEXT}}`;

const HEADERS: Api = { holdsInput: { name: 'headers', overHttp: true } };
const QUERY: Api = { holdsInput: { name: 'query', overHttp: true } };
const GETS_HEADER: Api = { givesInput: { name: 'headers', overHttp: true, byKey: true } };
const GETS_QUERY: Api = { givesInput: { name: 'query', overHttp: true, byKey: true } };

const protocol: Library = {
  name: 'MCP SDK',
  docs: sdkV2.docs,
  api: {
    [`${CONTEXT}{,.mcpReq}._meta`]: { holdsInput: { name: '_meta' } },
    [`${CONTEXT}.requestInfo.headers`]: HEADERS,
    [`${CONTEXT}.requestInfo.url.searchParams.get`]: GETS_QUERY,
    [`${CONTEXT}.http.req.headers.get`]: GETS_HEADER,
    [`${CONTEXT}.mcpReq.requestState`]: { givesInput: { name: 'requestState' } },
    [`${CONTEXT}.mcpReq.inputResponses`]: { holdsInput: { name: 'inputResponses' } },
    [`{${CONTEXT}.mcpReq,{mcp,mcp-v1,mcp-v2}.Server()}.elicitInput().content`]: {
      holdsInput: { name: 'answer', schema: [0, 'requestedSchema'] },
    },
    'mcp-v2.acceptedContent': { givesInput: { name: 'answer', schema: [2] } },
  },
};

const REQUESTS = '{{get,post,all,use,delete}(callback),Request()}';

const httpServers: Library = {
  name: 'express, fastify, hono, node:http',
  docs: 'https://expressjs.com/en/api.html#req',
  everything: {
    '{express,fastify,hono}': {},
    '{express,fastify}.headers': HEADERS,
    '{express,fastify}.query': QUERY,
    [`express.${REQUESTS}.{get,header}`]: GETS_HEADER,
    'hono.{req.header,headers.get}': GETS_HEADER,
    'hono.req.query': GETS_QUERY,
  },
  api: {
    '{http,https}.createServer': { callbackReceives: ['http.ServerRequest()'] },
    'http.ServerRequest().headers': HEADERS,
  },
};

export const clientData: readonly Library[] = [protocol, httpServers];
