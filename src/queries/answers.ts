// The ways by which a tool's results get from where they are written to the framework.

import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, isString, isTaint, isUnknown, NOTHING } from '../analysis/domain/values.js';
import type { Handler } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { isClosedRecord } from '../analysis/schemas/fields.js';
import { hasTag } from '../analysis/taint/taints.js';
import type { Atom, Call, ObjectValue, Place, Summary, Value } from '../analysis/types.js';

/** A call that gives the result or, last on its way, the expression that makes it. */
export interface Hop {
  readonly node: Place;
  readonly summary: Summary;
  readonly call?: Call;
}

/** One way to one result, from the handler inwards. */
export type Trail = readonly [Hop, ...Hop[]];

const MAX_TRAILS = 200;

const contentOf = (atom: Atom): ObjectValue[] =>
  atom.kind === 'object'
    ? atomsOf(atom.properties.get('content')?.value ?? NOTHING, 'object').filter(({ shape }) => shape === 'array')
    : [];

/** Whether a result surely has a property unset or false. */
const lacks = (result: ObjectValue, name: string): boolean =>
  isClosedRecord(result) && peek([result], name).every((it) => it.kind === 'constant' && !it.value);

const isSuccess = (atom: Atom): atom is ObjectValue =>
  atom.kind === 'object' && contentOf(atom).length > 0 && lacks(atom, 'isError');

/** The results that a tool answers with, that are surely no errors, and that lack a property. */
export const successesOf = ({ kind, result = NOTHING }: Handler, missing: string): ObjectValue[] =>
  kind === 'tool' ? result.filter(isSuccess).filter((it) => lacks(it, missing)) : [];

export const textsOf = (result: ObjectValue): Value =>
  peek(atomsOf(contentOf(result).flatMap(itemsOf), 'object'), 'text');

/** What is followed from caller to callee. */
interface Quarry {
  readonly matches: (atom: Atom) => boolean;
  /** The calls that may give it, where its look does not tell. */
  readonly follows?: (call: Call) => boolean;
  /** Where an exit's value is written, if it is not a copy. `isGiven`: a call in the function gives the like. */
  readonly madeAt: (atom: Atom, exit: Place, isGiven: boolean) => Place | undefined;
  /** A function that reads this member of what it gets may treat each case rightly. */
  readonly sortedBy: string;
}

function trailsIn(summary: Summary, quarry: Quarry, known = new Map<Summary, Trail[]>()): Trail[] {
  const { language, exits, events } = summary;
  if (known.has(summary)) return known.get(summary)!;
  // A recursive call adds no way of its own.
  known.set(summary, []);
  const calls = events.filter(
    (it): it is Call => it.kind === 'call' && it.callee.result.some(quarry.matches) && quarry.follows?.(it) !== false,
  );
  const isReturned = (call: Call): boolean => exits.some(({ node }) => node && contains(node, call.node));
  const sorts = (): boolean => language.contracts.usesMember(summary.node, quarry.sortedBy, 'reads');
  const sources = new Set<Call>();
  const own = new Set<Place>();
  for (const { node, value } of exits) {
    const atoms = value.filter(quarry.matches);
    if (!node || atoms.length === 0) continue;
    const direct = calls.filter((call) => contains(node, call.node));
    const given =
      direct.length > 0
        ? direct
        : calls.filter((call) => !isReturned(call) && language.useOf(call.node).kind !== 'discarded');
    if (direct.length > 0 || (given.length > 0 && !sorts())) for (const call of given) sources.add(call);
    for (const atom of atoms) {
      const made = quarry.madeAt(atom, node, given.length > 0);
      const isInCallee = (call: Call): boolean => made !== undefined && contains(call.callee.node, made);
      if (made && contains(summary.node, made) && !calls.some(isInCallee)) own.add(made);
    }
  }
  const inner = [...sources].flatMap((call) =>
    trailsIn(call.callee, quarry, known).map((trail): Trail => [{ node: call.node, summary, call }, ...trail]),
  );
  const trails = [...Array.from(own, (node): Trail => [{ node, summary }]), ...inner].slice(0, MAX_TRAILS);
  known.set(summary, trails);
  return trails;
}

/** The ways to the successes that lack a property. A wrapper's copy has the same content, and so counts as the same. */
export function trailsToSuccesses(handler: Handler, missing: string): Trail[] {
  const { roots } = handler;
  const lists = new Set(
    successesOf(handler, missing)
      .flatMap(contentOf)
      .map(({ node }) => node),
  );
  if (lists.size === 0) return [];
  const isOriginal = (object: ObjectValue): boolean =>
    roots[0]?.language.formOf(object) !== 'copy' || roots[0].language.propertyOf(object, 'content') !== undefined;
  const quarry: Quarry = {
    matches: (atom) => isSuccess(atom) && lacks(atom, missing) && contentOf(atom).some(({ node }) => lists.has(node)),
    madeAt: (atom) => (atom.kind === 'object' && isOriginal(atom) ? atom.node : undefined),
    sortedBy: missing,
  };
  return roots.flatMap((root) => trailsIn(root, quarry));
}

/** A string of which nothing tells where it comes from. */
const isNondescript = (atom: Atom): boolean => isUnknown(atom, 'primitive') || (isTaint(atom) && hasTag(atom, 'json'));

/** The ways to the strings that a handler returns bare. */
export function trailsToStrings({ roots, bare, kind, result = NOTHING }: Handler): Trail[] {
  if (!bare || kind !== 'tool') return [];
  const common: Omit<Quarry, 'matches'> = {
    madeAt: (_atom, exit, isGiven) => (isGiven ? undefined : exit),
    sortedBy: 'startsWith',
  };
  const quarries: Quarry[] = [
    { ...common, matches: (atom) => isString(atom) && result.includes(atom) },
    {
      ...common,
      matches: isNondescript,
      follows: (call) => call.via === 'direct' && call.summary.language.callsWrapped(call),
    },
  ];
  return quarries
    .filter(({ matches }) => result.some(matches))
    .flatMap((it) => roots.flatMap((root) => trailsIn(root, it)));
}
