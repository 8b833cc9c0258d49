import { peekPath } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, NOTHING, unionOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import type { LibraryCall, Value } from '../analysis/types.js';
import { AGENTS } from '../catalog/agents.js';
import { optionOf } from './options.js';

export const usesDispatcher = ({ api }: LibraryCall): boolean =>
  api.request?.client.agents?.includes(AGENTS.dispatcherOption) === true;

/** The agents and dispatchers that a request may go through. */
export function agentsOf(model: Model, call: LibraryCall): Value {
  const own = (call.api.request?.client.agents ?? []).flatMap((name) => optionOf(call, name));
  const setters = usesDispatcher(call) ? model.usesOf(AGENTS.setsGlobalDispatcher) : [];
  return [...own, ...setters.flatMap((use) => (use.kind === 'library' ? (use.args[0] ?? NOTHING) : NOTHING))];
}

/** What these agents were made with, under any of these dotted options. */
export function agentOptions(agents: Value, names: readonly string[]): Value {
  const options = atomsOf(
    atomsOf(agents, 'library').flatMap(({ origin }) => origin?.args.flat() ?? []),
    'object',
  );
  return definedPart(unionOf(names, (name) => peekPath(options, name)));
}
