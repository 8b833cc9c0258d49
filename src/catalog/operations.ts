import type { ArgumentPath } from './registration.js';

/** Calling it writes to stdout. */
export interface Prints {
  /** It makes a logger, which writes later. */
  logger?: true;
  /** Options, at any depth, that send the output elsewhere or switch it off. */
  unless?: readonly string[];
  /** The calls that may set it up, from anywhere, to write elsewhere. */
  configuredBy?: readonly string[];
  /** The methods with which what it makes prints. It counts only where the server calls one. */
  through?: readonly string[];
  /** The argument that may be another stream to write to. */
  streamAt?: number;
  /** Only this major version of the package does. */
  major?: number;
  /** With no arguments it writes nothing. */
  needsArguments?: true;
  /**
   * How to send it to stderr. `method`: call this member of its owner instead. `ownConsole`: call it on a console made
   * for stderr. `levels`: list these in that option. `never`: why it cannot be. Without any, by naming another stream.
   */
  redirect?:
    { method: string } | { ownConsole: true } | { option: string; levels: readonly string[] } | { never: string };
  /** With `streamAt`: the option that chooses the stream in place of that argument. */
  streamOption?: string;
  /** Its name marks what it writes as a log, so no server sends its messages through it. */
  onlyLogs?: true;
}

export interface FileApi {
  /** The arguments that are paths. */
  paths: readonly number[];
  /** The path is this option of each, and not the argument itself. */
  option?: string;
  writes: boolean;
  /** With `writes`: the path that is only read, as the source of a copy is. */
  source?: number;
  /** The argument whose flags, such as `'w'`, may open the file for writing. */
  flags?: number;
  /** It sends the file to another machine. */
  uploads?: true;
  /** `whole`: argument 1 becomes the file's content. `more`: it adds to the file. */
  puts?: 'whole' | 'more';
}

/** The ways in which a call can be given a deadline. */
export interface Deadline {
  /** Dotted option names that take milliseconds and work, the best first. */
  options?: readonly string[];
  /** The option that takes an abort signal. */
  signal?: string;
  /** Some of the versions that the row covers lack that option, so a fix never adds it. */
  signalMayBeMissing?: true;
  /** The method of the returned object that takes one. */
  signalMethod?: string;
  /** Options that look like a deadline and do nothing, or nothing without a listener. */
  ignored?: readonly string[];
  /** Methods of the returned object that set one. */
  methods?: readonly string[];
  /** Methods of the returned object that end the work, so that a timer can enforce one. */
  stops?: readonly string[];
  /** Methods of its client that do so. */
  clientStops?: readonly string[];
  /** The option whose function is handed the means to end the work. */
  stopOption?: string;
  /** What to do, where adding one option is not the way. No fix is offered then. */
  advice?: string;
  /** Its library offers no direct way, so that only `strict` asks for one. */
  isAwkward?: true;
  /** The options work only on a call, and its client ignores them. */
  perCall?: true;
  /** What sets one, or shows it needless, in a string of its client's or in any statement that the project runs. */
  inText?: RegExp;
  /** Paths to assign or call that set one for every call, such as `axios.defaults.timeout`. */
  globals?: readonly string[];
  /** Paths to call with a function that may change the options of every call. */
  hooks?: readonly string[];
  /** The finite default. */
  defaultMs?: number;
  /** The options end the wait for headers, and not a body that keeps dripping. */
  headersOnly?: true;
  /** With `headersOnly`: the option that does cover the body. */
  total?: string;
  /** With `headersOnly`: the options do cover a body that a method of the call's promise reads, as in `get().json()`. */
  coversChainedRead?: true;
  /** A fix should use the signal, because the options stop less or are missing from the types. */
  prefersSignal?: true;
  /** The options are ignored once a signal is given. */
  signalOverrides?: true;
  /** The dotted option to give where the client is made: for a database, or where it differs from a call's. */
  onInstance?: string;
  /** Dotted options of the client that only some of its drivers or versions obey. They count, and are never written. */
  ofDriver?: readonly string[];
}

export interface HttpClient {
  name: string;
  deadline: Deadline;
  /** Options that hold a base address, and whether an absolute URL overrides it. `by object`: only a `URL` does, and no string. */
  bases?: readonly { option: string; overridable: boolean | 'by object' | { unlessFalse: string } }[];
  /** Dotted options that take an agent or dispatcher which this client really uses. */
  agents?: readonly string[];
  /** The option that caps the size of a response, in bytes. */
  sizeOption?: string;
  /** What makes it send a write again after a failure. */
  retry?: {
    /** The dotted option that lists the HTTP methods to repeat. */
    methodsOption?: string;
    /** The option that, once set, repeats requests of every method. */
    countOption?: string;
    /** The method of a request that does so. */
    method?: string;
    /** A function that is given the client. It repeats any request, unless the function at `option` says otherwise. */
    plugin?: { path: string; option: string; carefulConditions: readonly string[]; defaultCondition: string };
  };
  /** Each of its requests names the fields that it wants. */
  selectsFields?: true;
}

export interface RequestApi {
  client: HttpClient;
  /** Where the URL, or the host, may stand. */
  url: readonly ArgumentPath[];
  /** The arguments that may be the options object. */
  options: readonly number[];
  /** Upper case. Absent where the `method` option says, with GET as the default. */
  method?: string;
  /** The argument that is the body, where it is not an option. */
  body?: number;
  /** The option names of its arguments, where only the form with one object takes a deadline. */
  positional?: readonly string[];
  /** A browser loads a page. */
  navigates?: true;
}

export interface ProcessApi {
  /** `always`: argument 0 is a shell string. `option`: only with the `shell` option. */
  shell: 'always' | 'option' | 'never';
  /** The one program that it runs. Argument 0 is then that program's script, and no command line. */
  program?: string;
  /** It runs on another machine, which takes a command only as a string for its shell. */
  remote?: true;
  /** The arguments that may be the options object. */
  options: readonly number[];
  deadline: Deadline;
  /** The option that it hands to `spawn`, where `shell` and `stdio` then stand. */
  spawnOptions?: string;
  /** It returns a running child. Its callers wait only if they listen for its end. */
  streams?: true;
  /** It gives no promise: a caller learns of the end through a callback or an event. */
  callsBack?: true;
  /** What becomes of the child's stdout. `option`: `stdio` or `stdout` says. `shared`: it is ours, unless `silent`. */
  stdout?: 'option' | 'shared';
  /** With `shared`: the path to assign that makes every call silent. */
  silencedBy?: string;
  /** The default cap on captured output, which the `maxBuffer` option changes. */
  maxBuffer?: number;
}

export interface QueryApi {
  /** Where the SQL text may stand, in this call or in the one that prepared it. Empty for a query builder. */
  sql: readonly ArgumentPath[];
  deadline: Deadline;
  /** Options, methods of its chain and functions in its arguments that leave few rows: a limit, a count, a write. */
  limits?: readonly string[];
  /** The methods of its chain that choose rows, by their first argument or its `where`. */
  filters?: readonly string[];
  /** Its promise gives `[rows, fields]`, or just the rows where this option is set. */
  pair?: true | { unless: string };
  /** It may be one step of a chain, or a part of another query. Only the whole is run. */
  lazy?: true;
}
