import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, isUnknown, union } from '../analysis/domain/values.js';
import { answersOf } from '../analysis/reach.js';
import type { Place, Value } from '../analysis/types.js';
import type { Project } from '../project/types.js';
import type { Registered } from './registrations.js';
import type { Run, Variant } from './run.js';

const LISTS: Readonly<Record<string, { method: string; property: string; key: string }>> = {
  'tools/call': { method: 'tools/list', property: 'tools', key: 'name' },
  'prompts/get': { method: 'prompts/list', property: 'prompts', key: 'name' },
  'resources/read': { method: 'resources/list', property: 'resources', key: 'uri' },
};

export interface Runner {
  readonly project: Project;
  /** The analysis of one way of calling a registered function. */
  readonly runOf: (registered: Registered, variant: Variant) => Run;
}

/** What a server says that it offers. `complete`: every entry's name is known. */
interface Listing {
  readonly entries: Map<string, { name: string; node: Place }>;
  readonly complete: boolean;
}

function listingOf(listers: readonly Run[], property: string, key: string): Listing {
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
          entries.set(String(atom.value), { name: String(name), node: atom.node ?? item.node });
        }
      }
    }
  }
  return { entries, complete: complete && entries.size > 0 };
}

/** A run, and one more for each module that a computed import in it may load. */
function withModules({ project, runOf }: Runner, registered: Registered, variant: Variant): Run[] {
  const run = runOf(registered, variant);
  const found = [...(run.request?.modules ?? [])];
  // Where a manifest lists the modules, one that it leaves out is no tool, whatever it calls itself.
  const listed = found
    .map(([module]) => [module, project.manifestNameOf(module)] as const)
    .filter(([, name]) => name !== undefined);
  const named = listed.length > 0 ? listed : found.filter(([, name]) => name !== undefined);
  const modules = (named.length > 0 ? named : found).map(([module, name]) => {
    const source = project.source(module) ?? variant.node;
    const isTool = variant.name === undefined && registered.kind !== 'request';
    return runOf(
      registered,
      isTool ? { name, node: source, listed: !registered.auxiliary, module } : { ...variant, listed: false, module },
    );
  });
  run.listed &&= !modules.some(({ listed }) => listed);
  return [run, ...modules];
}

/** A low-level handler is analysed once to learn the names that it knows, and then once for each. */
function dispatch(runner: Runner, registered: Registered, listing: Listing): Run[] {
  const { node, kind, auxiliary } = registered;
  const general = withModules(runner, registered, { name: undefined, node, listed: !auxiliary });
  const variants = new Map<string, Variant>();
  for (const [selector, entry] of listing.entries) variants.set(selector, { ...entry, selector, listed: true });
  for (const [name, candidate] of general[0]!.request?.names ?? []) {
    if (variants.has(name) || (listing.complete && !candidate.decisive)) continue;
    variants.set(name, { name, node: candidate.node, selector: name, listed: candidate.decisive && !listing.complete });
  }
  const named = [...variants.values()].flatMap((variant) => withModules(runner, registered, variant));
  general[0]!.listed &&= !named.some(({ listed }) => listed) && (kind === 'tool' || listing.entries.size === 0);
  return [...named, ...general];
}

/** Analyses every registered function, as each tool, resource or prompt that it serves. */
export function runAll(runner: Runner, registrations: readonly Registered[]): Run[] {
  const isDispatcher = ({ method, parameters, written }: Registered): boolean =>
    Object.hasOwn(LISTS, method ?? '') && (written !== undefined || parameters.includes('request'));
  const direct = registrations
    .filter((registered) => !isDispatcher(registered))
    .flatMap((registered) =>
      withModules(runner, registered, {
        ...registered,
        listed: !registered.auxiliary && registered.kind !== 'request',
      }),
    );
  const dispatched = registrations.filter(isDispatcher).flatMap((registered) => {
    const { method, property, key } = LISTS[registered.method!]!;
    const listers = direct.filter((run) => run.method === method);
    const sameServer = listers.filter((run) => run.registered.server === registered.server);
    const sameFile = listers.filter((run) => run.node.getSourceFile() === registered.node.getSourceFile());
    // Middleware sees every tool go by, and serves none.
    const own = registered.auxiliary && !registered.written ? [] : sameServer.length > 0 ? sameServer : sameFile;
    return dispatch(runner, registered, listingOf(own, property, key));
  });
  return [...direct, ...dispatched];
}
