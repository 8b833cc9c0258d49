import type { Model } from '../analysis/model.js';
import { fileOf, isModule } from '../analysis/places.js';
import type { EntryGuard } from '../analysis/syntax/contracts.js';
import type { Place } from '../analysis/types.js';
import { packageAt } from './calls.js';
import { modulesOf } from './dispatchers.js';

/** The one function of the project that a call runs. */
export function calleeAt(model: Model, call: Place): Place | undefined {
  const callees = model
    .eventsAt(call)
    .flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee.node : []));
  return new Set(callees).size === 1 ? callees[0] : undefined;
}

/** The guards that keep a package's commands from starting through the links that npm makes for them. */
export function fragileGuardsOf(model: Model): EntryGuard[] {
  return [...modulesOf(model)].flatMap(([module, { language }]) =>
    isModule(module) && packageAt(model, module).commands.includes(fileOf(module))
      ? language.contracts.entryGuardsIn(module, (call) => calleeAt(model, call))
      : [],
  );
}
