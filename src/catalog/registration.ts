/** An argument, counted from the end if negative, then properties within it. `*` is each item or property value. */
export type ArgumentPath = readonly [argument: number, ...properties: string[]];

export type HandlerKind = 'tool' | 'resource' | 'prompt' | 'request';

/** `request` is a whole JSON-RPC request. `uri` is a URL that the caller chose. */
export type Parameter = 'input' | 'uri' | 'request' | 'context' | 'other';

export interface Registration {
  kind: HandlerKind;
  /** Definitions stand here, and each in turn becomes argument 0 of the other places. Its key names it by default. */
  each?: ArgumentPath;
  /** The first place that holds a string names it. */
  name?: readonly ArgumentPath[];
  /** Failing that, the file that registers it names it, in kebab case. */
  namedByFile?: true;
  /** The row applies only where a function stands here. */
  handler: ArgumentPath;
  /** The first place that holds a schema, or a shape of schemas, describes the input. */
  schema?: readonly ArgumentPath[];
  parameters: readonly Parameter[];
  /** The parameters where no schema is given, if they differ. */
  withoutSchema?: readonly Parameter[];
  /** The parameters where a string stands at this place, as the URI of a fixed resource does. */
  whenString?: { at: ArgumentPath; parameters: readonly Parameter[] };
  /** It replaces the handler of what its receiver registered, and has that one's parameters unless it brings a schema. */
  replaces?: true;
  /** Where the JSON-RPC method, or its schema, stands. It then decides the kind. */
  method?: ArgumentPath;
  /** The request's cancel signal, as a dotted path within the context parameter. */
  signal?: string;
  /** The milliseconds after which the framework aborts that signal, and answers with an error. */
  timeout?: ArgumentPath;
  /** The row applies only where the string at this place starts so. */
  onlyWhen?: { at: ArgumentPath; startsWith: string };
  /** Whatever the handler returns becomes the result, without a `content` envelope. */
  bare?: true;
  /** It belongs to a tool, resource or prompt that is listed in its own right: a completion, a task step. */
  auxiliary?: true;
}

export interface FolderConvention {
  /** The convention holds in packages that depend on this one. */
  dependency: string;
  /** Relative to the package. Argument 0 is each module in it; its file name names it by default. */
  folder: string;
  /** A module beside `package.json`, without its extension, and where in its exports another folder may be named. */
  movedBy?: { file: string; at: ArgumentPath };
  registration: Registration;
}
