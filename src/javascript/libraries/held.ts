// A library keeps the functions that it is given, and runs them when what it gave back is called.

import { onlyString } from '../../analysis/domain/text.js';
import { atomsOf, isFunction, merge, NOTHING, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { newRecord } from '../../analysis/state/heap.js';
import type { CallSite } from '../../analysis/state/memory.js';
import type { Atom, LibraryCall, LibraryValue, Value } from '../../analysis/types.js';
import { HOLDER_WORDS } from '../../catalog/libraries/holders.js';
import { lastMemberOf } from '../../catalog/paths.js';
import type { Machine } from '../machine.js';
import { functionsIn, runTransports } from './given.js';

const MAX_DEPTH = 5;

/** The calls that led to a value, the latest first. */
function chainOf(origin: LibraryCall | undefined): LibraryCall[] {
  const chain: LibraryCall[] = [];
  for (let call = origin; call; call = call.callee.origin) chain.push(call);
  return chain;
}

/** Whether nothing is known of what a call does with its functions. */
const mayKeep = ({ api, callee }: LibraryCall): boolean =>
  !api.registers &&
  !api.schema &&
  !api.callbacks &&
  !api.runsCommands &&
  !callee.path.includes('(callback)') &&
  (!callee.known || api.vendor !== undefined || api.configures !== undefined);

const isListening = ({ callee }: LibraryCall): boolean => HOLDER_WORDS.listens.has(lastMemberOf(callee.path));

const givenTo = (origin: LibraryCall | undefined): Value =>
  merge(chainOf(origin).flatMap((call) => (mayKeep(call) && !isListening(call) ? call.args : [])));

/** The functions that are among these, or in what a library made of them, as an agent's tools are. */
function heldIn(value: Value, depth = 0): Value {
  if (depth >= MAX_DEPTH) return NOTHING;
  return unionOf(value, (atom) => {
    if (atom.kind === 'library')
      return atom.path.includes('(callback)') ? NOTHING : heldIn(givenTo(atom.origin), depth + 1);
    if (atom.kind !== 'object' || atom.inherits.length > 0) return functionsIn([atom]);
    const tools = atomsOf(atom.properties.get('tools')?.value ?? NOTHING, 'object').flatMap(({ items, properties }) => [
      ...items,
      ...Array.from(properties.values(), (cell) => cell.value),
    ]);
    return union(functionsIn([atom]), heldIn(merge(tools), depth + 1));
  });
}

/** What these members select from the records among `given`, as a router's caller selects a procedure. */
function selectedBy(names: readonly string[], given: Value): Value | undefined {
  let selected: Value | undefined;
  for (const name of names) {
    const records = atomsOf(
      selected ? unionOf(atomsOf(selected, 'library'), ({ origin }) => givenTo(origin)).concat(selected) : given,
      'object',
    );
    const found = unionOf(
      records,
      ({ properties }) => (properties.get(name) ?? properties.get(`${name}Method`))?.value ?? NOTHING,
    );
    if (found.some((atom) => isFunction(atom) || atom.kind === 'library' || atom.kind === 'object')) selected = found;
  }
  return selected;
}

/** With what the library values among them were given: `createCallerFactory(router)`. */
const withNested = (given: Value): Value =>
  union(
    given,
    unionOf(atomsOf(given, 'library'), ({ origin }) => givenTo(origin)),
  );

/** The calls by which start-up listens to what a call feeds, each with the data that its functions get. */
function listenersOf(
  { memory }: Machine,
  { api, callee, args }: LibraryCall,
): { listener: LibraryCall; data: readonly Value[] }[] {
  const { origin, path } = callee;
  if (api.feeds) {
    const queue = onlyString(origin?.args[0]);
    const consumes = (event: LibraryCall): boolean =>
      event.callee.path === api.feeds && onlyString(event.args[0]) === queue;
    return memory.events.flatMap((event) =>
      event.kind === 'library' && consumes(event) ? { listener: event, data: args.slice(1) } : [],
    );
  }
  if (!origin || !HOLDER_WORDS.feeds.has(lastMemberOf(path))) return [];
  const uses = new Set(origin.uses.filter(({ task }) => task));
  for (const use of uses) for (const later of use.uses) if (later.task) uses.add(later);
  return [...uses].filter(isListening).flatMap((listener) => {
    const topic = onlyString(listener.args[0]);
    if (topic === undefined) return { listener, data: args };
    return topic === onlyString(args[0]) ? { listener, data: args.slice(1) } : [];
  });
}

/** Whether a method that lists have too, such as `push`, feeds functions that this value holds. */
export const isFedBy = ({ origin }: LibraryValue, method: string): boolean =>
  HOLDER_WORDS.feeds.has(method) &&
  origin?.task !== undefined &&
  (givenTo(origin).some(isFunction) || origin.uses.some(isListening));

/** Runs the functions that a library holds for this call, and gives what those that stand for the call return. */
export function runHeld(machine: Machine, call: LibraryCall, site: CallSite): Value {
  const { api, callee, args } = call;
  const run = (functions: Value, given: readonly Value[]): Value => {
    if (functions.length === 0) return NOTHING;
    const delivered = api.delivers
      ? [newRecord(machine, call.node, { [api.delivers]: given[0] ?? UNKNOWN }, UNKNOWN)]
      : given;
    return machine.call(functions, UNKNOWN, [...delivered, UNKNOWN, UNKNOWN, UNKNOWN], site);
  };
  const { origin, path } = callee;
  const isWrapper = path === `${origin?.callee.path}()`;
  if (!machine.request) return isWrapper && !callee.known ? run(merge(origin!.args).filter(isFunction), args) : NOTHING;

  for (const { listener, data } of listenersOf(machine, call)) run(heldIn(merge(listener.args)), data);
  if (!mayKeep(call) || HOLDER_WORDS.idle.has(lastMemberOf(path)) || isListening(call)) return NOTHING;
  // Whatever a request gave to a library has run already.
  const isOld = (atom: Atom): boolean =>
    atom.kind === 'library' ? atom.origin?.task !== undefined : atom.kind === 'object' && atom.shared;
  const tools = unionOf(atomsOf(merge(args), 'object'), (options) =>
    options.properties.has('tools') ? [options] : NOTHING,
  );
  run(heldIn(union(atomsOf(merge(args), 'library').filter(isOld), tools)), []);
  if (!origin || !(isWrapper || chainOf(origin).some(({ task }) => task))) return NOTHING;

  const given = givenTo(origin);
  const selected = selectedBy(path.slice(origin.callee.path.length).match(/[\w$]+/g) ?? [], withNested(given));
  if (selected) return run(heldIn(selected), args);
  const options = given.filter((atom) => !isFunction(atom));
  const transports = runTransports(machine, options, site);
  run(
    heldIn(options).filter((fn) => !transports.includes(fn)),
    [],
  );
  const results = run(given.filter(isFunction), args);
  return isWrapper || HOLDER_WORDS.feeds.has(lastMemberOf(path)) ? results : NOTHING;
}
