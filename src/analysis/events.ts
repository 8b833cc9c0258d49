import type { Api } from '../catalog/types.js';
import { grown } from '../util/memo.js';
import { stampResult } from './calls/results.js';
import { concat } from './domain/text.js';
import { UNDEFINED, union } from './domain/values.js';
import type { Engine } from './engine.js';
import { isModule } from './places.js';
import type { CallSite } from './state/memory.js';
import type { Guards } from './taint/sanitizers.js';
import type {
  Call,
  Chosen,
  Event,
  Fate,
  LibraryCall,
  LibraryValue,
  Loop,
  Occurrence,
  PathCondition,
  Place,
  Storage,
  Summary,
  Task,
  Value,
} from './types.js';

/** What every event takes from the place where the engine stands. */
class Recorded implements Occurrence {
  readonly summary: Summary;
  readonly loop: Loop | undefined;
  readonly guards: Guards;
  readonly condition: PathCondition;
  readonly task: Task | undefined;

  constructor(
    { frame, memory }: Engine,
    readonly node: Place,
  ) {
    this.summary = frame.summary;
    this.loop = frame.loop;
    this.guards = frame.guards;
    this.condition = frame.condition;
    this.task = memory.tasks.current;
  }

  get fate(): Fate {
    return this.summary.language.fateOf(this.node);
  }
}

class RecordedCall extends Recorded implements Call {
  readonly kind = 'call';
  readonly via: Call['via'];
  readonly library: LibraryCall | undefined;

  constructor(
    engine: Engine,
    readonly callee: Summary,
    readonly args: readonly Value[],
    site: CallSite,
  ) {
    super(engine, site.node);
    this.via = site.via;
    this.library = site.library;
  }
}

export class RecordedLibraryCall extends Recorded implements LibraryCall {
  readonly kind = 'library';
  readonly api: Api;
  readonly uses: LibraryCall[] = [];
  chosen: Chosen | undefined;

  constructor(
    engine: Engine,
    readonly callee: LibraryValue,
    readonly args: readonly Value[],
    node: Place,
  ) {
    super(engine, node);
    this.api = callee.api;
  }
}

export function keep<E extends Event>({ memory }: Engine, event: E): E {
  event.summary.events = grown(event.summary.events, event);
  memory.events.push(event);
  return event;
}

/** Records an event of one of the rarer kinds. */
export function record<E extends Event>(engine: Engine, detail: Omit<E, keyof Occurrence>): E {
  return keep(engine, Object.assign(new Recorded(engine, detail.node), detail) as unknown as E);
}

export function link(engine: Engine, callee: Summary, args: readonly Value[], site: CallSite): void {
  callee.callers = grown(callee.callers, keep(engine, new RecordedCall(engine, callee, args, site)));
}

export function recordWrite({ frame }: Engine, node: Place, target: Storage, value: Value): void {
  const { summary, condition } = frame;
  summary.writes = grown(summary.writes, { node, summary, target, value, condition });
}

/** Notes what a function stores by key at start-up or, without a value, what it removes. */
export function recordEntry({ frame: { summary }, request }: Engine, node: Place, holders: Value, value?: Value): void {
  if (request || isModule(summary.node)) return;
  for (const holder of holders)
    if (holder.kind === 'object') summary.entries = grown(summary.entries ?? [], { node, summary, holder, value });
}

/** Puts a string together, and notes where an input goes into it, so that a fix can guard that place. */
export function concatAt({ frame: { summary } }: Engine, node: Place, parts: readonly Value[]): Value {
  const value = concat(parts);
  const [text] = value;
  if (text?.kind === 'text' && text.data.some(({ kind }) => kind === 'input'))
    summary.texts = grown(summary.texts ?? [], { node, parts });
  return value;
}

/** Ends the current path with a value. */
export function finish(engine: Engine, value: Value, node?: Place): void {
  const { frame } = engine;
  const { summary, guards, entry } = frame;
  if (guards !== entry) {
    value = stampResult(value, guards, entry, frame.firstId);
  }
  summary.exits = grown(summary.exits, { node, value, condition: frame.condition });
  summary.result = union(summary.result, value);
  if (!frame.neverReturns) frame.exits = grown(frame.exits, guards);
  frame.alive = false;
}

/** Runs what was put off to the end of the function, and returns from it if it has not. */
export function leave(engine: Engine): void {
  const { frame } = engine;
  if (frame.alive) finish(engine, UNDEFINED);
  for (let finisher = frame.finishers?.shift(); finisher; finisher = frame.finishers?.shift()) {
    frame.alive = true;
    finisher();
  }
}
