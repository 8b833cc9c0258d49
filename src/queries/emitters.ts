// Emitters that nothing listens to for `error`.

import { causedBy } from '../analysis/call-graph.js';
import { decisionsOf } from '../analysis/conditions/paths.js';
import { onlyString, spellings } from '../analysis/domain/text.js';
import { atomsOf, mayBeUnknown, NOTHING, onlyConstant } from '../analysis/domain/values.js';
import type { Model, Reach } from '../analysis/model.js';
import { contains, isModule } from '../analysis/places.js';
import type { Destination } from '../analysis/syntax/contracts.js';
import type { Atom, LibraryCall, ObjectValue, Place } from '../analysis/types.js';
import type { Emitter } from '../catalog/contracts.js';
import { EMITTER_WORDS, EMITTERS } from '../catalog/libraries/contracts.js';
import { perObject } from '../util/memo.js';
import { methodOf, packageAt } from './calls.js';
import { modulesOf } from './dispatchers.js';
import { optionOf } from './options.js';
import { isAwaitedProcess } from './processes.js';
import { byNode } from './sites.js';

export interface Unheard {
  readonly call: LibraryCall;
  readonly emitter: Emitter;
  readonly reach: Reach;
  /** Every use of it was found, in the code itself. */
  readonly isClosed: boolean;
  /** Code waits for it to end, and would take a failure that is only logged for a success, or wait on. */
  readonly isWaitedFor: boolean;
}

const callsOf = (model: Model, path: string): LibraryCall[] => model.usesOf(path).filter((it) => it.kind === 'library');

/** The packages whose process goes on after an uncaught exception. */
function survivorsOf(model: Model): Set<string> {
  const listeners = [...EMITTER_WORDS.listens].flatMap((name) => callsOf(model, `process.${name}`));
  const lasting = listeners.filter(({ args, node }) => {
    if (onlyString(args[0]) !== 'uncaughtException') return false;
    const callbacks = model.eventsAt(node).flatMap((it) => (it.kind === 'call' ? it.callee : []));
    return ![...causedBy(callbacks)].some(({ events }) => events.some((it) => it.kind === 'library' && it.api.exits));
  });
  return new Set(lasting.map(({ node }) => packageAt(model, node).folder));
}

/** Whether some listener for `error` is on something that the engine could not name. */
const hasStrayListener: (model: Model) => boolean = perObject((model) =>
  [...modulesOf(model)].some(
    ([module, { language }]) =>
      isModule(module) &&
      language.contracts
        .errorListenersIn(module)
        .some((call) => !model.eventsAt(call).some(({ kind }) => kind === 'library')),
  ),
);

/** Where an emitter ends up, through the project's functions. */
function endsOf(model: Model, { node, summary }: LibraryCall, { chains }: Emitter): Destination[] {
  const { contracts } = summary.language;
  const seen = new Set<Place>();
  const follow = (destination: Destination): Destination[] => {
    if (destination.kind === 'returned') {
      if (seen.has(destination.from)) return [];
      seen.add(destination.from);
      const calls = model.callsTo(destination.from);
      if (calls.length === 0 || calls.some(({ via }) => via !== 'direct')) return [{ kind: 'unknown' }];
      return [...byNode(calls).keys()].flatMap((call) => contracts.destinationsOf(call).flatMap(follow));
    }
    if (destination.kind === 'method' && destination.name === chains && !seen.has(destination.call)) {
      seen.add(destination.call);
      return contracts.destinationsOf(destination.call).flatMap(follow);
    }
    if (destination.kind !== 'argument') return [destination];
    const { call, index, method, isNested } = destination;
    if (seen.has(call)) return [];
    seen.add(call);
    const events = model.eventsAt(call);
    const callees = new Set(events.flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee.node : [])));
    if (callees.size > 0 && !isNested)
      return [...callees].flatMap((fn) => contracts.destinationsOfParameter(fn, index).flatMap(follow));
    // `pipe` gives its destination back, and takes none of its errors.
    if (method === 'pipe' && index === 0) return contracts.destinationsOf(call).flatMap(follow);
    return [
      { kind: callees.size > 0 || (events.length === 0 && EMITTER_WORDS.stores.has(method)) ? 'shared' : 'unknown' },
    ];
  };
  return contracts.destinationsOf(node).flatMap(follow);
}

/** The calls on an emitter, and on what its `on` gives back. */
function usesOf(calls: readonly LibraryCall[], { chains }: Emitter): LibraryCall[] {
  const uses = new Set(calls.flatMap((call) => call.uses));
  for (const use of uses)
    if (EMITTER_WORDS.listens.has(methodOf(use)) || methodOf(use) === chains)
      for (const later of use.uses) uses.add(later);
  return [...uses];
}

const listensForError = (use: LibraryCall): boolean =>
  EMITTER_WORDS.listens.has(methodOf(use)) &&
  !/\.std(?:in|out|err)\./.test(use.callee.path) &&
  onlyString(use.args[0]) === 'error';

/** A shell starts whatever its command is, and reports a missing program by its status. */
function hasShell(call: LibraryCall): boolean {
  const shell = optionOf(call, 'shell');
  const { language } = call.summary;
  const isOnlyOnWindows = (options: ObjectValue): boolean => {
    const written = language.propertyOf(options, 'shell');
    return written !== undefined && mayBeUnknown(shell, 'primitive') && language.mentions(written, /^win32$/);
  };
  return (
    shell.length > 0 &&
    onlyConstant(shell)?.value !== false &&
    !atomsOf(call.args.flat(), 'object').some(isOnlyOnWindows)
  );
}

const programOf = ({ args }: LibraryCall): string[] => spellings(args[0] ?? NOTHING).map((it) => it.split(' ')[0]!);

/** Whether its function first tests the outcome of running the same program, as `if (!(await isDockerUp()))` does. */
function isProbedFirst(call: LibraryCall): boolean {
  const program = onlyString(call.args[0]);
  if (program === undefined) return false;
  const tests = decisionsOf(call.condition).map(({ node }) => node);
  const probes = call.summary.events.flatMap((event) =>
    event.kind === 'call' && tests.some((test) => contains(test, event.node)) && event.node.end <= call.node.pos
      ? event.callee
      : [],
  );
  return [...causedBy(probes)].some(({ events }) =>
    events.some((it) => it.kind === 'library' && it.api.process && programOf(it).includes(program)),
  );
}

/** When a child fails to run. Undefined where it is sure to. */
function failureOf(call: LibraryCall, { runsNode, fails }: Emitter): string | undefined {
  const isPresent = (program: Atom): boolean =>
    program.kind === 'library'
      ? program.path === 'process.execPath'
      : EMITTER_WORDS.present.test(onlyString([program]) ?? '');
  const isThere = runsNode ?? (hasShell(call) || (call.args[0] ?? NOTHING).every(isPresent) || isProbedFirst(call));
  if (!isThere || optionOf(call, 'cwd').some(({ kind }) => kind === 'input' || kind === 'text')) return fails;
  return atomsOf(optionOf(call, 'signal'), 'library').length > 0 ? 'its signal aborts it' : undefined;
}

function unheardAt(
  model: Model,
  calls: readonly [LibraryCall, ...LibraryCall[]],
  emitter: Emitter,
): Unheard | undefined {
  const [call] = calls;
  const uses = usesOf(calls, emitter);
  if (uses.some(listensForError) || (emitter.unlessAwaited && call.fate !== 'dropped')) return undefined;
  const fails = emitter.kind === 'child' ? calls.map((it) => failureOf(it, emitter)).find(Boolean) : emitter.fails;
  if (fails === undefined) return undefined;
  // One that no request touches may belong to another command.
  const reach = model.reachOf([...calls, ...uses].map(({ summary }) => summary));
  if (!reach) return undefined;
  // A connection that lasts for one request is seldom idle, and gives its error to the query.
  const isBrief = ({ task, summary, uses: own }: LibraryCall): boolean =>
    !task &&
    own.some(
      (use) =>
        methodOf(use) === 'end' &&
        use.summary.node === summary.node &&
        !summary.language.contracts.recoveryAt(use.node, summary.node),
    );
  if ((emitter.kind === 'pool' || emitter.kind === 'connection') && calls.every(isBrief)) return undefined;

  const kinds = new Set(endsOf(model, call, emitter).map(({ kind }) => kind));
  if (kinds.has('listener') || kinds.has('unknown')) return undefined;
  const isClosed = !kinds.has('shared');
  const awaitsEnd = (use: LibraryCall): boolean =>
    EMITTER_WORDS.listens.has(methodOf(use)) && EMITTER_WORDS.ends.has(onlyString(use.args[0]) ?? '');
  const isWaitedFor =
    emitter.kind === 'child'
      ? calls.some((it) => isAwaitedProcess(model, it))
      : (emitter.kind === 'stream' || emitter.kind === 'worker') && uses.some(awaitsEnd);
  return isClosed || (emitter.kind !== 'stream' && !hasStrayListener(model))
    ? { call, emitter: { ...emitter, fails }, reach, isClosed, isWaitedFor }
    : undefined;
}

export function unheardEmittersOf(model: Model): Unheard[] {
  const found = [...EMITTERS].flatMap(([path, emitter]) =>
    [...byNode(callsOf(model, path)).values()].flatMap((calls) => unheardAt(model, calls, emitter) ?? []),
  );
  const survivors = found.length > 0 ? survivorsOf(model) : undefined;
  return found.filter(
    ({ call, reach }) => ![call, ...reach.handlers].some(({ node }) => survivors?.has(packageAt(model, node).folder)),
  );
}
