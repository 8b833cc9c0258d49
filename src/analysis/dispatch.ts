// Which tools, prompts or resources a low-level handler serves.

import { itemsOf, peek } from './domain/objects.js';
import { atomsOf, definedPart, isUnknown, union } from './domain/values.js';
import type { Handler } from './model.js';
import { answersOf } from './reach.js';
import type { Request } from './state/memory.js';
import type { ObjectValue, Place, Value } from './types.js';

export const LISTS: Readonly<Record<string, { method: string; property: string; key: string }>> = {
  'tools/call': { method: 'tools/list', property: 'tools', key: 'name' },
  'prompts/get': { method: 'prompts/list', property: 'prompts', key: 'name' },
  'resources/read': { method: 'resources/list', property: 'resources', key: 'uri' },
};

/** What a server says that it offers. `complete`: every entry's name is known. */
export interface Listing {
  readonly entries: Map<string, { name: string; node: Place; entry: ObjectValue }>;
  readonly complete: boolean;
}

export function listingOf(listers: readonly Handler[], property: string, key: string): Listing {
  const entries: Listing['entries'] = new Map();
  const answers = atomsOf(listers.flatMap(answersOf), 'object');
  const lists = definedPart(
    peek(
      atomsOf(union(answers, peek(answers, 'result')), 'object').filter((answer) => answer.properties.has(property)),
      property,
    ),
  );
  let complete = lists.length > 0 && lists.every((atom) => atom.kind === 'object' || atom.kind === 'typed');
  for (const list of atomsOf(lists, 'object')) {
    for (const item of [...list.items, itemsOf({ ...list, items: [] })].flat()) {
      if (isUnknown(item, 'later') || item.kind === 'constant') continue;
      const stringsAt = (name: string): Value => definedPart(peek([item], name));
      for (const atom of stringsAt(key)) {
        if (atom.kind !== 'constant') complete = false;
        else if (item.kind === 'object' && !entries.has(String(atom.value))) {
          const name = atomsOf(stringsAt('name'), 'constant').find(() => key !== 'name')?.value ?? atom.value;
          entries.set(String(atom.value), { name: String(name), node: atom.node ?? item.node, entry: item });
        }
      }
    }
  }
  return { entries, complete: complete && entries.size > 0 };
}

/** One name with which a dispatcher is analysed. `entry` is what the server's list says of it. */
export interface Selection {
  readonly name: string;
  readonly node: Place;
  readonly selector: string;
  readonly listed: boolean;
  readonly entry?: ObjectValue;
}

/** What a server lists, and the further names that its dispatcher was seen to know. */
export function selectionsOf(listing: Listing, known: Request['names'] = new Map()): Selection[] {
  const selections = new Map<string, Selection>();
  for (const [selector, entry] of listing.entries) selections.set(selector, { ...entry, selector, listed: true });
  for (const [name, { node, decisive }] of known) {
    if (selections.has(name) || (listing.complete && !decisive)) continue;
    selections.set(name, { name, node, selector: name, listed: decisive && !listing.complete });
  }
  return [...selections.values()];
}
