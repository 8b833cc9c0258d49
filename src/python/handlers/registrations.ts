// The calls that give a framework its handlers.

import { idOf } from '../../analysis/domain/code.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  atomsOf,
  definedPart,
  isFunction,
  merge,
  NOTHING,
  stringsOf,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { RecordedLibraryCall } from '../../analysis/events.js';
import type { LibraryCall, ObjectValue, Value } from '../../analysis/types.js';
import { KINDS } from '../../catalog/python/frameworks.js';
import type { Handles } from '../../catalog/python/types.js';
import { entered } from '../interpreter/contexts.js';
import { elementsOf } from '../interpreter/items.js';
import { classesIn, libraryBasesOf } from '../interpreter/lineage.js';
import { apiOf, given, made, type Arguments, type Machine, type Registered, type Site } from '../machine.js';

function add({ memory, request }: Machine, registered: Registered): void {
  if (request) return;
  memory.registered.push(registered);
  memory.registrations++;
  memory.distinctRegistrations.add(
    `${idOf(registered.event.node)} ${atomsOf(registered.callee, 'function')
      .map(({ node }) => idOf(node))
      .join()}`,
  );
}

/** A definition such as `Tool.from_function(fn, name=…)` has the function and its options. */
function addDefinitions(
  machine: Machine,
  event: LibraryCall,
  handles: Handles,
  subject: Value,
  options: Arguments,
): void {
  const records = atomsOf(subject, 'object').filter(({ properties }) => properties.has('fn'));
  for (const { properties } of records) {
    const keywords = new Map(Array.from(properties, ([name, { value }]) => [name, value]));
    add(machine, { handles, event, callee: keywords.get('fn')!, options: { ...given(), keywords } });
  }
  const rest = subject.filter((atom) => !records.some((it) => it === atom));
  // A loop over a list of functions may give them all at once.
  for (const callee of rest.some(isFunction)
    ? rest.filter(isFunction).map((fn) => [fn])
    : records.length > 0
      ? []
      : [rest])
    add(machine, { handles, event, callee, options });
}

/** `server.tool(fn)` registers at once, and `server.tool(name=…)` gives a decorator that does. */
export function register(machine: Machine, event: LibraryCall, handles: Handles, args: Arguments): Value {
  const { at = 0 } = handles;
  const subject =
    args.positional[at] ??
    ['fn', 'name_or_fn', 'handler', handles.kind].map((name) => args.keywords.get(name)).find(Boolean);
  if (subject && (handles.isDirect ?? subject.some(isFunction))) {
    const method = handles.at ? onlyString(args.positional[0]) : undefined;
    addDefinitions(
      machine,
      event,
      method ? { ...handles, kind: KINDS[method] ?? 'request', method } : handles,
      subject,
      { ...args, positional: args.positional.slice(at + 1) },
    );
    return subject;
  }
  return [made(NOTHING, ({ positional: [fn = UNKNOWN] }) => (addDefinitions(machine, event, handles, fn, args), fn))];
}

/** What a server's constructor is given: a lifespan, tools, or low-level handlers. */
export function noteServer(machine: Machine, event: LibraryCall, { keywords }: Arguments): void {
  const { node } = event;
  const lifespan = keywords.get('lifespan')?.filter(isFunction) ?? NOTHING;
  const state =
    lifespan.length > 0 ? machine.call(lifespan, given(UNKNOWN), { node, via: 'callback', library: event }) : NOTHING;
  machine.memory.lifespan = union(machine.memory.lifespan, definedPart(entered(machine, state, node)));
  for (const [name, value] of keywords) {
    const { handles } = apiOf(machine.library(`${event.api.returns ?? ''}.${name}=`)[0]);
    const subjects = handles && (handles.method ? [value] : elementsOf(machine, value, node));
    for (const subject of subjects ?? []) addDefinitions(machine, event, handles!, subject, given());
  }
}

/** A mounted server's tools are known by its prefix. The oldest form takes that first. */
export function noteMount({ memory }: Machine, { positional, keywords }: Arguments): void {
  const all = merge([...positional, ...keywords.values()]);
  const prefix = stringsOf(
    merge([...positional, ...['prefix', 'namespace'].map((name) => keywords.get(name) ?? NOTHING)]),
  )[0];
  const servers = all.flatMap((atom) => (atom.kind === 'object' ? atom.fallback : [atom]));
  if (prefix) for (const { origin } of atomsOf(servers, 'library')) memory.prefixes.set(origin, `${prefix}_`);
}

/** A middleware's hooks run for every request. */
export function registerHooks(machine: Machine, instance: ObjectValue, { node }: Site): void {
  const [cls] = classesIn(instance.inherits);
  const base = libraryBasesOf(cls!).find((it) => apiOf(it).hasHooks);
  if (!base) return;
  const event = new RecordedLibraryCall(machine, base, [], node);
  for (const name of [...cls!.properties.keys()].filter((it) => it.startsWith('on_')))
    add(machine, {
      handles: { kind: 'request', parameters: [] },
      event,
      callee: machine.attribute([instance], name, node),
      options: given(),
    });
}
