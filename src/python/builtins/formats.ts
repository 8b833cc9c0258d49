// The ways of putting a string together.

import { exactList, sizeOf } from '../../analysis/domain/objects.js';
import { concat, onlyString } from '../../analysis/domain/text.js';
import { constant, merge, PRIMITIVE, union, unionOf } from '../../analysis/domain/values.js';
import { concatAt } from '../../analysis/events.js';
import { isGrown, mapTaints, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { elementsOf, itemAt } from '../interpreter/items.js';
import type { BuiltinCall, Machine } from '../machine.js';

/** A value as a part of a string. A collection shows all that it holds. */
export function asText(value: Value): Value {
  if (value.every((atom) => atom.kind !== 'object' && atom.kind !== 'library')) return value;
  return unionOf(value, (atom) => {
    if (atom.kind === 'library') return atom.api.isUserFolder ? [atom] : PRIMITIVE;
    return atom.kind === 'object' ? concat([constant('['), union(PRIMITIVE, taintsIn([atom]))]) : [atom];
  });
}

export const textOf = (machine: Machine, node: Place, parts: readonly Value[]): Value =>
  concatAt(machine, node, parts.map(asText));

/** `repr` puts a string in quotes, and escapes those within. */
export const represented = (value: Value): Value =>
  mapTaints(asText(value), (data) => tagged(data, data.kind === 'input' ? 'json' : 'converted'));

/** As for `JSON.stringify`, only the opening quote is kept. */
export function serialised(value: Value): Value {
  const data = taintsIn(value).map((it) => tagged(it, 'json'));
  return data.length > 0 ? concat([constant('"'), data]) : PRIMITIVE;
}

/** Fills each constant template. `holes` has one group, which `valueOf` is given with the hole's number. */
function filled(
  machine: Machine,
  node: Place,
  templates: Value,
  holes: RegExp,
  all: Value,
  valueOf: (name: string, index: number) => Value | undefined,
): Value {
  return unionOf(templates, (template) => {
    const pieces = onlyString([template])?.split(holes);
    // Where the holes are is not known, so they are taken to lie past any host.
    if (!pieces) return textOf(machine, node, [[template], constant('/'), union(PRIMITIVE, all)]);
    const parts = pieces.map((piece, index) =>
      index % 2 === 0 ? constant(piece) : (valueOf(piece ?? '', index >> 1) ?? union(PRIMITIVE, all)),
    );
    return textOf(machine, node, parts);
  });
}

export function percentFormat(machine: Machine, templates: Value, values: Value, node: Place): Value {
  const items = exactList(values)?.items;
  const valueOf = (hole: string, index: number): Value | undefined => {
    const name = /^\((\w+)/.exec(hole)?.[1];
    const value = name ? itemAt(machine, values, constant(name), node) : items ? items[index] : values;
    return /[dif]$/.test(hole) ? PRIMITIVE : hole.endsWith('r') && value ? represented(value) : value;
  };
  return filled(machine, node, templates, /(?<!%)%((?:\(\w+\))?[-#+\d.]*[a-z])/, taintsIn(values), valueOf);
}

/** The holes of `str.format`, and of a `string.Template`. */
export const HOLES = { brace: /(?<!\{)\{(\w*)[^{}]*\}/, dollar: /(?<!\$)\$\{?(\w+)\}?/ } as const;

export function namedFormat({ machine, args, node }: BuiltinCall, templates: Value, holes: RegExp): Value {
  const { positional, keywords, rest, open } = args;
  const valueOf = (name: string, index: number): Value | undefined =>
    /^\d*$/.test(name) ? positional[name === '' ? index : Number(name)] : keywords.get(name);
  const all = taintsIn(merge([...positional, ...keywords.values(), rest, open]));
  return filled(machine, node, templates, holes, all, valueOf);
}

/** `separator.join(items)`. A list that is built step by step keeps the order of its steps. */
export function joined({ machine, first, node }: BuiltinCall, separator: Value): Value {
  return unionOf(first, (list) => {
    const items = elementsOf(machine, [list], node);
    const growth = sizeOf([list]).filter(isGrown);
    const parts = [...items, ...(exactList([list]) ? [] : [union(PRIMITIVE, growth)])];
    return textOf(
      machine,
      node,
      parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part])),
    );
  });
}
