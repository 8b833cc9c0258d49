import type { Declares, Emitter } from '../contracts.js';
import { expand } from '../paths.js';
import type { Rows } from '../rows.js';
import type { Library } from '../types.js';

function sdkRows(root: string, converter: Declares['converter']): Rows {
  const server = `${root}.McpServer()`;
  const positional = (replacement: string): Declares => ({
    converter,
    input: [[1], [2]],
    wantsShape: true,
    ...(converter === 'sdk-2' && { replacedBy: replacement }),
  });
  return {
    [`${server}.tool`]: { declares: positional('registerTool') },
    [`${server}.prompt`]: { declares: positional('registerPrompt') },
    [`${server}.{registerTool,experimental.tasks.registerToolTask}`]: {
      declares: { converter, input: [[1, 'inputSchema']], output: [1, 'outputSchema'] },
    },
    [`${server}.registerPrompt`]: { declares: { converter, input: [[1, 'argsSchema']], wantsShape: true } },
  };
}

export const contracts: readonly Library[] = [
  {
    name: 'the schemas of registrations',
    docs: 'https://modelcontextprotocol.io/specification/latest/server/tools',
    api: {
      ...sdkRows('mcp-v1', 'sdk-1'),
      ...sdkRows('mcp-v2', 'sdk-2'),
      ...sdkRows('mcp', 'sdk'),
      'ext-apps.registerAppTool': {
        declares: { converter: 'sdk', input: [[2, 'inputSchema']], output: [2, 'outputSchema'] },
      },
      'fastmcp.FastMCP().addTool{,s}': {
        declares: {
          converter: 'zod',
          input: [[0, 'parameters']],
          output: [0, 'outputSchema'],
          errorClass: { module: 'fastmcp', name: 'UserError' },
        },
      },
    },
  },
];

export const SDK = {
  packages: { 1: '@modelcontextprotocol/sdk', 2: '@modelcontextprotocol/server' },
  /** The first minor release of version 1 that takes a whole schema for a tool, and the first that reads zod 4. */
  takesSchemas: 22,
  takesZod4: 23,
  /** What other frameworks and the model providers call the input's schema. The SDK ignores these. */
  foreignKeys: /^(?:parameters|params|args|arguments|input|(?:input_?|params?|args)?[sS]chema)$/,
} as const;

const words = (names: string): ReadonlySet<string> => new Set(names.split(' '));

/** What zod's makers and methods mean for the JSON Schema that is made of them. */
export const ZOD = {
  /** Zod 4 throws where it has to describe one of these. */
  unrepresentable: words('date bigint int64 uint64 set map instanceof custom undefined void function symbol nan'),
  objects: words('object strictObject looseObject'),
  extensions: words('extend safeExtend merge'),
  /** Methods after which an object schema is one still, with the same fields. */
  keepsObject: words('describe meta strict strip passthrough loose catchall partial required deepPartial register'),
  /** Zod 3 wraps the schema in another, and zod 4 does not. */
  refinements: words('refine superRefine check brand'),
  wrappers: words('optional nullable nullish default prefault readonly nonoptional'),
  conversions: words('transform pipe preprocess codec'),
  choices: words('union discriminatedUnion xor or intersection and'),
  /** What JSON Schema gives a type other than `object`. */
  nonObjects: words('string number int boolean array tuple enum literal'),
  records: words('record partialRecord looseRecord'),
  /** Methods that give a part of a schema, or something else altogether. */
  extracts: words('keyof unwrap innerType sourceType toJSONSchema apply'),
  /** The modules that fix the version, whichever is installed. */
  modules: { 3: /^zod\/v3$/, 4: /^zod\/(?:v4|mini)/ },
  /** The path of what `zod-to-json-schema` gives, which reads only zod 3. */
  oldConverter: /^zod-to-json-schema(?:\.zodToJsonSchema)?\(\)$/,
} as const;

const dropped = 'its connection drops';
const unreachable = 'its connection is refused or reset';
const unstarted = 'its program or its working directory is missing';

/** By the path of the call that makes each. They are no rows, since a row says that a package's work is known. */
export const EMITTERS: ReadonlyMap<string, Emitter> = new Map(
  Object.entries<Emitter>({
    '{child_process.spawn,cross-spawn}': { kind: 'child', fails: unstarted },
    'child_process.fork': { kind: 'child', fails: unstarted, runsNode: true },
    'pg.Pool': { kind: 'pool', fails: 'an idle connection drops', recovers: true },
    '{redis,@redis/client}.createClient': { kind: 'connection', fails: dropped, chains: 'connect' },
    '{pg.Client,mysql.createConnection}': { kind: 'connection', fails: dropped },
    'mysql2.createConnection': { kind: 'connection', fails: dropped, unlessAwaited: true },
    '{net.{connect,createConnection,Socket},tls.connect,http2.connect}': { kind: 'socket', fails: unreachable },
    '{{http,https}.{get,request},ws,ws.WebSocket,ssh2.Client}': { kind: 'socket', fails: unreachable },
    '{fs,fs-extra}.createReadStream': { kind: 'stream', fails: 'its file cannot be read' },
    '{fs,fs-extra}.createWriteStream': { kind: 'stream', fails: 'its file cannot be written' },
    'worker_threads.Worker': { kind: 'worker', fails: 'its code throws' },
  }).flatMap(([pattern, emitter]) => expand(pattern).map((path) => [path, emitter] as const)),
);

export const EMITTER_WORDS = {
  listens: words('on once addListener prependListener prependOnceListener addEventListener'),
  /** Methods that give the emitter back. */
  chains: words('setEncoding setTimeout setNoDelay setKeepAlive setMaxListeners connect end pause resume'),
  /** The events by which a stream or a worker says that it is done. */
  ends: words('close end finish exit'),
  /** A stream's methods that take its errors. */
  consumes: words('toArray forEach map filter reduce iterator compose'),
  /** A collection's methods that only keep their argument. */
  stores: words('set add push unshift'),
  /** Programs that are there wherever the server runs. */
  present: /^(?:(?:\/usr)?\/bin\/)?(?:sh|bash|cmd(?:\.exe)?|node)$/,
} as const;
