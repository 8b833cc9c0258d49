// The schemas that a server declares for its tools: in a registration, or in its own answer to `tools/list`.

import { peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, NOTHING, union } from '../analysis/domain/values.js';
import type { Declaration, Handler, Model } from '../analysis/model.js';
import { answersOf } from '../analysis/reach.js';
import type { ObjectValue, Place, Value } from '../analysis/types.js';
import type { ArgumentPath } from '../catalog/registration.js';
import { append, perObject } from '../util/memo.js';

export const declaredAt = ({ args }: Declaration, [index, ...names]: ArgumentPath): Value =>
  names.reduce((value, name) => peek(value, name), args.at(index) ?? NOTHING);

/** A tool as a low-level server lists it. */
export interface Entry {
  readonly record: ObjectValue;
  readonly lister: Handler;
  /** Where it is named, which is also the place of its handler. */
  readonly names: readonly Place[];
}

export const entriesOf: (model: Model) => readonly Entry[] = perObject((model) =>
  model.handlers
    .filter(({ method }) => method === 'tools/list')
    .flatMap((lister) => {
      const answers = atomsOf(answersOf(lister), 'object');
      const lists = atomsOf(peek(union(answers, atomsOf(peek(answers, 'result'), 'object')), 'tools'), 'object');
      return atomsOf(
        lists.flatMap(({ items }) => items.flat()),
        'object',
      ).map((record) => ({
        record,
        lister,
        names: atomsOf(definedPart(peek([record], 'name')), 'constant').map(({ node }) => node ?? record.node),
      }));
    }),
);

const entriesByName = perObject((model: Model) => {
  const entries = new Map<Place, Entry[]>();
  for (const entry of entriesOf(model)) for (const name of entry.names) append(entries, name, entry);
  return entries;
});

/** The handlers that serve an entry or, where none is known, the one that lists it. */
export function handlersOf(model: Model, { names, lister }: Entry): Handler[] {
  const own = model.handlers.filter(({ node, kind }) => kind === 'tool' && names.includes(node));
  return own.length > 0 ? own : [lister];
}

/** The output schema that a tool surely has. */
export function outputSchemaOf(model: Model, { declaration, node, method }: Handler): Value | undefined {
  const place = declaration?.call.api.declares?.output;
  const entries = method === 'tools/call' ? (entriesByName(model).get(node) ?? []) : [];
  if (declaration?.isAmbiguous || entries.some(({ names }) => names.length > 1)) return undefined;
  const schema = place
    ? declaredAt(declaration, place)
    : peek(
        entries.map(({ record }) => record),
        'outputSchema',
      );
  if (schema.length === 0 || !schema.every(({ kind }) => kind === 'object' || kind === 'library')) return undefined;
  // The engine does not follow `delete`.
  const owners = declaration ? [declaration.call.summary] : entries.flatMap(({ lister }) => lister.roots);
  return owners.some((it) => it.language.contracts.usesMember(it.node, 'outputSchema', 'deletes')) ? undefined : schema;
}
