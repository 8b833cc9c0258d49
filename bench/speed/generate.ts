/** Generates a TypeScript server: groups of tools, each over a service of its own, and helpers that all share. */
export interface Shape {
  groups: number;
  toolsPerGroup: number;
  /** Without MCP, the same functions are registered with a router of the project's own. */
  mcp: boolean;
}

/** A whole number from 0 up to, but not including, `below`. */
export type Random = (below: number) => number;

export const SEED = 20_251;
export const METHODS = 4;
export const STEPS = 24;
export const SHARED_MODULES = 6;
export const SHARED_FUNCTIONS = 10;

export function seeded(seed: number): Random {
  let state = seed;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

export const times = (count: number, text: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => text(index)).join('\n');

/** Ordinary code over a list of entries. It ends by calling `next`, so that calls form chains. */
function step(name: string, next: string, random: Random): string {
  const bodies = [
    `  const kept: Entry[] = [];
  for (const entry of entries) {
    if (entry.score < ${random(50)} || entry.tags.includes(label)) {
      continue;
    }
    kept.push({ ...entry, title: entry.title.trim() });
  }`,
    `  const kept = entries
    .filter((entry) => entry.title.length > ${random(9)})
    .map((entry) => ({
      ...entry,
      tags: [...entry.tags, label.toLowerCase()],
    }))
    .sort((a, b) => b.score - a.score);`,
    `  const byTitle = new Map<string, Entry>();
  entries.forEach((entry) => {
    const known = byTitle.get(entry.title);
    const score = (known?.score ?? ${random(9)}) + entry.score;
    byTitle.set(entry.title, { ...entry, score });
  });
  const kept = [...byTitle.values()];`,
    `  if (label.length > ${100 + random(100)}) {
    throw new RangeError(\`The label \${label} is too long\`);
  }
  const kept = entries.map(({ id, title, score, tags }) => {
    const heading = title === '' ? label : \`\${label}: \${title}\`;
    return { id, title: heading, score: Math.round(score), tags };
  });`,
  ];
  return `export function ${name}(entries: Entry[], label: string): Entry[] {
${bodies[random(bodies.length)]}
  return ${next ? `${next}(kept, label)` : 'kept'};
}
`;
}

const CORE = `export interface Entry {
  id: string;
  title: string;
  score: number;
  tags: string[];
}

export async function request(path: string, init: RequestInit = {}): Promise<Entry[]> {
  const response = await fetch(\`https://api.example.org/\${path}\`, { ...init, signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(\`Status \${response.status}\`);
  return (await response.json()) as Entry[];
}

export function guarded<Args>(work: (args: Args) => Promise<string>) {
  return async (args: Args) => {
    try {
      return { content: [{ type: 'text' as const, text: await work(args) }] };
    } catch (error) {
      return { content: [{ type: 'text' as const, text: String(error) }], isError: true };
    }
  };
}
`;

const sharedModule = (random: Random): string => `import type { Entry } from '../core.js';

${times(SHARED_FUNCTIONS, (index) => step(`shared${index}`, index % 3 === 0 ? '' : `shared${index - 1}`, random))}`;

const steps = (random: Random): string => `import type { Entry } from '../core.js';
import * as common from '../shared/module${random(SHARED_MODULES)}.js';

${times(STEPS, (index) =>
  step(`step${index}`, index < METHODS ? `common.shared${random(SHARED_FUNCTIONS)}` : `step${index - METHODS}`, random),
)}`;

const SOUND_SOURCES = [
  'await request(`entries/${encodeURIComponent(query)}`)',
  "await request('search', { method: 'POST', body: JSON.stringify({ query }) })",
  "JSON.parse(await readFile(this.store, 'utf8')) as Entry[]",
];
const FAULTY_SOURCES = [
  "JSON.parse(readFileSync(this.store, 'utf8')) as Entry[]",
  '(await (await fetch(query)).json()) as Entry[]',
];

function method(index: number, random: Random): string {
  const sources = index === 0 ? FAULTY_SOURCES : SOUND_SOURCES;
  return `  async find${index}(query: string, limit: number): Promise<string> {
    const cached = this.cache.get(query);
    const entries = cached ?? (${sources[random(sources.length)]});
    this.cache.set(query, entries);
    const page = steps.step${STEPS - 1 - index}(entries, query).slice(0, limit);
    return page.map(({ id, score }) => \`\${id} \${score}\`).join('\\n');
  }
`;
}

const service = (group: number, random: Random): string => `import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { request, type Entry } from '../core.js';
import * as steps from './steps.js';

export class Service {
  private readonly cache = new Map<string, Entry[]>();
  private readonly store = 'data/group${group}.json';

${times(METHODS, (index) => method(index, random))}}
`;

const serverImport = ({ mcp }: Shape, up: string): string =>
  mcp
    ? "import { McpServer as Server } from '@modelcontextprotocol/sdk/server/mcp.js';"
    : `import { Server } from '${up}/router.js';`;

const tools = (group: number, shape: Shape): string => `${serverImport(shape, '..')}
import { z } from 'zod';
import { guarded } from '../core.js';
import { Service } from './service.js';

export function register(server: Server): void {
  const service = new Service();
${times(
  shape.toolsPerGroup,
  (index) => `  server.${shape.mcp ? 'registerTool' : 'route'}(
    'find_${group}_${index}',
    { inputSchema: { query: z.string(), limit: z.number().max(100) } },
    guarded(({ query, limit }: { query: string; limit: number }) => service.find${index % METHODS}(query, limit)),
  );`,
)}
}
`;

const ROUTER = `export class Server {
  readonly routes = new Map<string, unknown>();
  constructor(readonly about: object) {}
  route(name: string, options: object, handler: unknown): void {
    this.routes.set(name, { options, handler });
  }
}
`;

const main = (shape: Shape): string => `${serverImport(shape, '.')}
${times(shape.groups, (group) => `import { register as register${group} } from './group${group}/tools.js';`)}

export const server = new Server({ name: 'generated', version: '1.0.0' });
${times(shape.groups, (group) => `register${group}(server);`)}
`;

/** The files of a project by path. A shape always gives the same text. */
export function generate(shape: Shape): Map<string, string> {
  const random = seeded(SEED);
  const files = new Map([
    ['package.json', JSON.stringify({ name: 'generated', type: 'module' })],
    ['src/main.ts', main(shape)],
    ['src/core.ts', CORE],
  ]);
  if (!shape.mcp) files.set('src/router.ts', ROUTER);
  for (let index = 0; index < SHARED_MODULES; index++) files.set(`src/shared/module${index}.ts`, sharedModule(random));
  for (let group = 0; group < shape.groups; group++) {
    files.set(`src/group${group}/steps.ts`, steps(random));
    files.set(`src/group${group}/service.ts`, service(group, random));
    files.set(`src/group${group}/tools.ts`, tools(group, shape));
  }
  return files;
}
