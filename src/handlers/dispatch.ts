import { listingOf, LISTS, selectionsOf, type Listing } from '../analysis/dispatch.js';
import type { Project } from '../project/types.js';
import type { Registered } from './registrations.js';
import type { Run, Variant } from './run.js';

export interface Runner {
  readonly project: Project;
  /** The analysis of one way of calling a registered function. */
  readonly runOf: (registered: Registered, variant: Variant) => Run;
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
  const offered = listing.entries.size > 1 ? [...listing.entries.keys()] : undefined;
  const general = withModules(runner, registered, { name: undefined, node, listed: !auxiliary, rivals: offered });
  const known = general[0]!.request?.names;
  const rivals = known?.size === 0 ? offered : undefined;
  const named = selectionsOf(listing, known).flatMap((variant) =>
    withModules(runner, registered, { ...variant, rivals }),
  );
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
