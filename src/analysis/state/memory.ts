import type { Notice } from '../../project/facts.js';
import { memo } from '../../util/memo.js';
import type { DeferredGuards } from '../taint/deferred-guards.js';
import type { Guards } from '../taint/sanitizers.js';
import type {
  Atom,
  Call,
  Cell,
  Closure,
  Event,
  InputTaint,
  LibraryCall,
  ObjectValue,
  Place,
  Summary,
  Value,
} from '../types.js';
import type { Scope } from './scope.js';
import { Tasks } from './tasks.js';

/** Where and how a call is made. */
export interface CallSite {
  readonly node: Place;
  readonly via: Call['via'];
  readonly library?: LibraryCall;
}

/** A function or a constructor about to be entered. */
export interface Invocation {
  readonly callee: Closure | ObjectValue;
  readonly node: Summary['node'];
  readonly scope: Scope;
  readonly home: ObjectValue | undefined;
  readonly self: Value;
  readonly args: readonly Value[];
  /** It fills in `self`, so no earlier analysis can stand for it. */
  readonly unique?: true;
  /** Analyses the body, in the new frame. */
  readonly run: (args: readonly Value[]) => void;
}

/** What a finished summary gives to a later caller with like arguments. */
export interface CacheEntry {
  readonly summary: Summary;
  readonly firstId: number;
  result: Value;
  /** What it checked; undefined if nothing. */
  establishes: Guards | undefined;
  /** It never returns normally. */
  neverReturns: boolean;
  running: boolean;
  readonly deferred: DeferredGuards;
  /** The request whose instances or closures are in its result. Another request needs its own. */
  privateTo?: { request: Request | undefined };
  /** A limit ended its analysis. */
  isCut?: true;
  /** Which of its caller's objects it changed. Others that only look alike must get their changes too. */
  changed?: number;
  /** It depends on which module a computed import loads. */
  guesses: boolean;
}

/** How much has been spent on one function. */
export interface Cost {
  contexts: number;
  steps: number;
  last?: CacheEntry;
  failedProbes?: number;
  /** Its summaries by the signatures of their calls. */
  bySignature?: Map<string, CacheEntry>;
  /** At start-up it has returned a function or an instance. */
  givesCode?: true;
  /** The code and the data that it has been given since it reached its limit of analyses. */
  given?: { code: Set<number>; data: Set<unknown>; walked: Set<Atom> };
  /** The code that it was given when it last registered many handlers, none of them new. */
  builtFrom?: Set<number>;
}

/** The analysis of one handler. */
export interface Request {
  /** The input that it has put in long-lived state. Any other input there is another request's. */
  readonly stored: Set<Atom>;
  /** The subjects of those among them whose guards count in every call. */
  wholes?: Set<string>;
  /** Objects and closures below this id were made before it. */
  readonly firstId: number;
  /** The names that the tool's name was compared with or looked up among. `decisive`: the name picks code to run. */
  readonly names: Map<string, { node: Place; decisive: boolean }>;
  /** Variables and parameters that hold the request, in a dispatcher written by hand. */
  readonly given?: ReadonlyMap<Place, Value>;
  /** The name of its tool. A dispatcher goes by it, so it always tells calls apart. */
  readonly name: string | undefined;
  /** All the names that its dispatcher serves, unless that was seen to test the name. */
  readonly rivals?: readonly string[];
  /** It lists what the server offers, so every name in a list matters. */
  readonly lists: boolean;
  /** The module that computed imports are taken to load, and those that they could, with the tool's name in each. */
  readonly module: string | undefined;
  readonly modules: Map<string, string | undefined>;
}

/** A request adds to what a shared cell may hold, or makes less known of a shared object. */
export interface Change {
  readonly epoch: number;
  readonly target: Cell | ObjectValue;
  /** The fields that change. */
  readonly before: Partial<Cell | ObjectValue>;
  readonly after: Partial<Cell | ObjectValue>;
  /** The cell that knows who has read it. */
  readonly watched: Cell;
  /** Those readers must be analysed again. */
  readonly invalidates: boolean;
}

/** What the engine has learnt so far. */
export class Memory {
  readonly inputs = new Map<string, InputTaint>();
  readonly cache = new Map<number, CacheEntry>();
  /** Analyses on the probe; undefined where the arguments turned out to matter. */
  readonly insensitive = new Map<number, CacheEntry | undefined>();
  /** The summaries that change the probe. */
  readonly usesArguments = new Set<Summary>();
  /** What all handlers together have spent on each function. */
  readonly requestCosts = new Map<Place, Cost>();
  /** The functions that pick code by one of their arguments, with its position. */
  readonly pickers = new Map<Place, number>();
  /** The summaries that read shared state before it gained something to call. */
  readonly outdated = new Set<Summary>();
  /** How to analyse each summary of a request again, in place. */
  readonly reruns = new Map<Summary, { run: () => void; deferred: DeferredGuards }>();
  readonly #changedTexts = new Map<string, WeakMap<Atom, Atom>>();
  readonly interned = new Map<string, number>();
  /** Every event, in the order seen. */
  readonly events: Event[] = [];
  /** What each summary has put in shared state, or would have, had the like not been there. */
  readonly stores = new Map<Summary, { cell: Cell; owner: ObjectValue | undefined; value: Value }[]>();
  /** Each time that shared state grew, in order. */
  changes: Change[] = [];
  /** Counts the pieces of work that may change shared state, such as the analysis of one handler. */
  epoch = 0;
  readonly tasks = new Tasks();
  /** The functions that start-up code has run, each by its node and by its closure. */
  readonly entered = new Set<Place | Atom>();
  readonly notices: Notice[] = [];
  /** The number of registrations seen. Start-up code that registers is always analysed exactly. */
  registrations = 0;
  /** The registrations that differ in their place or their name. */
  readonly distinctRegistrations = new Set<string>();

  constructor(readonly probe: Value) {}

  /** What each text became when it was changed in one way. Helpers tidy the same text again and again. */
  changedBy(way: string): WeakMap<Atom, Atom> {
    return memo(this.#changedTexts, way, () => new WeakMap());
  }
}
