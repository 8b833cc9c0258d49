import type { ContractFacts } from './contracts.js';
import type { InputFacts } from './inputs.js';
import type { Deadline, FileApi, Prints, ProcessApi, QueryApi, RequestApi } from './operations.js';
import type { ArgumentPath, FolderConvention, Registration } from './registration.js';
import type { ServingFacts } from './serving.js';

export type * from './operations.js';

/**
 * A library value is known by its path: the root that `modules` or `globals` gives, then `.member` for each member and
 * `()` for each call or `new`. `is` and `returns` rename a path, so that every spelling of a thing shares one row.
 * A type's name is a member too (`axios.AxiosInstance`), and a value of that type has the path that `new` would give.
 * `.default` of a module is the module. An import that no library claims has its specifier as its root.
 */
export interface Library {
  name: string;
  docs: string;
  /** Import specifier, without `node:`, to path. `name/*` covers every subpath that has no row of its own. */
  modules?: Readonly<Record<string, string>>;
  /** Global name to path. */
  globals?: Readonly<Record<string, string>>;
  /**
   * Path to facts. `a.{b,c}` stands for `a.b` and `a.c`. Rows for one path are merged. With `is`, `a.*Api` stands for
   * each member of `a` whose last word is `Api`.
   */
  api?: Readonly<Record<string, Api>>;
  /**
   * Facts for every path under these roots, such as `{ cheerio: { passes: 'converted' } }`. Beside a root, `root.b.c`,
   * `root.c` and `root.*Word` give other facts to the paths under it that end so, at any depth.
   */
  everything?: Readonly<Record<string, Api>>;
  /** Packages that hide nothing from the rules. A name may end in `*`. */
  plain?: readonly string[];
  /** It serves MCP: a project that imports none of these and never spells out `tools/call` has no handlers. */
  framework?: true;
  /** Handlers that are found by where their file lies. */
  folders?: readonly FolderConvention[];
}

export interface Api extends ServingFacts, ContractFacts, InputFacts {
  /** Another spelling of this path. */
  is?: string;
  /** The path of every member that has no row, where a user's own names are members, as a database's tables are. */
  otherMembers?: string;
  /** The path of what a call or `new` gives, once awaited. */
  returns?: string;
  /** It gives back this argument, as `defineX(definition)` does. */
  returnsArgument?: number;
  /** It gives what its callback returns, as a transaction does. */
  returnsCallback?: true;
  /** The paths of the values that a callback receives. */
  callbackReceives?: readonly string[];
  /**
   * `never`: functions given to it run elsewhere, as in a browser. `apart`: in this process, but for no request.
   * `later`: on a later turn of the event loop.
   */
  callbacks?: 'never' | 'apart' | 'later';
  /** The argument whose options the returned instance keeps for its calls. */
  configures?: number;
  /** Where it is given a client or a configuration, whose options hold for it too. */
  clientAt?: ArgumentPath;
  /** Called with nothing but options, it does no work and gives itself with those options kept. */
  binds?: true;
  /** What holds instead where it is given a callback, or `async: true`. */
  whenAsync?: Api;
  /** What holds instead in a package that depends on a major version of the library below this one. */
  before?: { package: string; major: number; api: Api };
  /** It gives a tool result that has this argument as its text, or as JSON. */
  wraps?: { argument: number; as: 'text' | 'json' };

  blocks?: BlockingCost;
  /** It compares its first two arguments, in time that grows with the product of their lengths. */
  compares?: true;
  file?: FileApi;
  request?: RequestApi;
  /** It makes a client of the server whose address stands here. */
  connects?: ArgumentPath;
  process?: ProcessApi;
  query?: QueryApi;
  /** Its first argument is the SQL of the queries that its value runs. */
  prepares?: true;
  /** A call through a vendor's client. It uses the network, at an address that the library fixes. */
  vendor?: { name: string; deadline: Deadline };
  /** It makes or refines a query, which a later call on its value runs. */
  buildsQuery?: true;
  /** Calling it gives data of any size: as its value, or to a callback after the error. */
  yields?: SizeKind;
  /** With `yields`: the data is text, and not bytes. */
  asText?: true;
  /** With `yields`: it reads one element of a page, which is taken to be small. */
  readsElement?: true;
  /** With `yields: 'picture'`: options that keep it small, unless it has the option `despite` too. */
  shrinks?: { options: readonly string[]; despite?: string };
  /** It gives as many bytes as argument 0 says. */
  allocates?: true;
  /** This member is, or streams, data of any size. */
  holds?: SizeKind;
  /** Its value is made from its arguments and receiver, in this way. */
  passes?: Tag;
  /** With `passes`: an absolute argument drops those before it. */
  restartsAtRoot?: true;
  /** With `passes`: what stands before the data in argument 0 is still the path's folder. */
  keepsFolder?: true;
  /** With `passes`: the path of a folder's URL keeps its closing slash. */
  keepsSlash?: true;
  /** This member is this string. */
  equals?: string;
  /** It judges whether an address is private, without resolving names. */
  classifiesAddress?: true;
  /** It tells whether a host is written as an address. */
  recognisesAddress?: true;
  /** As an agent, dispatcher or client, it refuses private addresses when it connects. */
  filtersAddresses?: true;
  /** `inside`: it tells whether a path lies in a folder. `absolute`: whether a path is absolute. */
  testsPath?: 'inside' | 'absolute';
  /** With `testsPath` or `passes`: the argument that is the folder. A check confines nothing that chooses it. */
  folderAt?: number;
  /** `resolves`: it gives the path that a link leads to. `detects`: it tells whether a path is a link. */
  links?: 'resolves' | 'detects';
  /** It gives back the path in argument 1, and throws unless that lies in the folder in argument 0. */
  confinesPath?: true;
  /** It is the working or the home folder, which a user's relative paths start from. */
  isUserFolder?: true;
  /** It tells of a directory entry, and neither reads its content nor changes it. */
  probes?: true;
  /** It lists the entries of one folder. */
  lists?: true;
  /** It lists every file under a folder: always, or where this option is set. */
  walks?: true | { option: string };
  /** It makes a folder. */
  makesFolder?: true;
  /** It reports the size of a file, so that a test of `.size` limits what is then read. */
  measures?: true;
  /** It builds or is a schema, whose `parse` gives back its argument. */
  schema?: true;
  /** What it gives is under way at once, and sends events whether or not anything listens yet. */
  emits?: true;
  /**
   * It waits for the time in this argument, and this code turns that time into milliseconds.
   * `onCell`: only while a cell of the array in argument 0 has the value of argument 2, and until it is notified.
   */
  sleeps?: { argument: number; toMilliseconds?: string; onCell?: true };
  /** Calling it ends the process. */
  exits?: true;
  /** Calling it reads the time. */
  clock?: true;
  prints?: Prints;
  /** It is this process's stdout. */
  isStdout?: true;
  /** It gives out instances by their class, a token or a type. */
  isContainer?: true;
  /** The functions that it holds get what it is fed as this member of their argument. */
  delivers?: string;
  /** It runs the function in argument 1 for each job on the queue that argument 0 names. */
  consumes?: true;
  /** It puts its last data on the queue that its maker named, which the calls of this path consume. */
  feeds?: string;
  /** It parses a command line, and runs one of the callbacks that it is given. */
  runsCommands?: true;
  /** It makes work wait its turn. How much runs at once is its maker's first argument or `option`; for a `mutex`, one. */
  limits?: { option?: string; default?: number; mutex?: true };
  /** It waits for the promises in argument 0 together, as `Promise.all` does. */
  combines?: true;
  /** It calls argument 1 for every item of argument 0 at once, unless argument 2 has this option. */
  fansOut?: { option: string };
  /** After a failure it calls its callback again, if the function in this option agrees. */
  retries?: { conditionOption?: string };
  /** Each call gives a new identifier. */
  makesId?: true;
  /** It stops waiting for the promise that it is given, once time is up. */
  timesOut?: true;
  /** It takes one MCP message, and its promise waits for the answer. */
  dispatches?: true;
  /** It fetches another server's catalogue: one page of it, or all. */
  listsCatalogue?: 'page' | 'all';
  /** It sends this argument to the client, as the result of a task. */
  sendsResult?: number;
  /** It runs a tool of another server. */
  callsTool?: true;

  /** Calling it registers handlers. For a member, so does assigning to it, with the value as argument 0. */
  registers?: readonly Registration[];
  /** Each project class that extends it has handlers. Argument 0 is an instance. */
  subclasses?: readonly Registration[];
  /** As a decorator it makes the method a handler. Argument 0 is the method; the decorator's own follow. */
  decorates?: Registration;
  /** As a parameter decorator it marks the caller's input. */
  marksInput?: true;
  /** This member is, or this call gives, something that the client sent. */
  holdsInput?: ClientData;
  givesInput?: ClientData;
  /** It is the schema of this JSON-RPC method. */
  method?: string;
  /** Using it serves MCP over stdio, unless the value at `unless.at` is a string other than `unless.isNot`. */
  servesStdio?: true | { unless: { at: ArgumentPath; isNot: string } };
}

/** What a client sends besides a handler's arguments. */
export interface ClientData {
  /** What messages call it. */
  name: string;
  /** It is a part of the HTTP request. */
  overHttp?: true;
  /** The call's first argument, if any, names the member that is wanted. */
  byKey?: true;
  /** Where the call that asks for it is given the schema that it must match. */
  schema?: ArgumentPath;
}

/** `metadata` touches one directory entry and costs microseconds. */
export type BlockingCost = 'metadata' | 'file' | 'process' | 'cpu' | 'sleep' | 'network' | 'database';

/**
 * `page` is a body read as text or bytes; `reply` is a body parsed as JSON. `built` is made to a size that a count sets,
 * and `pages` is what a loop gathers from one page of an API after another.
 */
export type SizeKind = 'file' | 'page' | 'reply' | 'output' | 'rows' | 'picture' | 'built' | 'pages';

/** What has been done to a piece of data on its way. */
export type Tag =
  | 'converted' // changed in form only
  | 'number'
  | 'length'
  | 'ceiling' // a count that only cuts a list shorter
  | 'encoded' // percent-encoded, hashed or otherwise reduced to harmless characters
  | 'quoted' // quoted for a shell
  | 'requoted' // escaped a second time, for a shell within a shell
  | 'single-quotes' // each `'` in it was replaced
  | 'double-quotes' // each `"` was
  | 'backticks' // each backtick was
  | 'brackets' // each `]` was
  | 'backslashes' // each backslash was, and before any quote was given one
  | 'escaped' // a quote that was replaced is still there, doubled or behind a backslash
  | 'ungrouped' // each `(` was replaced, so that as a pattern it has no group
  | 'wildcards' // parts of it were replaced by a pattern's syntax, as a glob's `*` is
  | 'templated' // given to a library's template tag, which may bind or escape it
  | 'word' // a piece of a line that was built around it and then split on spaces
  | 'initial' // its first character
  | 'json' // serialised
  | 'parsed'
  | 'item' // one of a list's many
  | 'lines' // split into a list
  | 'picked' // a field of it
  | 'host'
  | 'origin'
  | 'scheme'
  | 'url-part' // any other part of a parsed URL
  | 'address' // what DNS gave for it
  | 'normalised' // a path with `..` folded away
  | 'resolved' // given to `path.resolve`, which drops the folder before an absolute path
  | 'real' // a path with its links resolved
  | 'relinked' // its links were resolved after its folder was checked
  | 'relative' // a path relative to a folder
  | 'basename';
