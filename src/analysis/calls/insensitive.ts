import { CREDENTIALS } from '../../catalog/heuristics.js';
import { perObject } from '../../util/memo.js';
import { causedBy } from '../call-graph.js';
import { holdsCode } from '../domain/code.js';
import { atomsOf, isReference, merge } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { EXACT, type Guards } from '../taint/sanitizers.js';
import { hasTag, newInput, taintsIn } from '../taint/taints.js';
import type { Atom, Event, InputTaint, LibraryCall, Summary, Taint, Value } from '../types.js';

/*
 * Loggers and telemetry are called from everywhere with ever different arguments, none of which matters. A costly
 * function is therefore tried once on a probe in place of its plain arguments. If the probe decides nothing that a rule
 * asks about, that one analysis serves every later call.
 */

const PROBE = 'probe';

export const newProbe = (): Value => [newInput(PROBE, [], [])];

export const isProbe = (atom: Atom): boolean => atom.kind === 'input' && atom.subject.startsWith(PROBE);

/** Notes that the running function changes a value, which the probe cannot stand in for. */
export function noteUse(engine: Engine, value: Value): void {
  if (
    value.some((atom) => isProbe(atom) && !hasTag(atom as InputTaint, 'parsed') && !hasTag(atom as InputTaint, 'json'))
  )
    engine.memory.usesArguments.add(engine.frame.summary);
}

/** Whether it is only strings, numbers, data and new records of them. */
export function isPlain(value: Value, depth = 0): boolean {
  return value.every((atom) => {
    if (atom.kind === 'library') return !atom.known;
    if (atom.kind !== 'object')
      return !isReference(atom) && atom.kind !== 'guess' && (depth > 0 || atom.kind !== 'typed');
    if (atom.inherits.length > 0 || atom.shape === 'class' || atom.shape === 'module') return false;
    if (depth >= 2) return true;
    for (const cell of atom.properties.values()) if (!isPlain(cell.value, depth + 1)) return false;
    return atom.items.every((item) => isPlain(item, depth + 1));
  });
}

const namesHostAndSecret = (atom: Atom): boolean =>
  atom.kind === 'object' &&
  CREDENTIALS.hosts.some((name) => atom.properties.has(name)) &&
  [...atom.properties.keys()].some((name) => CREDENTIALS.secret.test(name));

function isHazard(event: Event): event is LibraryCall {
  if (event.kind !== 'library') return false;
  const { blocks, file, request, connects, process, query, vendor, exits, prepares, sql, evaluates } = event.api;
  return (
    Boolean(blocks ?? file ?? request ?? connects ?? process ?? query ?? vendor ?? exits) ||
    Boolean(prepares ?? sql ?? evaluates) ||
    event.callee.path.startsWith('Promise.all') ||
    event.args.some((value) => value.some(namesHostAndSecret))
  );
}

/** Whether the probe reaches this event in a way that a rule could ask about. What is only written out does not. */
function isReachedByTaint(event: Event, isMarked: (data: Taint) => boolean = isProbe): boolean {
  const holdsProbe = (value: Value): boolean => taintsIn(value).some((data) => isMarked(data) && !hasTag(data, 'json'));
  if (event.kind === 'loop')
    return taintsIn(merge(event.operands)).some((data) => isProbe(data) && !hasTag(data, 'length'));
  if (event.kind === 'write') return event.target.origin === undefined && holdsProbe(event.value);
  if (!isHazard(event)) return false;
  const args = event.api.file ? event.api.file.paths.map((position) => event.args[position] ?? []) : event.args;
  return args.some((value) => holdsProbe(value) || atomsOf(value, 'object').some((list) => holdsProbe(list.sizedBy)));
}

const eventsUnder = (summary: Summary): Event[] => [...causedBy([summary])].flatMap(({ events }) => events);

/** Asks whether anything that a summary causes passes a test, and looks at each summary once. */
function anywhereUnder(test: (event: Event) => boolean): (summary: Summary) => boolean {
  const answers = new WeakMap<Summary, boolean>();
  const ask = (summary: Summary): boolean => {
    if (!answers.has(summary)) {
      answers.set(summary, false);
      answers.set(
        summary,
        summary.events.some((event) =>
          event.kind === 'call' ? event.via !== 'import' && ask(event.callee) : test(event),
        ),
      );
    }
    return answers.get(summary)!;
  };
  return ask;
}

export const isHazardous = anywhereUnder(isHazard);

export const isReachedByInput = anywhereUnder(
  (event) => isHazard(event) && isReachedByTaint(event, (data) => data.kind === 'input'),
);

/** Whether this analysis leaves any hope that the function's arguments do not matter. */
export const mayBeInsensitive: (sample: Summary) => boolean = perObject(
  (sample) => !isReachedByInput(sample) && taintsIn(sample.result).every((data) => data.kind === 'size'),
);

/** Whether an analysis on the probe shows all that one on real arguments, such as `sample`, would. */
export function isInsensitive(engine: Engine, probed: Summary, sample: Summary): boolean {
  const tellsSomething = (atom: Atom): boolean =>
    atom.kind === 'guard' || (atom.kind === 'constant' && (typeof atom.value === 'string' || atom.under !== undefined));
  if (probed.result.some(tellsSomething) || holdsCode(probed.result) || taintsIn(probed.result).some(isProbe))
    return false;
  if ([...causedBy([probed])].some((summary) => engine.memory.usesArguments.has(summary))) return false;
  // The probe takes every branch, so it must find no hazard that real arguments avoid.
  const usual = new Set(eventsUnder(sample).map(({ node }) => node));
  return eventsUnder(probed).every((event) => !isReachedByTaint(event) && (!isHazard(event) || usual.has(event.node)));
}

export const guardsAnything = (guards: Guards | undefined): boolean =>
  [...(guards?.subjects.values() ?? [])].some(({ sanitizers }) => sanitizers & EXACT);
