// The facts that only Python's libraries need. A path is the dotted name that code imports, with `()` for each call.

import type { HandlerKind } from '../registration.js';
import type { Api, Library } from '../types.js';

export type Framework = 'sdk-1' | 'sdk-2' | 'fastmcp';

/** `params` is a record of the others. */
export type LowLevelParameter = 'name' | 'arguments' | 'uri' | 'context' | 'params';

/** Calling it registers a handler, or gives a decorator that does. */
export interface Handles {
  kind: HandlerKind;
  framework?: Framework;
  /** For a low-level handler: the JSON-RPC method, and what it is called with. Any other is called by its signature. */
  method?: string;
  parameters?: readonly LowLevelParameter[];
  /** It is never a decorator. */
  isDirect?: true;
  /** The handler's position, where the JSON-RPC method comes first. */
  at?: number;
}

/** It calls a function that it is given. */
export interface Runs {
  /** The function's position, and its name as a keyword. */
  at: number;
  name?: string;
  thread?: true;
  /** The function's arguments: those that follow it, an item of each of those, `args=` and `kwargs=`, or those of a later call. */
  takes?: 'following' | 'items' | 'options' | 'later';
  /** It gives a future, whose `result` waits for the thread. */
  waits?: true;
}

export type Binding = 'static' | 'class' | 'property';

export interface PythonApi extends Api {
  /** The names of its first positional parameters. */
  parameters?: readonly string[];
  /** Its positional arguments are one list. */
  gathers?: true;
  /** `timeout=None` switches its default off. */
  noneIsOff?: true;
  /** It makes a record of time limits. The first option given in each group is one that can end the wait for an answer. */
  limitsWaitBy?: readonly (readonly string[])[];
  /** Every request of the client that it makes goes through these methods. */
  sendsThrough?: readonly string[];
  /** Given a string and no list, it runs a shell. */
  shellForText?: true;
  /** It raises an error unless argument 0 has a fixed form, whose characters are harmless. */
  parses?: true;
  /** As a path's method, it takes a pattern that leads on from there. */
  takesPattern?: true;
  /** What it makes holds all of a file or of a query's rows, unless it is given one of these keywords. */
  loads?: { what: 'file' | 'rows'; unless: readonly string[] };
  /** It gives all that its receiver holds. */
  givesContent?: true;
  /** It blocks only where this keyword is true. */
  onlyWith?: string;
  /** It blocks only where it is called by such a name. */
  onlyNamed?: RegExp;
  /** With no argument it makes something new, and touches no file. */
  needsArgument?: true;
  /** What holds as well where its `mode` opens the file for writing. */
  whenWriting?: Api;
  /** The argument that says where its output goes, whether that is stdout if it is left out, and a flag that sends it elsewhere. */
  stream?: { name: string; position?: number; byDefault: boolean; unless?: string };
  /** It gives the rows of the last query that its cursor ran. */
  readsLastQuery?: true;
  /** After it, a child process has ended or is about to. */
  endsChild?: true;
  /** Given an object of the project's, it may change this method of its client. */
  extendsClient?: string;
  /** What it gives is a string or a number. */
  givesText?: true;
  /** What it gives does its work later, as it is read or iterated. */
  isLazy?: true;
  /** It is lazy where it is called by such a name. */
  lazyNamed?: RegExp;
  /** It is a path. */
  isPath?: true;
  /** This attribute is, or this call gives, whatever the project put there. */
  holdsOwn?: true;
  givesOwn?: true;
  /** As a method, only a path has it. */
  isDistinctive?: true;
  /** With `passes`: what it makes of an input has only harmless characters. */
  encodesInput?: true;
  /** This attribute is the size of a file. */
  measured?: true;
  /** The path of each of its items. */
  itemsAre?: string;
  /** It makes a plain record of its arguments. */
  isRecord?: true;
  runs?: Runs;
  /** What it makes may be used only by the thread that made it, unless it is given this keyword. */
  belongsToThread?: { unless?: string };
  /** What it makes serves one call at a time: `each` by itself, or `all` of them together. */
  oneAtATime?: 'each' | 'all';
  /** It makes a folder that no other call knows. */
  makesPrivateFolder?: true;
  /** It changes what all threads of the process share. */
  changesProcess?: true;
  /** It may wait for another thread or for input, and only a run would tell. */
  mayWait?: true;

  /** As a context manager, it points stdout elsewhere, or lets the code go on after an error. */
  mutes?: true;
  swallows?: true;
  /** As a context manager, it waits at its end for the work that it was given. */
  isPool?: true;
  /** It enters the context manager in argument 0. */
  enters?: true;
  /** As a decorator, it lets other functions be registered to run in this one's place. */
  dispatches?: true;
  /** As a decorator, it says how a method is bound. */
  binding?: Binding;
  /** As a base class, it makes an enum, a model that checks its fields, settings from the environment, or a dictionary. */
  base?: 'enum' | 'model' | 'settings' | 'dict';
  /** As a default or in `Annotated`, it describes a field, gives a validator, or names a function that provides the value. */
  describes?: 'field' | 'validator' | 'dependency';
  /** As an annotation, it is this type of JSON Schema, or this format. */
  schemaType?: string;
  /** As an annotation it stands for any of its parameters, for the first of them, or for nothing that is followed. */
  typing?: 'union' | 'annotated' | 'other';

  /** It makes a server. An option `x` that takes handlers has the row `.x=` under what it `returns`. */
  framework?: Framework;
  handles?: Handles;
  /** It adds another server's handlers under a prefix. */
  adoptsServer?: true;
  /** Each `on_…` method of a subclass runs for requests. */
  hasHooks?: true;
  /** As an annotation, it asks for the request's context. */
  isContext?: true;
  /** This attribute is what the server's lifespan function yielded. */
  isLifespan?: true;
}

export type PythonRows = Readonly<Record<string, PythonApi>>;

export interface PythonLibrary extends Library {
  api?: PythonRows;
  everything?: PythonRows;
}

/** The position of the record of keywords among a call's arguments. */
export const KEYWORDS = -1;

/** Values that mark how code runs. No library has them. */
export const MODES = { thread: 'mcp-lint.thread', muted: 'mcp-lint.muted' } as const;

/** What a service answers. Its parts, and what their methods give, are the same value, which keeps summaries few. */
export const REPLY = 'vendor-reply()';

/** The names and the keywords by which any service's client says that it fetches as it is read. */
export const LAZY = {
  methods: /^(?:paginate|stream|iter_\w+)$|_(?:iter|stream)$/,
  keywords: ['stream', 'iterator'],
} as const;
