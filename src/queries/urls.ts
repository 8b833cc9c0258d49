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
import type { Handler, Model } from '../analysis/model.js';
import { EXACT, Sanitizer } from '../analysis/taint/sanitizers.js';
import { isFromHttp } from '../analysis/taint/sources.js';
import { passed, sanitizationOf } from '../analysis/taint/taints.js';
import type { Atom, Event, InputTaint, LibraryCall, LibraryValue, Value } from '../analysis/types.js';
import { AGENTS } from '../catalog/agents.js';
import { REQUEST } from '../catalog/libraries/fetch.js';
import { rootOf } from '../catalog/paths.js';
import { REDIRECTS } from '../catalog/redirects.js';
import { perObject } from '../util/memo.js';
import { agentOptions, agentsOf, usesDispatcher } from './agents.js';
import { hrefsOf, packageAt, requestsIn } from './calls.js';
import { hasCallersSecret, serverAddressOf } from './client-hosts.js';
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
  hostChoosers(call.api.request ? addressOf(call) : serverAddressOf(call), call.guards),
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

/** Whether the route that built the server had checked this part of its request by then. */
function isCheckedByRoute(model: Model, call: LibraryCall, input: InputTaint): boolean {
  if (!isFromHttp(input)) return false;
  const seen = new Set<Event>();
  const isCheckedAt = (event: Event): boolean => {
    if (seen.has(event) || passed(input, event.guards, Sanitizer.host)) return true;
    const { callers } = event.summary;
    seen.add(event);
    const isChecked = callers.length > 0 && callers.every(isCheckedAt);
    if (!isChecked) seen.delete(event);
    return isChecked;
  };
  const isBuiltAfterCheck = ({ registration }: Handler): boolean =>
    registration !== undefined && model.eventsAt(registration).some(isCheckedAt);
  return model.reachOf([call.summary])?.handlers.every(isBuiltAfterCheck) ?? isCheckedAt(call);
}

export function openHostsOf(model: Model, call: LibraryCall): OpenHost[] {
  const open = choosersOf(call)
    .map((input) => ({ input, sanitizers: sanitizationOf(input, call.guards)?.sanitizers ?? 0 }))
    .filter(({ input, sanitizers }) => !(sanitizers & Sanitizer.host) && !isCheckedByRoute(model, call, input));
  if (open.length > 0 && hasCallersSecret(model, call)) return [];
  const guard = open.length > 0 ? connectionGuard(model, call) : undefined;
  // Either test keeps out the literal addresses that a look-up never sees.
  const ofName = Sanitizer.denylist | Sanitizer.suffix;
  return guard === 'filters' ? [] : open.filter(({ sanitizers }) => !(guard === 'resolves' && sanitizers & ofName));
}

/** An address that has passed its check, in a request that then follows redirects, with the option that stops them. */
export function redirectedHostOf(model: Model, call: LibraryCall): { input: InputTaint; off: string } | undefined {
  const redirects = REDIRECTS.get(call.callee.path) ?? REDIRECTS.get(rootOf(call.callee.path));
  // One of a few fixed addresses is the server's own choice.
  const isFree = (input: InputTaint): boolean => {
    const sanitizers = sanitizationOf(input, call.guards)?.sanitizers ?? 0;
    return (sanitizers & Sanitizer.host) !== 0 && (sanitizers & EXACT) !== EXACT;
  };
  const input = redirects && call.api.request && choosersOf(call).find(isFree);
  if (!input || connectionGuard(model, call)) return undefined;
  const { option, follows, hook, off } = redirects;
  if (hook !== undefined && optionOf(call, hook).length > 0) return undefined;
  const isOn = (atom: Atom): boolean =>
    atom.kind === 'constant' && (follows === undefined ? Boolean(atom.value) : atom.value === follows);
  return optionOf(call, option).every(isOn) ? { input, off } : undefined;
}
