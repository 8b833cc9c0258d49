import { SERVER, testSamples, tool } from '../support/marked.js';

const open = (body: string, before = '', shape = 'url: z.string()') => `${before}\n${SERVER}${tool(shape, body)}`;
const guarded = (guard: string, before = '', mark = '') =>
  open(`${guard}\nawait fetch(args.url);${mark && ` // ! ${mark}`}`, before);
const HOST = 'const { hostname } = new URL(args.url);';
const ALLOWED = `const ALLOWED = ['a.example', 'b.example'];`;
const CHECK = `function check(url: string) { if (new URL(url).hostname !== 'a.example') throw new Error('no'); }`;
const DNS = `import { lookup } from 'node:dns/promises';\nimport net from 'node:net';
const isPrivate = (ip: string) => { const [a, b] = ip.split('.').map(Number); return a === 10 || a === 127 || (a === 192 && b === 168); };`;

testSamples('no-unvalidated-url', {
  'positions that choose the host': open(`const x = args.url;
await fetch(x); // ! unchecked
await fetch(\`https://api.example\${x}\`); // ! unchecked
await fetch(\`https://\${x}.example.org/\`); // ! unchecked
await fetch(new URL(x, 'https://api.example')); // ! unchecked
await fetch(new URL('/' + x, 'https://api.example').toString()); // ! unchecked
await fetch(\`\${x.replace(/\\/$/, '')}/robots.txt\`); // ! unchecked
await fetch(new Request(x)); // ! unchecked
await fetch(\`\${new URL(x).origin}/favicon.ico\`); // ! unchecked
await fetch(['https:/', x, 'a'].join('/')); // ! unchecked
await fetch(x.startsWith('http') ? x : 'https://' + x); // ! scheme`),
  'positions that do not': open(`const x = args.url;
const BASE = 'https://api.example/v1';
await fetch(\`https://api.example/\${x}\`);
await fetch(\`\${BASE}\${x}\`);
await fetch(\`\${process.env.BASE}/\${x}\`);
await fetch('https://api.example?q=' + x);
await fetch(new URL('/v1/' + x, BASE));
await fetch(new URL(encodeURIComponent(x), BASE));
await fetch(\`https://\${encodeURIComponent(x)}.example.org/\`);
await fetch(BASE, { method: 'POST', body: JSON.stringify({ url: x }) });
await fetch(\`\${BASE}\${new URL(x).pathname}\`);
await fetch(({ a: BASE } as any)[x]);
const url = new URL(BASE);
url.pathname = x;
url.searchParams.set('q', x);
await fetch(url);`),
  'lists, records and fields': open(
    `await Promise.all(args.urls.map((url) => fetch(url))); // ! unchecked
const job = { target: { ...args.site } };
await fetch(job.target.address); // ! unchecked
await new Client(args.base ?? 'https://api.example').get();`,
    `class Client {
  constructor(private base: string) {}
  get() { return fetch(\`\${this.base}/items\`); } // ! unchecked
}`,
    'urls: z.array(z.string()), site: z.any(), base: z.string().optional()',
  ),
  'schemas that fix the host': open(
    `await fetch(\`https://\${args.region}/a\`);
await fetch(args.pinned);
await fetch(args.refined);
await fetch(\`https://\${args.lang}.example.org/\`);
await fetch(args.any); // ! format`,
    ALLOWED,
    `region: z.enum(['a.example', 'b.example']), pinned: z.url({ hostname: /^a\\.example$/ }), any: z.string().url(),
refined: z.string().refine((url) => ALLOWED.includes(new URL(url).hostname)), lang: z.string().regex(/^[a-z]{2}$/)`,
  ),
  'an allowlist': guarded(`${HOST} if (!ALLOWED.includes(hostname)) throw new Error('no');`, ALLOWED),
  'an allowlist from the environment': guarded(
    `if (!allowed.has(new URL(args.url).host.toLowerCase())) return { content: [] };`,
    `const allowed = new Set((process.env.HOSTS ?? '').split(','));`,
  ),
  'an allowlist with subdomains': guarded(
    `${HOST} if (!ALLOWED.some((d) => hostname === d || hostname.endsWith('.' + d))) throw new Error('no');`,
    ALLOWED,
  ),
  'an origin': guarded(`if (new URL(args.url).origin !== 'https://a.example') throw new Error('no');`),
  'a closed prefix': guarded(`if (!args.url.startsWith('https://a.example/')) throw new Error('no');`),
  'a predicate that catches': guarded(
    `if (!fine(args.url)) throw new Error('no');`,
    `${ALLOWED}\nfunction fine(url: string) { try { const u = new URL(url); return u.protocol === 'https:' && ALLOWED.includes(u.hostname); } catch { return false; } }`,
  ),
  'a validator that gives a record': guarded(
    `const verdict = check(args.url); if (!verdict.ok) return { content: [] };`,
    `${ALLOWED}\nfunction check(url: string) { if (!ALLOWED.includes(new URL(url).hostname)) return { ok: false }; return { ok: true }; }`,
  ),
  'a validator that gives a message or null': guarded(
    `const problem = check(args.url); if (problem) return { content: [] };`,
    `function check(url: string) { switch (new URL(url).hostname) { case 'a.example': case 'b.example': return null; default: return \`bad \${url}\`; } }`,
  ),
  'a guard that skips a missing URL, and that a setting switches off': guarded(
    `check(args.url);`,
    `function check(url?: string) { if (url === undefined) return; if (process.env.OPEN) return; if (new URL(url).hostname !== 'a.example') throw new Error('no'); }`,
  ),
  'a flag that a loop sets': guarded(
    `${HOST} let ok = false; for (const host of ALLOWED) if (hostname === host) { ok = true; break; }
if (!ok) throw new Error('no');`,
    ALLOWED,
  ),
  'a flag that a counting loop sets': guarded(
    `${HOST} let ok = false; for (let i = 0; i < ALLOWED.length; i++) ok = ok || hostname === ALLOWED[i];
if (!ok) throw new Error('no');`,
    ALLOWED,
  ),
  'a guard that calls a thrower': guarded(
    `${HOST} if (hostname !== 'a.example') fail();`,
    `function fail(): never { throw new Error('no'); }`,
  ),
  'a guard of whichever argument is given': open(
    `const url = args.link ?? args.url;
if (new URL(url).hostname !== 'a.example') throw new Error('no');
await fetch(url);`,
    '',
    'url: z.string(), link: z.string().optional()',
  ),
  'a guard for each item': open(
    `for (const url of args.urls) if (!ALLOWED.includes(new URL(url).hostname)) throw new Error('no');
await Promise.all(args.urls.map((url) => fetch(url)));
for (const url of args.more.filter((one) => ALLOWED.includes(new URL(one).hostname))) await fetch(url);`,
    ALLOWED,
    'urls: z.array(z.string()), more: z.array(z.string())',
  ),
  'the resolved address': guarded(
    `${HOST} const { address } = await lookup(hostname); if (isPrivate(address)) throw new Error('no');`,
    DNS,
  ),
  'the resolved addresses, or a literal one': guarded(
    `${HOST} const ips = net.isIP(hostname) ? [hostname] : (await lookup(hostname, { all: true })).map((r) => r.address);
if (ips.some(isPrivate)) throw new Error('no');`,
    DNS,
  ),
  'a look-up whose answer is not judged': guarded(`${HOST} await lookup(hostname);`, DNS, 'unchecked'),
  'a look-up whose answer is only there': guarded(
    `${HOST} const all = await lookup(hostname, { all: true });
if (!all || all.length === 0 || all[0].family !== 4 || !net.isIP(all[0].address)) throw new Error('no');`,
    DNS,
    'denylist',
  ),
  'a private address that is found among the answers': guarded(
    `${HOST} const bad = (await lookup(hostname, { all: true })).find((one) => /^10\\./.test(one.address));
if (bad) throw new Error('no');`,
    DNS,
  ),
  'ranges that only a literal address is tested for': guarded(
    `${HOST} if (inner(hostname)) throw new Error('no');`,
    `${DNS}\nfunction inner(host: string) { if (!net.isIPv4(host)) return false; return isPrivate(host); }`,
    'denylist',
  ),
  'a weak check that excuses from a good one': guarded(
    `if (!fine(args.url)) throw new Error('no');`,
    `${ALLOWED}\nfunction fine(url: string) { if (url.endsWith('.pdf')) return true; return ALLOWED.includes(new URL(url).hostname); }`,
    'unchecked',
  ),
  'two weak checks': guarded(
    `${HOST} if (!hostname.endsWith('a.example') || hostname === 'localhost') throw new Error('no');`,
    '',
    'denylist',
  ),
  'a guard that lets other schemes by': guarded(
    `await admit(args.url);`,
    `${DNS}\nasync function admit(url: string) { const { protocol, hostname } = new URL(url);
if (!['http:', 'https:'].includes(protocol)) return;
for (const { address } of await lookup(hostname, { all: true })) { if (!net.isIP(address)) continue; if (isPrivate(address)) throw new Error('no'); } }`,
  ),
  'a guard that lets one of the two schemes by': guarded(
    `${HOST} if (new URL(args.url).protocol === 'http:' && hostname !== 'a.example') throw new Error('no');`,
    '',
    'scheme',
  ),
  'a refusal that is thrown again': guarded(
    `${HOST} try { if (isPrivate((await lookup(hostname)).address)) throw new RangeError('no'); }
catch (error) { if (error instanceof RangeError) throw error; }`,
    DNS,
  ),
  'a refusal that is swallowed': guarded(
    `${HOST} try { if (isPrivate((await lookup(hostname)).address)) throw new RangeError('no'); } catch (error) { console.error(error); }`,
    DNS,
    'unchecked',
  ),
  ...Object.fromEntries(
    [
      [`d.startsWith('.') ? hostname.endsWith(d) : hostname === d`],
      [`d.startsWith('*.') && hostname.endsWith(d.slice(1))`],
      [`{ const suffix = d[0] === '.' ? d : '.' + d; return hostname.endsWith(suffix); }`],
      [`d.startsWith('*.') && hostname.endsWith(d.slice(2))`, 'suffix'],
      [`!d.startsWith('.') && hostname.endsWith(d)`, 'suffix'],
    ].map(([match, mark]) => [
      `a suffix: ${match}`,
      guarded(`${HOST} if (!process.env.HOSTS.split(',').some((d) => ${match})) throw new Error('no');`, '', mark),
    ]),
  ),
  ...Object.fromEntries(
    [
      [`(process.env.HOSTS ?? '').split(',').map((h) => h.trim()).filter(Boolean)`, 'unchecked'],
      [`process.env.HOSTS?.split(',') ?? []`, 'unchecked'],
      [`process.env.HOSTS ? process.env.HOSTS.split(',') : []`, 'unchecked'],
      [`(() => { const raw = process.env.HOSTS?.trim(); if (!raw) return []; return raw.split(','); })()`, 'unchecked'],
      [`(process.env.HOSTS || 'a.example').split(',').filter(Boolean)`],
      [`process.env.HOSTS?.split(',') ?? ['a.example']`],
    ].map(([list, mark]) => [
      `an allowlist that is skipped when empty: ${list}`,
      guarded(
        `${HOST} if (config.hosts.length > 0 && !config.hosts.includes(hostname)) throw new Error('no');`,
        `const config = { hosts: ${list} };`,
        mark,
      ),
    ]),
  ),
  ...Object.fromEntries(
    [
      [`if (hosts.size === 0) return true; return hosts.has(host);`, 'unchecked'],
      [`return !hosts.size || hosts.has(host);`, 'unchecked'],
      [`if (process.env.STRICT !== 'true') return true; return host === 'a.example';`, 'unchecked'],
      [`return isOn(process.env.STRICT) ? host === 'a.example' : true;`, 'unchecked'],
      [`if (hosts.size === 0) return false; return hosts.has(host);`],
      [`if (process.env.STRICT === 'false') return true; return host === 'a.example';`],
      [`return isOn(process.env.OPEN) || host === 'a.example';`],
      [`if (process.env.DEBUG) console.error(host); return host === 'a.example';`],
    ].map(([body, mark]) => [
      `a predicate that depends on a setting: ${body}`,
      guarded(
        `${HOST} if (!fine(hostname)) throw new Error('no');`,
        `const hosts = new Set((process.env.HOSTS ?? '').split(',').filter((h) => h !== ''));
const isOn = (value?: string) => ['1', 'true'].includes((value ?? '').toLowerCase());
function fine(host: string) { ${body} }`,
        mark,
      ),
    ]),
  ),
  'a check behind a flag that is off': guarded(
    `if (STRICT) check(args.url);`,
    `const STRICT = process.env.STRICT === '1';\n${CHECK}`,
    'unchecked',
  ),
  'a check behind a flag that is on': guarded(
    `if (STRICT) check(args.url);`,
    `const STRICT = process.env.STRICT !== '0';\n${CHECK}`,
  ),
  'an address that is parsed and put together again': open(
    `await fetch('https://a.example' + format(parse('/items/{id}'.replace('{id}', args.url))));
await fetch(format({ protocol: 'https', host: 'a.example', pathname: args.url }));
await fetch(format({ protocol: 'https', hostname: args.url })); // ! unchecked
await fetch(format(parse(args.url))); // ! unchecked`,
    `import { format, parse } from 'node:url';`,
  ),
  'a default that is filled in': guarded(`if (!args.url) args.url = 'https://a.example';`, '', 'unchecked'),
  'a scheme check': guarded(`if (new URL(args.url).protocol !== 'https:') throw new Error('no');`, '', 'scheme'),
  'a bare prefix': guarded(`if (!args.url.startsWith('https://a.example')) throw new Error('no');`, '', 'prefix'),
  'a substring': guarded(`if (!args.url.includes('a.example')) throw new Error('no');`, '', 'substring'),
  'a suffix with no dot': guarded(`${HOST} if (!hostname.endsWith('a.example')) throw new Error('no');`, '', 'suffix'),
  'a denylist': guarded(
    `${HOST} if (['localhost', '127.0.0.1'].includes(hostname)) throw new Error('no');`,
    '',
    'denylist',
  ),
  'a guard in name only': guarded(
    `validateUrl(args.url);`,
    `function validateUrl(url: string) { new URL(url); }`,
    'unchecked',
  ),
  'a guard whose answer is ignored': guarded(
    `fine(args.url);`,
    `const fine = (url: string) => new URL(url).hostname === 'a.example';`,
    'unchecked',
  ),
  'a guard that only warns': guarded(`${HOST} if (hostname !== 'a.example') console.error('odd');`, '', 'unchecked'),
  'a guard that is not awaited': guarded(
    `check(args.url);`,
    `async function check(url: string) { if (new URL(url).hostname !== 'a.example') throw new Error('no'); }`,
    'unchecked',
  ),
  'a guard of another argument, or after the request': open(
    `if (new URL(args.other).hostname !== 'a.example') throw new Error('no');
await fetch(args.url); // ! unchecked
if (new URL(args.url).hostname !== 'a.example') throw new Error('no');`,
    '',
    'url: z.string(), other: z.string()',
  ),
  "one tool's guard does not cover another": `${SERVER}const get = (url: string) => fetch(url); // ! unchecked
${tool('url: z.string()', `if (new URL(args.url).hostname !== 'a.example') throw new Error('no');\nawait get(args.url);`, 'a')}
${tool('url: z.string()', 'await get(args.url);', 'b')}`,
  'a page that is opened on first use': `import puppeteer from 'puppeteer';\n${SERVER}let page;
async function ready() { if (!page) page = (await (await puppeteer.launch()).pages())[0]; return page; }
${tool('url: z.string()', 'await (await ready()).goto(args.url); // ! unchecked')}`,
  'arguments that are copied key by key': open(
    `const copy: any = {};
for (const [key, schema] of Object.entries(SHAPE)) copy[key] = schema.parse(args[key]);
await fetch(\`https://\${copy.a}/\${copy.b}\`);
await fetch(copy.h); // ! unchecked`,
    `const SHAPE = { a: z.enum(['a.example']), ${[...'bcdefgh'].map((name) => `${name}: z.string()`).join(', ')} };`,
    '...SHAPE',
  ),
  'a tool with no schema has no arguments': `${SERVER}server.tool('a', async (context: any) => fetch(context.url));`,
});
