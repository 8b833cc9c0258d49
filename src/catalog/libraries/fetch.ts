import { urlOrOption, VERBS } from '../rows.js';
import type { Api, HttpClient, Library, RequestApi } from '../types.js';

export const REQUEST = 'Request()';
export const RESPONSE = 'Response()';

/** The end of a path that reads a body as bytes or as a stream, here and in the clients that copy these names. */
export const READS_BYTES = /\.(?:body\.\w+|arrayBuffer|blob|bytes|buffer|pipe|stream)$/;
/** The start of a path that may be given a response without reading its body. */
export const PASSES_RESPONSE_ON = /^(?:console|Promise|JSON|Object|Array|Boolean|String|\w*Error)\b/;

const like = (client: HttpClient): Api => ({
  request: { client, url: urlOrOption(0, 'url'), options: [1] },
  returns: RESPONSE,
});

const deadline = { signal: 'signal', ignored: ['timeout'] };

export const FETCH: Api = like({ name: 'fetch', deadline, agents: ['dispatcher'] });

const globalFetch: Library = {
  name: 'fetch',
  docs: 'https://nodejs.org/api/globals.html#fetch',
  modules: { '{node-fetch-native,isomorphic-unfetch}': 'fetch' },
  api: {
    fetch: FETCH,
    'fetch.fetch': { is: 'fetch' },
    'fetch.Request': { is: 'Request' },
    'fetch.Response': { is: 'Response' },
    'fetch.AbortController': { is: 'AbortController' },
    '{fetch-retry,fetch-cookie}': { returnsArgument: 0 },
    [`${RESPONSE}.{text,arrayBuffer,blob,bytes,buffer}`]: { yields: 'page' },
    [`${RESPONSE}.text`]: { asText: true },
    [`${RESPONSE}.json`]: { yields: 'reply' },
    [`${RESPONSE}.body`]: { holds: 'page' },
    [`${RESPONSE}.clone`]: { returns: RESPONSE },
  },
};

const nodeFetch2: HttpClient = {
  name: 'node-fetch',
  deadline: { signal: 'signal', options: ['timeout'] },
  agents: ['agent'],
  sizeOption: 'size',
};

const nodeFetch: Library = {
  name: 'node-fetch, cross-fetch',
  docs: 'https://github.com/node-fetch/node-fetch',
  modules: { 'isomorphic-fetch': 'cross-fetch' },
  api: {
    'node-fetch': {
      ...like({ ...nodeFetch2, deadline }),
      before: { package: 'node-fetch', major: 3, api: like(nodeFetch2) },
    },
    'cross-fetch': like({
      ...nodeFetch2,
      name: 'cross-fetch',
      deadline: { ...nodeFetch2.deadline, prefersSignal: true },
    }),
    'cross-fetch.fetch': { is: 'cross-fetch' },
    '{node-fetch,cross-fetch}.Response': { is: 'Response' },
    '{node-fetch,cross-fetch}.Request': { is: 'Request' },
  },
};

const npmFetch: Library = {
  name: 'make-fetch-happen, minipass-fetch',
  docs: 'https://github.com/npm/make-fetch-happen',
  modules: { 'minipass-fetch': 'make-fetch-happen' },
  api: {
    'make-fetch-happen': like({
      name: 'make-fetch-happen',
      deadline: { options: ['timeout'], signal: 'signal' },
      agents: ['agent'],
      sizeOption: 'size',
    }),
    'make-fetch-happen.defaults': { configures: -1, returns: 'make-fetch-happen' },
  },
};

const OPENAPI = 'openapi-fetch.Client()';

const openapiFetch: Library = {
  name: 'openapi-fetch',
  docs: 'https://openapi-ts.dev/openapi-fetch/api',
  api: {
    'openapi-fetch': { configures: 0, returns: OPENAPI },
    ...Object.fromEntries(
      VERBS.map((verb) => verb.toUpperCase()).map((method): [string, Api] => [
        `${OPENAPI}.${method}`,
        {
          // The first argument is a path of the API's description, which is appended to the base.
          request: { client: { name: 'openapi-fetch', deadline }, url: [[1, 'baseUrl']], options: [1], method },
          returns: 'openapi-fetch.FetchResponse()',
        },
      ]),
    ),
    'openapi-fetch.FetchResponse().data': { holds: 'reply' },
  },
};

const undiciClient: HttpClient = {
  name: 'undici',
  deadline: {
    signal: 'signal',
    options: ['headersTimeout'],
    ignored: ['timeout'],
    headersOnly: true,
    prefersSignal: true,
  },
  agents: ['dispatcher'],
};
const DATA = 'undici.ResponseData()';

const undici: Library = {
  name: 'undici',
  docs: 'https://undici.nodejs.org',
  api: {
    'undici.fetch': like({ name: 'undici', deadline, agents: ['dispatcher'] }),
    'undici.{request,stream}': {
      request: { client: undiciClient, url: urlOrOption(0, 'origin', 'hostname'), options: [1] },
      returns: DATA,
    },
    'undici.{Client,Pool}': { configures: 1, returns: 'undici.Dispatcher()' },
    'undici.{Agent,ProxyAgent,EnvHttpProxyAgent}': { configures: 0, returns: 'undici.Dispatcher()' },
    'undici.Dispatcher().request': {
      request: { client: undiciClient, url: [[0, 'origin']], options: [0] },
      returns: DATA,
    },
    'undici.Dispatcher.ResponseData': { returns: DATA },
    'undici.Response': { is: 'Response' },
    'undici.Request': { is: 'Request' },
    [`${DATA}.body`]: { is: RESPONSE },
  },
};

const kyRequest: RequestApi = {
  client: {
    name: 'ky',
    deadline: {
      options: ['timeout', 'totalTimeout'],
      signal: 'signal',
      defaultMs: 10_000,
      headersOnly: true,
      total: 'totalTimeout',
    },
    bases: [
      { option: 'prefixUrl', overridable: 'by object' },
      { option: 'prefix', overridable: 'by object' },
      { option: 'baseUrl', overridable: true },
    ],
    agents: ['dispatcher'],
    sizeOption: 'maxResponseSize',
    retry: { methodsOption: 'retry.methods' },
  },
  url: [[0]],
  options: [1],
};

/** Before version 2, the timeout ends at the headers however the body is read. */
function kyCall(method?: string): Api {
  const { client } = kyRequest;
  const older: Api = { request: { ...kyRequest, method }, returns: RESPONSE };
  return {
    request: { ...kyRequest, method, client: { ...client, deadline: { ...client.deadline, coversChainedRead: true } } },
    returns: RESPONSE,
    before: { package: 'ky', major: 2, api: older },
  };
}

const KY_VERBS = ['get', 'head', 'delete', 'post', 'put', 'patch', 'query'];

const ky: Library = {
  name: 'ky',
  docs: 'https://github.com/sindresorhus/ky',
  modules: { 'ky-universal': 'ky' },
  api: {
    ky: kyCall(),
    ...Object.fromEntries(KY_VERBS.map((verb) => [`ky.${verb}`, kyCall(verb.toUpperCase())])),
    'ky.{create,extend}': { configures: 0, returns: 'ky' },
    'ky.KyInstance': { returns: 'ky' },
    'ky.{KyResponse,ResponsePromise}': { returns: RESPONSE },
  },
};

const ofetchRequest: RequestApi = {
  client: {
    name: 'ofetch',
    deadline: { options: ['timeout'], signal: 'signal', headersOnly: true, signalOverrides: true },
    bases: [{ option: 'baseURL', overridable: true }],
    agents: ['dispatcher'],
    retry: { countOption: 'retry' },
  },
  url: [[0]],
  options: [1],
};

const ofetch: Library = {
  name: 'ofetch',
  docs: 'https://github.com/unjs/ofetch',
  globals: { $fetch: 'ofetch' },
  api: {
    ofetch: { request: ofetchRequest, yields: 'reply' },
    'ofetch.{ofetch,$fetch}': { is: 'ofetch' },
    'ofetch.{fetch,native}': { is: 'fetch' },
    'ofetch.raw': { request: ofetchRequest },
    'ofetch.raw()._data': { holds: 'reply' },
    'ofetch.create': { configures: 0, returns: 'ofetch' },
    'ofetch.$Fetch': { returns: 'ofetch' },
  },
};

export const fetchClients: readonly Library[] = [globalFetch, nodeFetch, npmFetch, openapiFetch, undici, ky, ofetch];
