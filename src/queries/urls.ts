import { Verdict } from '../flow/checks.js';
import { clearanceOf } from '../flow/data.js';
import { peek, peekPath } from '../flow/heap.js';
import { originsOf } from '../flow/library-values.js';
import { perObject } from '../flow/syntax.js';
import { concat } from '../flow/text.js';
import type { LibraryCall } from '../flow/trace.js';
import { hostChoosers } from '../flow/url.js';
import { atomsOf, constant, isFunction, merge, NOTHING, onlyConstant, type Input, type Value } from '../flow/values.js';
import type { Model } from '../handlers/types.js';
import { configurationsOf, optionOf } from './options.js';

function ownAddress({ api, args }: LibraryCall): Value {
  return merge(
    (api.request?.url ?? []).map(([position, name]) => {
      const argument = args.at(position) ?? NOTHING;
      if (name === undefined)
        return argument.flatMap((atom) =>
          atom.kind === 'library' && atom.path === 'Request()' ? (atom.origin?.args[0] ?? []) : [atom],
        );
      const value = peek(atomsOf(argument, 'object'), name);
      return name.startsWith('host') ? concat([constant('//'), value]) : value;
    }),
  );
}

/** Every value that can decide where a request goes. */
export function addressOf(call: LibraryCall): Value {
  const bases = (call.api.request?.client.bases ?? [])
    .map((base) => ({ ...base, value: optionOf(call, base.option) }))
    .filter(({ value }) => value.length > 0);
  const isPinned =
    bases.some(({ overridable }) => !overridable) ||
    (bases.length > 0 && onlyConstant(optionOf(call, 'allowAbsoluteUrls'))?.value === false);
  // A client that takes its options second takes its address first.
  const fromClient = configurationsOf(call).flatMap(({ call: made }) =>
    made.api.configures === 1 ? made.args.slice(0, 1) : [],
  );
  return merge([isPinned ? NOTHING : ownAddress(call), ...bases.map(({ value }) => value), ...fromClient]);
}

/** The arguments that choose the host, checked or not. */
export const choosersOf: (call: LibraryCall) => Input[] = perObject((call) =>
  hostChoosers(addressOf(call), call.checks),
);

/** `filters`: it refuses private addresses as it connects. `resolves`: it judges names, but never sees a literal address. */
function connectionGuard(model: Model, call: LibraryCall): 'filters' | 'resolves' | undefined {
  const names = call.api.request?.client.agents ?? [];
  const global = names.includes('dispatcher')
    ? model.usesOf('undici.setGlobalDispatcher').flatMap((use) => (use.kind === 'library' ? (use.args[0] ?? []) : []))
    : [];
  const agents = [...names.flatMap((name) => optionOf(call, name)), ...global];
  const libraries = atomsOf(
    agents.flatMap((agent) => (agent.kind === 'object' ? agent.fallback : [agent])),
    'library',
  );
  const isChosenLater =
    agents.some(isFunction) &&
    model.project.packageOf(call.node.getSourceFile().fileName).dependencies.has('request-filtering-agent');
  if (
    isChosenLater ||
    [call.callee, ...libraries].some(
      (value) => value.api.filtersAddresses ?? originsOf(value).some(({ api }) => api.filtersAddresses),
    )
  )
    return 'filters';
  const options = atomsOf(
    libraries.flatMap(({ origin }) => origin?.args[0] ?? []),
    'object',
  );
  const lookups = [
    ...peek(options, 'lookup'),
    ...peekPath(options, 'connect.lookup'),
    ...(names.includes('dispatcher') ? [] : optionOf(call, 'lookup')),
  ];
  return lookups.some(isFunction) ? 'resolves' : undefined;
}

/** An argument that chooses a request's host and has passed no real guard, with the checks that it did pass. */
export interface OpenHost {
  input: Input;
  verdicts: number;
}

export function openHostsOf(model: Model, call: LibraryCall): OpenHost[] {
  const open = choosersOf(call)
    .map((input) => ({ input, verdicts: clearanceOf(input, call.checks)?.verdicts ?? 0 }))
    .filter(({ verdicts }) => !(verdicts & Verdict.host));
  const guard = open.length > 0 ? connectionGuard(model, call) : undefined;
  return guard === 'filters'
    ? []
    : open.filter(({ verdicts }) => !(guard === 'resolves' && verdicts & Verdict.denylist));
}
