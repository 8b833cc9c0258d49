import { urlOrOption, verbRows, VERBS } from '../rows.js';
import type { Api, HttpClient, Library, RequestApi } from '../types.js';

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

const superagentRequest: RequestApi = {
  client: { name: 'superagent', deadline: { methods: ['timeout'], stops: ['abort'] }, retry: { method: 'retry' } },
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

const graphqlClient: HttpClient = {
  name: 'graphql-request',
  deadline: { signal: 'signal', ignored: ['timeout'] },
  selectsFields: true,
};

const graphqlCall: RequestApi = { client: graphqlClient, url: [], options: [0], method: 'POST' };
const GRAPHQL_ARGUMENTS = ['document', 'variables', 'requestHeaders'];

const graphqlRequest: Library = {
  name: 'graphql-request',
  docs: 'https://github.com/graffle-js/graffle/tree/graphql-request',
  api: {
    'graphql-request{,.GraphQLClient().request}': { yields: 'reply' },
    'graphql-request.{rawRequest,batchRequests}': {
      request: { ...graphqlCall, url: urlOrOption(0, 'url') },
      yields: 'reply',
    },
    'graphql-request': {
      request: { ...graphqlCall, url: urlOrOption(0, 'url'), positional: ['url', ...GRAPHQL_ARGUMENTS] },
    },
    'graphql-request.GraphQLClient().request': { request: { ...graphqlCall, positional: GRAPHQL_ARGUMENTS } },
    'graphql-request.request': { is: 'graphql-request' },
    'graphql-request.GraphQLClient': { configures: 1 },
    'graphql-request.GraphQLClient().{rawRequest,batchRequests}': { request: graphqlCall, yields: 'reply' },
  },
};

const gaxiosClient: HttpClient = {
  name: 'gaxios',
  deadline: { options: ['timeout'], signal: 'signal' },
  bases: [{ option: 'baseURL', overridable: true }],
  agents: ['agent'],
  sizeOption: 'maxContentLength',
  retry: { methodsOption: 'retryConfig.httpMethodsToRetry' },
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

const needleClient: HttpClient = {
  name: 'needle',
  // `timeout` is another name for `open_timeout`, which covers only connecting.
  deadline: {
    options: ['response_timeout', 'read_timeout'],
    signal: 'signal',
    ignored: ['timeout'],
    headersOnly: true,
  },
  agents: ['agent'],
};
const needleReply: Api = {
  returns: 'needle.NeedleResponse()',
  callbackReceives: ['Error()', 'needle.NeedleResponse()'],
};

const needle: Library = {
  name: 'needle',
  docs: 'https://github.com/tomas/needle',
  api: {
    'needle{,.request}': { ...needleReply, request: { client: needleClient, url: [[1]], options: [2, 3] } },
    ...verbRows('needle', { client: needleClient, url: [[0]], options: [1] }, needleReply, ['get', 'head']),
    ...verbRows('needle', { client: needleClient, url: [[0]], options: [2], body: 1 }, needleReply, [
      'post',
      'put',
      'patch',
      'delete',
    ]),
    'needle.NeedleResponse().{body,raw}': { holds: 'page' },
  },
};

const legacyRequest: RequestApi = {
  client: {
    name: 'request',
    deadline: { options: ['timeout'], stops: ['abort'], headersOnly: true },
    bases: [{ option: 'baseUrl', overridable: false }],
    agents: ['agent'],
  },
  url: urlOrOption(0, 'url', 'uri'),
  options: [0, 1],
};

const request: Library = {
  name: 'request, request-promise',
  docs: 'https://github.com/request/request',
  modules: { '{request-promise,request-promise-native,postman-request,@cypress/request}': 'request' },
  api: {
    request: { request: legacyRequest, yields: 'page' },
    ...verbRows('request', legacyRequest, { yields: 'page' }),
    'request.del': { is: 'request.delete' },
    'request.defaults': { configures: 0, returns: 'request' },
  },
};

/** These take an address, fetch it and parse what comes. */
const loaders: Library = {
  name: 'JSDOM.fromURL, cheerio.fromURL, rss-parser',
  docs: 'https://github.com/jsdom/jsdom#fromurl',
  api: {
    'jsdom.JSDOM.fromURL': {
      request: { client: { name: 'jsdom', deadline: {} }, url: [[0]], options: [1], method: 'GET' },
      yields: 'page',
    },
    'cheerio.fromURL': {
      request: {
        client: { name: 'cheerio', deadline: { signal: 'requestOptions.signal' } },
        url: [[0]],
        options: [1],
        method: 'GET',
      },
      yields: 'page',
    },
    'rss-parser': { configures: 0 },
    'rss-parser().parseURL': {
      request: {
        client: {
          name: 'rss-parser',
          deadline: { options: ['timeout'], defaultMs: 60_000 },
          agents: ['requestOptions.agent'],
        },
        url: [[0]],
        options: [],
        method: 'GET',
      },
      yields: 'reply',
    },
  },
};

export const httpClients: readonly Library[] = [gaxios, http, superagent, graphqlRequest, needle, request, loaders];
