// The guards that our fixes write into a project, and how each HTTP client is given one.
import type { Library } from '../types.js';
import { FETCH } from './fetch.js';
import { SUPPORT } from './support.js';

export const guards: Library = {
  name: "mcp-lint's guards",
  docs: 'https://nodejs.org/api/http.html#agentcreateconnectionoptions-callback',
  api: {
    [`${SUPPORT}.fetchPublic`]: { ...FETCH, filtersAddresses: true },
    [`${SUPPORT}.publicAgent`]: { filtersAddresses: true },
    [`${SUPPORT}.keepInside`]: { confinesPath: true },
  },
};

/** The one client that `fetchPublic` can stand in for. */
export const GLOBAL_FETCH = 'fetch';

type Scheme = 'http:' | 'https:';

/** `own`: for the scheme of the client's module. `picked`: a function, which is given the URL of each hop. */
export type AgentOption = Scheme | 'own' | 'picked' | Readonly<Record<string, Scheme>>;

/** How a client is made to open every connection, also after a redirect, through an agent. */
export interface AgentSetup {
  agents: Readonly<Record<string, AgentOption>>;
  /** The scheme that the client's module is for. */
  scheme?: Scheme;
  /** Options that take a request past its agent, or that say how to connect, which is then up to the agent. */
  bypasses: readonly string[];
  /** The option that must be `false`, or else a proxy from the environment takes the request. */
  proxyOption?: string;
}

const nodeClient = (scheme: Scheme): AgentSetup => ({
  agents: { agent: 'own' },
  scheme,
  bypasses: ['createConnection', 'socketPath', 'lookup', 'family', 'localAddress'],
});

/** By the root of a client's path. */
export const AGENT_SETUPS: ReadonlyMap<string, AgentSetup> = new Map(
  Object.entries<AgentSetup>({
    axios: {
      agents: { httpAgent: 'http:', httpsAgent: 'https:' },
      bypasses: ['adapter', 'transport', 'httpVersion', 'socketPath', 'lookup', 'family'],
      proxyOption: 'proxy',
    },
    got: {
      agents: { agent: { http: 'http:', https: 'https:' } },
      bypasses: ['http2', 'request', 'createConnection', 'dnsLookup', 'dnsLookupIpVersion', 'localAddress'],
    },
    'node-fetch': { agents: { agent: 'picked' }, bypasses: [] },
    http: nodeClient('http:'),
    https: nodeClient('https:'),
  }),
);
