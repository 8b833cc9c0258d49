import { originsOf, peek } from '../analysis/domain/objects.js';
import { concat, HOLE } from '../analysis/domain/text.js';
import { hostChoosers } from '../analysis/domain/url.js';
import {
  atomsOf,
  constant,
  isFunction,
  isStringOrUrl,
  merge,
  NOTHING,
  onlyConstant,
  unionOf,
} from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { sanitizationOf } from '../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, LibraryValue, Value } from '../analysis/types.js';
import { AGENTS } from '../catalog/agents.js';
import { REQUEST } from '../catalog/libraries/fetch.js';
import { perObject } from '../util/memo.js';
import { agentOptions, agentsOf, usesDispatcher } from './agents.js';
import { hrefsOf, packageAt, requestsIn } from './calls.js';
import { configurationsOf, optionOf } from './options.js';

const asAddress = (name: string, value: Value): Value =>
  name.startsWith('host') ? concat([constant('//'), value]) : value;

/** What was copied from the input key by key counts only under its own name. */
const withoutCopied = (call: LibraryCall, value: Value): Value =>
  value.filter((atom) => !call.chosen?.copied.includes(atom));

function ownAddress(call: LibraryCall): Value {
  const { api, args } = call;
  const { address = [], records = NOTHING } = call.chosen ?? {};
  const written = merge(
    (api.request?.url ?? []).map(([position, name]) => {
      const argument = args.at(position) ?? NOTHING;
      if (name === undefined)
        return [...argument, ...requestsIn(argument).flatMap((request) => request.args[0] ?? NOTHING)].filter((atom) =>
          atom.kind === 'input' ? !records.some((it) => it === atom) : atom.kind !== 'library' || atom.path !== REQUEST,
        );
      return asAddress(name, withoutCopied(call, peek(atomsOf(argument, 'object'), name)));
    }),
  );
  return merge([written, ...address.map(({ name, member }) => asAddress(name, [member]))]);
}

/** The base addresses that come with the input as a whole. They count unless the call has a full address. */
function chosenBases(call: LibraryCall): Value {
  const options = call.chosen?.options;
  if (!options) return NOTHING;
  const isFull = (): boolean => {
    const own = ownAddress(call).filter(
      (atom) => atom.kind === 'input' || atom.kind === 'unknown' || isStringOrUrl(atom),
    );
    return own.length > 0 && hrefsOf(own).every((href) => href.startsWith(HOLE) || /^(?:\w+:)?\/\//.test(href));
  };
  return unionOf(call.api.request?.client.bases ?? [], ({ option, overridable }) =>
    options.get(option)?.length && !(overridable && overridable !== 'by object' && isFull())
      ? options.get(option)!
      : NOTHING,
  );
}

/** Every value that can decide where a request goes. */
export function addressOf(call: LibraryCall): Value {
  const bases = (call.api.request?.client.bases ?? [])
    .map((base) => ({ ...base, value: withoutCopied(call, optionOf(call, base.option)) }))
    .filter(({ value }) => value.length > 0);
  const isPinned = bases.some(
    ({ overridable }) =>
      !overridable ||
      (typeof overridable === 'object' && onlyConstant(optionOf(call, overridable.unlessFalse))?.value === false),
  );
  const own = ownAddress(call);
  const overriding = bases.some(({ overridable }) => overridable === 'by object') ? atomsOf(own, 'url') : own;
  // A client that takes its options second takes its address first.
  const fromClient = configurationsOf(call).flatMap(({ call: made }) =>
    made.api.configures === 1 ? made.args.slice(0, 1) : [],
  );
  return merge([isPinned ? NOTHING : overriding, ...bases.map(({ value }) => value), ...fromClient, chosenBases(call)]);
}

/** The arguments that choose the host, checked or not. */
export const choosersOf: (call: LibraryCall) => InputTaint[] = perObject((call) =>
  hostChoosers(addressOf(call), call.guards),
);

/** `filters`: it refuses private addresses as it connects. `resolves`: it judges names, but never sees a literal address. */
function connectionGuard(model: Model, call: LibraryCall): 'filters' | 'resolves' | undefined {
  const given = agentsOf(model, call);
  // A function in an agent's place picks one for each address.
  const picked = atomsOf(given, 'function').flatMap(({ node }) =>
    model.callsTo(node).flatMap(({ callee }) => callee.result),
  );
  const agents = [...given, ...picked];
  // A subclass of a library's agent does what that agent does.
  const libraries = atomsOf(
    agents.flatMap((agent) => (agent.kind === 'object' ? agent.fallback : [agent])),
    'library',
  );
  const filters = (value: LibraryValue): boolean =>
    value.api.filtersAddresses ?? originsOf(value).some(({ api }) => api.filtersAddresses);
  const isPickedLater =
    agents.some(isFunction) && packageAt(model, call.node).dependencies.has(AGENTS.filterPickedLater);
  if (isPickedLater || [call.callee, ...libraries].some(filters)) return 'filters';
  const own = usesDispatcher(call) ? NOTHING : optionOf(call, AGENTS.lookups[0]);
  return [...agentOptions(libraries, AGENTS.lookups), ...own].some(isFunction) ? 'resolves' : undefined;
}

/** An argument that chooses a request's host and has passed no real guard, with the guards that it did pass. */
export interface OpenHost {
  input: InputTaint;
  sanitizers: number;
}

export function openHostsOf(model: Model, call: LibraryCall): OpenHost[] {
  const open = choosersOf(call)
    .map((input) => ({ input, sanitizers: sanitizationOf(input, call.guards)?.sanitizers ?? 0 }))
    .filter(({ sanitizers }) => !(sanitizers & Sanitizer.host));
  const guard = open.length > 0 ? connectionGuard(model, call) : undefined;
  return guard === 'filters'
    ? []
    : open.filter(({ sanitizers }) => !(guard === 'resolves' && sanitizers & Sanitizer.denylist));
}
