import { urlOrOption, verbRows, VERBS } from '../rows.js';
import type { Api, Library, RequestApi } from '../types.js';

const CLIENT_REQUEST = 'http.ClientRequest()';
const MESSAGE = 'http.IncomingMessage()';

const httpCall = (name: string, method?: string): Api => ({
  request: {
    client: {
      name,
      deadline: { signal: 'signal', ignored: ['timeout'], methods: ['setTimeout'], stops: ['destroy', 'abort'] },
      agents: ['agent'],
    },
    url: urlOrOption(0, 'hostname', 'host'),
    options: [0, 1],
    method,
  },
  returns: CLIENT_REQUEST,
  callbackReceives: [MESSAGE],
});

const http: Library = {
  name: 'node:http, node:https',
  docs: 'https://nodejs.org/api/http.html',
  api: {
    'http.request': httpCall('http'),
    'http.get': httpCall('http', 'GET'),
    'https.request': httpCall('https'),
    'https.get': httpCall('https', 'GET'),
    'follow-redirects.http': { is: 'http' },
    'follow-redirects.https': { is: 'https' },
    [`${CLIENT_REQUEST}.{on,once,setTimeout,end,setHeader}`]: { returns: CLIENT_REQUEST },
    [MESSAGE]: { holds: 'page' },
  },
};

const gotRequest: RequestApi = {
  client: {
    name: 'got',
    deadline: { options: ['timeout.request', 'timeout.response', 'timeout.socket'], signal: 'signal' },
    bases: [{ option: 'prefixUrl', overridable: true }],
    agents: ['agent.http', 'agent.https'],
  },
  url: urlOrOption(0, 'url'),
  options: [0, 1],
};
const GOT_VERBS = ['get', 'head', 'delete', 'post', 'put', 'patch'];
const GOT_RESPONSE = 'got.Response()';

const got: Library = {
  name: 'got',
  docs: 'https://github.com/sindresorhus/got/blob/main/documentation/2-options.md',
  api: {
    got: { request: gotRequest, returns: GOT_RESPONSE },
    ...verbRows('got', gotRequest, { returns: GOT_RESPONSE }, GOT_VERBS),
    'got.stream': { request: gotRequest, yields: 'page' },
    ...verbRows('got.stream', gotRequest, { yields: 'page' }, GOT_VERBS),
    'got.got': { is: 'got' },
    'got.extend': { configures: 0, returns: 'got' },
    'got.Got': { returns: 'got' },
    [`${GOT_RESPONSE}.{text,buffer}`]: { yields: 'page' },
    [`${GOT_RESPONSE}.json`]: { yields: 'reply' },
    [`${GOT_RESPONSE}.{body,rawBody}`]: { holds: 'page' },
  },
};

const superagentRequest: RequestApi = {
  client: { name: 'superagent', deadline: { methods: ['timeout'], stops: ['abort'] } },
  url: [[0]],
  options: [],
};
/** Awaiting a request gives its response, so one path stands for both. */
const CHAIN = 'superagent.Request()';
const CHAINED =
  'accept,agent,attach,auth,buffer,ca,cert,field,key,maxResponseSize,ok,on,parse,query,redirects,responseType,retry,send,serialize,set,timeout,type,unset,use';

const superagent: Library = {
  name: 'superagent',
  docs: 'https://forwardemail.github.io/superagent/',
  api: {
    superagent: { request: { ...superagentRequest, url: [[-1]] }, returns: CHAIN },
    ...verbRows('superagent', superagentRequest, { returns: CHAIN }, VERBS),
    'superagent.del': { is: 'superagent.delete' },
    'superagent.{agent,Agent}': { returns: 'superagent' },
    'superagent.{timeout,set,auth,use,retry,accept,type}': { returns: 'superagent' },
    'superagent.Response': { returns: CHAIN },
    [`${CHAIN}.{${CHAINED}}`]: { returns: CHAIN },
    [`${CHAIN}.text`]: { holds: 'page' },
    [`${CHAIN}.body`]: { holds: 'reply' },
  },
};

const graphqlClient = { name: 'graphql-request', deadline: { signal: 'signal', ignored: ['timeout'] } };

const graphqlRequest: Library = {
  name: 'graphql-request',
  docs: 'https://github.com/graffle-js/graffle/tree/graphql-request',
  api: {
    'graphql-request{,.rawRequest,.batchRequests}': {
      request: { client: graphqlClient, url: urlOrOption(0, 'url'), options: [0], method: 'POST' },
      yields: 'reply',
    },
    'graphql-request.request': { is: 'graphql-request' },
    'graphql-request.GraphQLClient': { configures: 1 },
    'graphql-request.GraphQLClient().{request,rawRequest,batchRequests}': {
      request: { client: graphqlClient, url: [], options: [0], method: 'POST' },
      yields: 'reply',
    },
  },
};

const gaxiosClient = {
  name: 'gaxios',
  deadline: { options: ['timeout'], signal: 'signal' },
  bases: [{ option: 'baseURL', overridable: true }],
  agents: ['agent'],
  sizeOption: 'maxContentLength',
};

const gaxios: Library = {
  name: 'gaxios',
  docs: 'https://github.com/googleapis/gaxios',
  api: {
    'gaxios.Gaxios': { configures: 0 },
    'gaxios{,.Gaxios()}.request': {
      request: { client: gaxiosClient, url: [[0, 'url']], options: [0] },
      returns: 'gaxios.GaxiosResponse()',
    },
    'gaxios.GaxiosResponse().data': { holds: 'reply' },
  },
};

export const httpClients: readonly Library[] = [gaxios, http, got, superagent, graphqlRequest];
