import type { HandlerKind } from '../registration.js';
import type { Framework, LowLevelParameter, PythonApi, PythonLibrary, PythonRows } from './types.js';

export const FRAMEWORK_IMPORT = /^(?:mcp|fastmcp)(?:\.|$)/;

/** A server whose making could not be followed. */
export const ANY_SERVER = 'mcp.AnyServer()';
export const CONTEXT = 'mcp.Context()';

export const FASTMCP = { firstWithThreads: 3, firstOnSdk2: 4 } as const;

/** In a default: the framework provides the parameter. */
export const PROVIDERS = /^(?:Depends|Current[A-Z]\w*)$/;

/** The property under which the protocol sends the list that a low-level handler returns. */
export const ENVELOPES: Readonly<Partial<Record<string, string>>> = {
  'tools/call': 'content',
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
};

export const KINDS: Readonly<Partial<Record<string, HandlerKind>>> = {
  'tools/call': 'tool',
  'prompts/get': 'prompt',
  'resources/read': 'resource',
};

/** Each low-level handler's method, and what SDK 1 calls it with. */
const LOW_LEVEL: Readonly<Record<string, readonly [method: string, ...parameters: LowLevelParameter[]]>> = {
  call_tool: ['tools/call', 'name', 'arguments'],
  get_prompt: ['prompts/get', 'name', 'arguments'],
  read_resource: ['resources/read', 'uri'],
  list_tools: ['tools/list'],
  list_prompts: ['prompts/list'],
  list_resources: ['resources/list'],
  list_resource_templates: ['resources/templates/list'],
  subscribe_resource: ['resources/subscribe', 'uri'],
  completion: ['completion/complete'],
};

const lowLevelRows = Object.entries(LOW_LEVEL).flatMap(([name, [method, ...parameters]]): [string, PythonApi][] => {
  const kind = KINDS[method] ?? 'request';
  return [
    [`mcp.Server().${name}`, { handles: { kind, method, parameters, framework: 'sdk-1' } }],
    [`mcp.Server().on_${name}=`, { handles: { kind, method, parameters: ['context', 'params'], framework: 'sdk-2' } }],
  ];
});

function serverRows(server: string, framework?: Framework): PythonRows {
  const kinds = (['tool', 'resource', 'prompt'] as const).flatMap((kind): [string, PythonApi][] => [
    [`${server}.${kind}`, { handles: { kind, framework } }],
    [`${server}.{add_${kind},add_${kind}_fn,${kind}s=}`, { handles: { kind, framework, isDirect: true } }],
  ]);
  return {
    ...Object.fromEntries(kinds),
    [server.slice(0, -'()'.length)]: { framework, returns: server },
    [`${server}._tool_manager.{add_tool,_tools.[]=}`]: { handles: { kind: 'tool', framework, isDirect: true } },
    [`${server}.add_template`]: { handles: { kind: 'resource', framework, isDirect: true } },
    [`${server}.{run,run_async}`]: { parameters: ['transport'], servesStdio: { unless: { at: [0], isNot: 'stdio' } } },
    [`${server}.run_stdio_async`]: { servesStdio: true },
    [`${server}.{mount,import_server}`]: { adoptsServer: true },
    [`${server}.{_mcp_server,_lowlevel_server}`]: { is: 'mcp.Server()' },
    [`${server}.get_context`]: { returns: CONTEXT },
    // These run for no MCP request.
    [`${server}.{custom_route,add_middleware}`]: {},
  };
}

const RECORDS =
  'Tool,Prompt,Resource,ResourceTemplate,PromptMessage,EmbeddedResource,{Text,Image,Audio}Content,{Text,Blob}ResourceContents,{CallTool,GetPrompt,ReadResource,ListTools,ListPrompts,ListResources}Result';

export const frameworks: readonly PythonLibrary[] = [
  {
    name: 'mcp',
    docs: 'https://github.com/modelcontextprotocol/python-sdk',
    modules: { mcp_types: 'mcp.types' },
    api: {
      ...serverRows('mcp.FastMCP()', 'sdk-1'),
      ...serverRows('mcp.MCPServer()', 'sdk-2'),
      ...serverRows(ANY_SERVER),
      ...Object.fromEntries(lowLevelRows),
      // Each name is exported from several modules.
      'mcp.{server,types,shared,stdio,fastmcp,mcpserver,lowlevel,context,tools,prompts,resources,base,utilities,helper_types}':
        { is: 'mcp' },
      'mcp.Server': { framework: 'sdk-1', returns: 'mcp.Server()' },
      'mcp.Server().add_request_handler': {
        handles: { kind: 'request', parameters: ['context', 'params'], framework: 'sdk-2', isDirect: true, at: 2 },
      },
      'mcp.Server().request_context': { is: CONTEXT },
      'mcp.stdio_server': { servesStdio: true },
      [`mcp.{${RECORDS}}`]: { isRecord: true },
      'mcp.{Tool,Prompt,FunctionResource}.from_function': { isRecord: true, parameters: ['fn'] },
      'mcp.ReadResourceContents': { isRecord: true, parameters: ['content'] },
      'mcp.{Image,Audio,UserMessage,AssistantMessage,Message}': { isRecord: true, parameters: ['content'] },
      'mcp.{Context,RequestContext,ServerRequestContext}': { isContext: true, returns: CONTEXT },
      [`${CONTEXT}.request_context`]: { is: CONTEXT },
      [`${CONTEXT}.lifespan_context`]: { isLifespan: true },
      [`${CONTEXT}.request.headers`]: { holdsInput: { name: 'headers', overHttp: true } },
      [`${CONTEXT}.request.query_params`]: { holdsInput: { name: 'query', overHttp: true } },
      [`${CONTEXT}.request.{state,app}`]: { holdsOwn: true },
      [`${CONTEXT}.get_state`]: { givesOwn: true },
      [`${CONTEXT}.elicit`]: { givesInput: { name: 'answer' } },
    },
  },
  {
    name: 'fastmcp',
    docs: 'https://gofastmcp.com',
    api: {
      ...serverRows('fastmcp.FastMCP()', 'fastmcp'),
      'fastmcp.{server,tools,prompts,resources,context,dependencies,middleware,utilities,types,contrib,mcp_mixin,function_tool,base}':
        { is: 'fastmcp' },
      'fastmcp.FastMCP.{from_openapi,from_fastapi,as_proxy}': { returns: 'fastmcp.FastMCP()' },
      'fastmcp.{tool,mcp_tool}': { handles: { kind: 'tool', framework: 'fastmcp' } },
      'fastmcp.{resource,mcp_resource}': { handles: { kind: 'resource', framework: 'fastmcp' } },
      'fastmcp.{prompt,mcp_prompt}': { handles: { kind: 'prompt', framework: 'fastmcp' } },
      // These are modules as well as decorators.
      'fastmcp.{,tool.,prompt.,resource.}{,Function}{Tool,Prompt,Resource,ResourceTemplate}{,.from_function}': {
        isRecord: true,
        parameters: ['fn'],
      },
      'fastmcp.{,tool.}ToolResult': { isRecord: true, parameters: ['content'] },
      'fastmcp.{Image,Audio,File}': { isRecord: true },
      'fastmcp.Context': { is: 'mcp.Context' },
      'fastmcp.get_context': { returns: CONTEXT },
      'fastmcp.get_http_headers': { givesInput: { name: 'headers', overHttp: true } },
      'fastmcp.get_http_request': { returns: `${CONTEXT}.request` },
      'fastmcp.Depends': { describes: 'dependency' },
      'fastmcp.Middleware': { hasHooks: true },
    },
  },
];
