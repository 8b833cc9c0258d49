import type { HttpClient, RequestApi } from '../operations.js';
import { verbRows } from '../rows.js';
import { KEYWORDS, type PythonApi, type PythonLibrary, type PythonRows } from './types.js';

const VERB_NAMES = ['get', 'head', 'options', 'delete', 'post', 'put', 'patch'];

/** The rows of `owner.get` and its kin, and of the methods that take the verb first. */
function requestRows(owner: string, client: HttpClient, facts: PythonApi, general = 'request'): PythonRows {
  const request = { client, options: [KEYWORDS] };
  return {
    ...verbRows(owner, { ...request, url: [[0]] }, { ...facts, parameters: ['url'] } as PythonApi, VERB_NAMES),
    [`${owner}.{${general}}`]: { ...facts, parameters: ['method', 'url'], request: { ...request, url: [[1]] } },
  };
}

const REQUESTS: HttpClient = {
  name: 'requests',
  deadline: { options: ['timeout'], perCall: true, globals: ['requests.Session().request'] },
};
/** No session's methods have a say in the module's own functions. */
const SESSIONLESS: HttpClient = { ...REQUESTS, deadline: { options: ['timeout'], perCall: true } };
const HTTPX: HttpClient = {
  name: 'httpx',
  deadline: { options: ['timeout'], defaultMs: 5000 },
  bases: [{ option: 'base_url', overridable: true }],
  agents: ['limits'],
};
const AIOHTTP: HttpClient = {
  name: 'aiohttp',
  deadline: { options: ['timeout'], defaultMs: 300_000 },
  bases: [{ option: 'base_url', overridable: false }],
  agents: ['connector'],
};
const URLLIB3: HttpClient = { name: 'urllib3', deadline: { options: ['timeout'] } };

/** A request that was built beforehand. */
const sent = (client: HttpClient): RequestApi => ({ client, url: [[0, 'url']], options: [KEYWORDS] });

const viaRequests: PythonApi = { blocks: 'network', returns: 'requests.Response()' };
const viaHttpx: PythonApi = { noneIsOff: true, returns: 'httpx.Response()' };

export const httpClients: readonly PythonLibrary[] = [
  {
    name: 'requests',
    docs: 'https://requests.readthedocs.io',
    api: {
      ...requestRows('requests', SESSIONLESS, viaRequests),
      ...requestRows('requests.Session()', REQUESTS, viaRequests),
      'requests.{sessions,api,models}': { is: 'requests' },
      '{requests.{Session,session},cloudscraper.create_scraper,requests_oauthlib.OAuth{1,2}Session}': {
        configures: KEYWORDS,
        returns: 'requests.Session()',
        sendsThrough: ['request', 'send'],
      },
      'requests.Request': { isRecord: true, parameters: ['method', 'url'] },
      'requests.Session().prepare_request': { returnsArgument: 0 },
      'requests.Session().send': { ...viaRequests, request: sent(REQUESTS) },
      'requests.Session().mount': { extendsClient: 'request' },
      'requests.Response().{text,content}': { holds: 'page' },
      'requests.Response().json': { yields: 'reply' },
      'requests.Response().{iter_content,iter_lines}': { yields: 'page' },
    },
  },
  {
    name: 'httpx',
    docs: 'https://www.python-httpx.org',
    modules: { httpx2: 'httpx' },
    api: {
      ...requestRows('httpx', HTTPX, { ...viaHttpx, blocks: 'network' }, 'request,stream'),
      ...requestRows('httpx.Client()', HTTPX, { ...viaHttpx, blocks: 'network' }, 'request,stream'),
      ...requestRows('httpx.AsyncClient()', HTTPX, viaHttpx, 'request,stream'),
      'httpx.{Request,{Client,AsyncClient}().build_request}': { isRecord: true, parameters: ['method', 'url'] },
      'httpx.{Client,AsyncClient}().send': { ...viaHttpx, request: sent(HTTPX) },
      'httpx.Client().send': { blocks: 'network' },
      'httpx.{,Client().}stream': { isLazy: true },
      'httpx.{Client,AsyncClient}': { configures: KEYWORDS, noneIsOff: true },
      'httpx.Timeout': { parameters: ['timeout'], limitsWaitBy: [['read', 'timeout']] },
      'httpx.Response().{text,content}': { holds: 'page' },
      'httpx.Response().json': { yields: 'reply' },
      'httpx.Response().{,a}{read,iter_bytes,iter_text,iter_lines}': { yields: 'page' },
    },
  },
  {
    name: 'aiohttp',
    docs: 'https://docs.aiohttp.org',
    api: {
      ...requestRows('aiohttp.ClientSession()', AIOHTTP, { returns: 'aiohttp.ClientResponse()' }),
      'aiohttp.ClientSession': { configures: KEYWORDS, parameters: ['base_url'] },
      'aiohttp.ClientTimeout': { parameters: ['total'], limitsWaitBy: [['total'], ['sock_read']] },
      'aiohttp.ClientResponse().{text,read}': { yields: 'page' },
      'aiohttp.ClientResponse().json': { yields: 'reply' },
    },
  },
  {
    name: 'urllib3',
    docs: 'https://urllib3.readthedocs.io',
    api: {
      'urllib3.PoolManager': { configures: KEYWORDS },
      'urllib3.PoolManager().request': {
        parameters: ['method', 'url'],
        blocks: 'network',
        returns: 'urllib3.HTTPResponse()',
        request: { client: URLLIB3, url: [[1]], options: [KEYWORDS] },
      },
      'urllib3.HTTPResponse().data': { holds: 'page' },
    },
  },
];
