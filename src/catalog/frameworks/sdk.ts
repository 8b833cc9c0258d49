import type { ArgumentPath, HandlerKind, Registration } from '../registration.js';
import type { Rows } from '../rows.js';
import type { Library } from '../types.js';

/** A tool or prompt whose first parameter is the caller's input if it has a schema, and else the context. */
export function withOptionalSchema(kind: HandlerKind, handler: ArgumentPath, ...schema: ArgumentPath[]): Registration {
  return { kind, name: [[0]], handler, schema, parameters: ['input', 'context'], withoutSchema: ['context'] };
}

/** A resource that is fixed if a string stands at `uri`, and else has a template. */
export function resourceAt(uri: ArgumentPath, handler: ArgumentPath): Registration {
  return {
    kind: 'resource',
    name: [[0]],
    handler,
    parameters: ['uri', 'input', 'context'],
    whenString: { at: uri, parameters: ['other', 'context'] },
  };
}

/** The server API of both generations. `signal` is left out where a package may hand over either generation's server. */
function serverRows(root: string, signal?: string): Rows {
  const registers = (...list: Registration[]): { registers: Registration[] } => ({
    registers: list.map((registration) => ({ ...registration, signal })),
  });
  const server = `${root}.McpServer()`;
  const lowLevel = `${root}.Server()`;
  const tool = { returns: `${root}.RegisteredTool()` };
  const prompt = { returns: `${root}.RegisteredPrompt()` };
  const resource = { returns: `${root}.RegisteredResource()` };
  const taskStep = (step: string): Registration => withOptionalSchema('tool', [2, step], [1, 'inputSchema']);
  const update = { name: [[0, 'name']], handler: [0, 'callback'], auxiliary: true, replaces: true } as const;
  const challenge = (options: number): Registration => ({
    kind: 'request',
    name: [[0]],
    handler: [options, 'scopeChallenge'],
    parameters: ['other'],
    auxiliary: true,
  });
  const completion = { parameters: ['input', 'input'], auxiliary: true } as const;
  const request = { kind: 'request', parameters: ['request', 'context'] } as const;

  return {
    [`${server}.tool`]: { ...tool, ...registers(withOptionalSchema('tool', [-1], [1], [2])) },
    [`${server}.registerTool`]: {
      ...tool,
      ...registers(withOptionalSchema('tool', [2], [1, 'inputSchema']), challenge(1)),
    },
    [`${server}.prompt`]: { ...prompt, ...registers(withOptionalSchema('prompt', [-1], [1], [2])) },
    [`${server}.registerPrompt`]: {
      ...prompt,
      ...registers(withOptionalSchema('prompt', [2], [1, 'argsSchema']), challenge(1)),
    },
    [`${server}.resource`]: { ...resource, ...registers(resourceAt([1], [-1])) },
    [`${server}.registerResource`]: { ...resource, ...registers(resourceAt([1], [3]), challenge(2)) },
    [`${server}.experimental.tasks.registerToolTask`]: {
      ...tool,
      ...registers(
        taskStep('createTask'),
        { ...taskStep('getTask'), auxiliary: true },
        { ...taskStep('getTaskResult'), auxiliary: true },
      ),
    },
    [`${server}.server`]: { is: lowLevel },

    [`${root}.RegisteredTool().update`]: registers({
      ...update,
      kind: 'tool',
      schema: [[0, 'paramsSchema']],
      parameters: ['input', 'context'],
    }),
    [`${root}.RegisteredPrompt().update`]: registers({
      ...update,
      kind: 'prompt',
      schema: [[0, 'argsSchema']],
      parameters: ['input', 'context'],
    }),
    [`${root}.RegisteredResource().update`]: {
      registers: [{ ...update, kind: 'resource', parameters: ['other', 'other'] }],
    },
    [`${root}.RegisteredResourceTemplate`]: resource,

    [`${root}.ResourceTemplate`]: {
      registers: [
        { kind: 'request', handler: [1, 'list'], parameters: ['context'], signal, auxiliary: true },
        { kind: 'request', handler: [1, 'complete', '*'], ...completion },
      ],
    },
    [`${root}.completable`]: { returnsArgument: 0, registers: [{ kind: 'request', handler: [1], ...completion }] },

    [`${lowLevel}.setRequestHandler`]: registers(
      { ...request, method: [0], handler: [1] },
      { kind: 'request', method: [0], handler: [2], schema: [[1, 'params']], parameters: ['input', 'context'] },
    ),
    [`${lowLevel}.fallbackRequestHandler`]: registers({ ...request, handler: [0] }),
    [`${lowLevel}.setNotificationHandler`]: { callbacks: 'apart' },
    [`${root}.StdioServerTransport`]: { servesStdio: true },
  };
}

const METHODS = {
  CallTool: 'tools/call',
  ListTools: 'tools/list',
  ReadResource: 'resources/read',
  ListResources: 'resources/list',
  ListResourceTemplates: 'resources/templates/list',
  Subscribe: 'resources/subscribe',
  Unsubscribe: 'resources/unsubscribe',
  GetPrompt: 'prompts/get',
  ListPrompts: 'prompts/list',
  Complete: 'completion/complete',
  Initialize: 'initialize',
  Ping: 'ping',
  SetLevel: 'logging/setLevel',
  GetTask: 'tasks/get',
  GetTaskPayload: 'tasks/result',
  ListTasks: 'tasks/list',
  CancelTask: 'tasks/cancel',
  CreateMessage: 'sampling/createMessage',
  Elicit: 'elicitation/create',
  ListRoots: 'roots/list',
};

const schemaRows = (root: string): Rows => ({
  ...Object.fromEntries(
    Object.entries(METHODS).map(([name, method]) => [`${root}.${name}RequestSchema`, { method, schema: true }]),
  ),
  [`${root}.{Tool,Prompt,Resource,ResourceTemplate,{CallTool,GetPrompt,ReadResource,ListTools}Result}Schema.parse`]: {
    returnsArgument: 0,
  },
});

export const sdkV1: Library = {
  name: '@modelcontextprotocol/sdk',
  docs: 'https://github.com/modelcontextprotocol/typescript-sdk/tree/v1.x',
  framework: true,
  modules: { '@modelcontextprotocol/sdk{,/*}': 'mcp-v1' },
  api: {
    ...serverRows('mcp-v1', 'signal'),
    ...schemaRows('mcp-v1'),
    'mcp-v1.{InMemory,Request,}TaskStore().storeTaskResult': { sendsResult: 2 },
  },
};

const V2_SIGNAL = 'mcpReq.signal';
const event = { kind: 'request', name: [[0]], parameters: ['context', 'input'], auxiliary: true } as const;

export const sdkV2: Library = {
  name: '@modelcontextprotocol/server',
  docs: 'https://github.com/modelcontextprotocol/typescript-sdk',
  framework: true,
  modules: { '@modelcontextprotocol/{server,core}{,/*}': 'mcp-v2' },
  api: {
    ...serverRows('mcp-v2', V2_SIGNAL),
    ...schemaRows('mcp-v2'),
    'mcp-v2.TasksExtension().handle': { returns: 'mcp-v2.TaskHandle()' },
    'mcp-v2.TaskHandle().complete': { sendsResult: 0 },
    'mcp-v2.serveStdio': { servesStdio: true },
    'mcp-v2.Server().{notification,sendLoggingMessage,sendResourceUpdated,send{Tool,Prompt,Resource}ListChanged}': {},
    'mcp-v2.McpServer().sendLoggingMessage': {},
    'mcp-v2.fromJsonSchema': { schema: true },
    'mcp-v2.ServerExtensionContext': { returns: 'mcp-v2.Server()' },
    'mcp-v2.Server().mcp': { is: 'mcp-v2.McpServer()' },
    'mcp-v2.Server().use': {
      registers: [
        {
          kind: 'request',
          method: [0],
          handler: [1],
          parameters: ['request', 'context', 'other'],
          signal: V2_SIGNAL,
          auxiliary: true,
        },
      ],
    },
    'mcp-v2.EventsExtension().registerEvent': {
      registers: [
        ...['check', 'onSubscribe', 'onUnsubscribe'].map((hook): Registration => ({ ...event, handler: [1, hook] })),
        ...['match', 'transform'].map((hook): Registration => ({
          ...event,
          handler: [1, hook],
          parameters: ['context', 'other', 'input'],
        })),
      ],
    },
  },
};

/** The server that an adapter passes to its callback, which is of either generation. */
export const ANY_SERVER = 'mcp.McpServer()';

/** The context that any framework passes to a handler. */
export const REQUEST_CONTEXT = 'mcp.Context()';
/** The context of a handler that has a time limit, so that its signal is a deadline. */
export const TIMED_CONTEXT = 'mcp.TimedContext()';

export const eitherSdk: Library = {
  name: 'MCP SDK',
  docs: sdkV2.docs,
  api: {
    ...serverRows('mcp'),
    [`{${REQUEST_CONTEXT},${TIMED_CONTEXT}}.{signal,abortSignal,mcpReq.signal}`]: {},
    [`${REQUEST_CONTEXT}.taskStore.storeTaskResult`]: { sendsResult: 2 },
    [`${REQUEST_CONTEXT}.mcpReq.{notify,log}`]: {},
  },
};
