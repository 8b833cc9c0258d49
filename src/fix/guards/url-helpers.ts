// The code that the URL fix writes into a project.
import type { Helper } from '../kit/helper.js';

export const isPublicAddress: Helper = {
  name: 'isPublicAddress',
  imports: { net: ['BlockList', 'isIPv4'] },
  code: `
/** Whether an IP address is on the public internet. */
function isPublicAddress(address: string): boolean {
  // Only 2000::/3 is global, and within it 6to4 and Teredo lead to IPv4 addresses.
  if (!isIPv4(address)) return /^(?!2002:|2001:0*:)[23][\\da-f]{3}:/i.test(address);
  const reserved = new BlockList();
  reserved.addSubnet('0.0.0.0', 8); // unspecified
  reserved.addSubnet('10.0.0.0', 8);
  reserved.addSubnet('100.64.0.0', 10); // carrier-grade NAT
  reserved.addSubnet('127.0.0.0', 8);
  reserved.addSubnet('169.254.0.0', 16); // link-local, with cloud metadata
  reserved.addSubnet('172.16.0.0', 12);
  reserved.addSubnet('192.0.0.0', 24); // protocol assignments
  reserved.addSubnet('192.168.0.0', 16);
  reserved.addSubnet('198.18.0.0', 15); // benchmarks
  reserved.addSubnet('224.0.0.0', 3); // multicast and above
  return !reserved.check(address);
}`,
};

const resolvePublic: Helper = {
  name: 'resolvePublic',
  imports: { 'dns/promises': ['lookup'] },
  needs: [isPublicAddress],
  code: `
/** The addresses of a host. It refuses any scheme but http and https, and a host with any address that is not public. */
async function resolvePublic(protocol: string, host: string) {
  if (protocol !== 'http:' && protocol !== 'https:') throw new Error(\`The scheme \${protocol} is not allowed.\`);
  const addresses = await lookup(host.replace(/^\\[|\\]$/g, ''), { all: true });
  if (addresses.every(({ address }) => isPublicAddress(address))) return addresses;
  throw new Error(\`The host \${host} is not allowed: it is not on the public internet.\`);
}`,
};

const afterRedirect: Helper = {
  name: 'afterRedirect',
  code: `
/** The options that fetch goes on with after a redirect. */
function afterRedirect(init: RequestInit, status: number, isSameOrigin: boolean): RequestInit {
  const headers = new Headers(init.headers);
  const method = init.method?.toUpperCase() ?? 'GET';
  if (!isSameOrigin) {
    for (const name of ['authorization', 'proxy-authorization', 'cookie', 'host']) headers.delete(name);
  }
  const becomesGet = status === 303 ? method !== 'GET' && method !== 'HEAD' : status < 303 && method === 'POST';
  if (!becomesGet) return { ...init, headers };
  for (const name of ['type', 'length', 'encoding', 'language', 'location']) headers.delete(\`content-\${name}\`);
  return { ...init, headers, method: 'GET', body: null };
}`,
};

export const fetchPublic: Helper = {
  name: 'fetchPublic',
  needs: [resolvePublic, afterRedirect],
  code: `
/**
 * A fetch that reaches only the public internet. It follows redirects itself, to check each one.
 * @mcp-lint fetchPublic
 */
async function fetchPublic(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  let url = input instanceof Request ? input.url : input;
  let options = init;
  if (input instanceof Request) {
    const { method, headers, signal, redirect } = input;
    options = { method, headers, signal, redirect, body: input.body && (await input.arrayBuffer()), ...init };
  }
  for (let redirects = 0; redirects <= 20; redirects++) {
    const { protocol, hostname, origin } = new URL(url);
    await resolvePublic(protocol, hostname);
    if (options.redirect === 'manual' || options.redirect === 'error') return fetch(url, options);
    const response = await fetch(url, { ...options, redirect: 'manual' });
    const location = [301, 302, 303, 307, 308].includes(response.status) ? response.headers.get('location') : null;
    if (location === null) return Object.defineProperty(response, 'redirected', { value: redirects > 0 });
    await response.body?.cancel();
    url = new URL(location, url);
    options = afterRedirect(options, response.status, url.origin === origin);
  }
  throw new TypeError('There were too many redirects.');
}`,
};

/** A lookup alone would miss addresses in numbers, and connections that the global agent has kept open. */
export const publicAgent: Helper = {
  name: 'publicAgent',
  imports: { https: ['Agent'], net: ['createConnection'], tls: ['connect'] },
  types: { net: ['LookupFunction', 'Socket'] },
  needs: [resolvePublic],
  code: `
/**
 * An agent that connects only to public addresses that it has checked, also after a redirect.
 * @mcp-lint publicAgent
 */
function publicAgent(protocol: string): Agent {
  const isSecure = protocol === 'https:';
  const open = (options: { host: string; port: number }, done: (error: unknown, socket?: Socket) => void) => {
    resolvePublic(protocol, options.host)
      .then((addresses) => {
        const checked: LookupFunction = (_host, _options, answer) => setImmediate(answer, null, addresses);
        const pinned = { ...options, lookup: checked, autoSelectFamily: true };
        done(null, isSecure ? connect(pinned) : createConnection(pinned));
      })
      .catch(done);
  };
  return Object.assign(new Agent(), { protocol, defaultPort: isSecure ? 443 : 80, createConnection: open });
}`,
};
