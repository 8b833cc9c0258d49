import { itemsOf, originsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, union, unionOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { isModule } from '../analysis/places.js';
import { answersOf } from '../analysis/reach.js';
import type { Atom, LibraryCall, Loop, ObjectValue, Place, Value } from '../analysis/types.js';
import { PAGING } from '../catalog/heuristics.js';
import { startupSummariesOf } from './dispatchers.js';
import { oversizedIn } from './sizes.js';

const LISTS: Readonly<Record<string, string>> = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
};

/** Why a list has no end. `node` is where it comes from. */
export interface Source {
  kind: 'database' | 'servers' | 'description' | 'folder';
  node: Place;
}

const walksFolder = ({ api: { walks }, args }: LibraryCall): boolean =>
  typeof walks === 'object' ? definedPart(peek(args[1] ?? [], walks.option)).length > 0 : walks === true;

function sourceOfAtom(model: Model, atom: Atom): Source | undefined {
  if (atom.kind === 'size')
    return atom.what === 'rows' && oversizedIn(model, [atom], 0).length > 0
      ? { kind: 'database', node: atom.source.node }
      : undefined;
  const calls = atom.kind === 'library' ? originsOf(atom) : [];
  const listing = calls.find(({ api }) => api.listsCatalogue);
  if (listing) return { kind: 'servers', node: listing.node };
  const walk = calls.find(walksFolder);
  return walk && { kind: 'folder', node: walk.node };
}

const sourceIn = (model: Model, value: Value): Source | undefined =>
  value.map((atom) => sourceOfAtom(model, atom)).find(Boolean);

function sourceOfLoop(model: Model, { node, over, summary }: Loop): Source | undefined {
  const { subject } = summary.language.shapeOf(node);
  const lists = atomsOf(over, 'object');
  if (lists.some(({ capped }) => capped)) return undefined;
  if (subject && PAGING.operations.test(subject.getText())) return { kind: 'description', node };
  return sourceIn(model, union(over, unionOf(lists, itemsOf)));
}

const MAX_STEPS = 12;

/** The source of the loop that makes an entry: around it, around a call of its function, or behind the list looped over. */
function sourceOfEntry(model: Model, entry: ObjectValue): Source | undefined {
  const places = new Set<Place>([entry.node]);
  for (const place of places) {
    if (places.size > MAX_STEPS) break;
    for (let node: Place | undefined = place; node; node = node.parent) {
      const calls = model.callsTo(node).filter(({ via }) => via === 'direct' || via === 'handler');
      for (const call of calls) if (call.via === 'direct') places.add(call.node);
      if (calls.length > 0) break;
      for (const loop of model.eventsAt(node)) {
        if (loop.kind !== 'loop') continue;
        const source = sourceOfLoop(model, loop);
        if (source) return source;
        const lists = atomsOf(loop.over, 'object').filter(({ capped }) => !capped);
        const items = atomsOf(unionOf(lists, itemsOf), 'object');
        for (const item of [...items, ...atomsOf(unionOf(items, itemsOf), 'object')].slice(0, 2)) places.add(item.node);
      }
    }
  }
  return undefined;
}

/** The bytes that a value surely takes as JSON: its names and its constants. */
function leastBytes(value: Value, sizes: Map<Atom, number>): number {
  const of = (atom: Atom): number => {
    if (atom.kind === 'constant') return atom.value === undefined ? 0 : Buffer.byteLength(String(atom.value)) + 1;
    if (atom.kind !== 'object' || atom.shape === 'class' || atom.shape === 'module') return 0;
    let size = sizes.get(atom);
    if (size !== undefined) return size;
    sizes.set(atom, (size = 2));
    for (const item of atom.items) size += leastBytes(item, sizes);
    for (const [name, cell] of atom.properties) size += name.length + 3 + leastBytes(cell.value, sizes);
    sizes.set(atom, size);
    return size;
  };
  return value.length === 0 ? 0 : Math.min(...value.map(of));
}

/** A list handler's answer that has no cursor. */
export type Catalogue = { node: Place } & ({ source: Source } | { bytes: number });

export function unpagedCatalogueOf(model: Model, handler: Handler): Catalogue | undefined {
  const property = LISTS[handler.method ?? ''];
  if (property === undefined) return undefined;
  const sent = atomsOf(answersOf(handler), 'object');
  const answers = atomsOf(union(sent, peek(sent, 'result')), 'object').filter(({ properties }) =>
    properties.has(property),
  );
  const isPaged = [...model.summariesOf(handler)].some(
    ({ node, language }) => language.mentions(node, PAGING.nextCursor) && language.mentions(node, PAGING.cursor),
  );
  if (isPaged || answers.some(({ properties }) => properties.has('nextCursor'))) return undefined;
  for (const answer of answers) {
    const value = peek([answer], property);
    const lists = atomsOf(value, 'object').filter(({ capped }) => !capped);
    const bytes = leastBytes(lists, new Map());
    if (bytes > model.project.settings.limits.resultBytes) return { node: answer.node, bytes };
    const entries = merge(lists.filter(({ exact }) => !exact).map(itemsOf));
    const objects = new Map(atomsOf(entries, 'object').map((entry) => [entry.node, entry]));
    const source = [...objects.values()].reduce(
      (found, entry) => found ?? sourceOfEntry(model, entry),
      sourceIn(model, union(value, entries)),
    );
    if (source) return { node: answer.node, source };
  }
  return undefined;
}

/** The calls that take the first page of another server's list for all of it. */
export function firstPagesOf(model: Model): LibraryCall[] {
  const atStartup = [...startupSummariesOf(model)].flatMap(({ events }) =>
    events.filter((event) => event.kind === 'library'),
  );
  return [...model.libraryCalls, ...atStartup].filter(({ api, node, summary }) => {
    const { language, callers } = summary;
    if (api.listsCatalogue !== 'page') return false;
    // A call whose answer is thrown away only guards the connection.
    const answer = language.useOf(node).kind === 'awaited' ? language.waitFor(node)! : node;
    if (language.useOf(answer).kind === 'discarded') return false;
    const around = [summary.node, ...callers.map((call) => call.summary.node)];
    return (
      !PAGING.passesCursor.test(language.argumentsOf(node)[0]?.getText() ?? '') &&
      !around.some((fn) => !isModule(fn) && language.mentions(fn, PAGING.nextCursor))
    );
  });
}
