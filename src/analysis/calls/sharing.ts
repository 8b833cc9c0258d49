import { codeIn, holdsCode } from '../domain/code.js';
import { merge, NOTHING, onlyConstant } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { LIMITS } from '../limits.js';
import type { Cost, Invocation } from '../state/memory.js';
import { taintsIn } from '../taint/taints.js';
import type { Value } from '../types.js';
import type { Sensitivity } from './context-key.js';
import { isHazardous } from './insensitive.js';

export const isCostly = (cost: Cost | undefined, limit: number): cost is Cost =>
  cost !== undefined && cost.steps > limit && cost.steps > cost.contexts * LIMITS.cheapSteps;

/** Whether its last call loaded a module, which its arguments may have named. */
const loadsModule = ({ last }: Cost): boolean =>
  last?.summary.events.some((event) => event.kind === 'call' && event.via === 'import') === true;

/** How finely the calls of a function are still worth telling apart, given what it has cost so far. */
export function sensitivityFor(engine: Engine, cost: Cost, { args, self, node }: Invocation): Sensitivity {
  if (!engine.request) {
    // Start-up code that is handed functions, or makes them, is wiring tools up, and their names are in its strings.
    const isWorn =
      cost.contexts >= 2 && isCostly(cost, LIMITS.exactStartupSteps) && !holdsCode(cost.last?.result ?? []);
    if (isWorn && !engine.isLarge && loadsModule(cost)) return 'exact';
    return isWorn && !args.some((value) => holdsCode(value)) && !holdsCode(self, 0) ? 'coarse' : 'exact';
  }
  // The constants that a function without hazards is given matter least, whichever handler calls it.
  const overall = engine.memory.requestCosts.get(node);
  if (isCostly(overall, LIMITS.probeSteps) && overall.last?.running === false && !isHazardous(overall.last.summary)) {
    return overall.steps > LIMITS.coarseSteps ? 'bare' : 'coarse';
  }
  return cost.contexts >= 2 && cost.steps > LIMITS.exactRequestSteps ? 'coarse' : 'exact';
}

/** Whether start-up code is about to build once more a server that it has built twice to the same effect. */
export function rebuilds(cost: Cost, { args, self, callee }: Invocation): boolean {
  if (!cost.builtFrom || !cost.last) return false;
  const before = cost.last.summary.args;
  if (args.some((value, index) => onlyConstant(value)?.value !== onlyConstant(before[index] ?? [])?.value))
    return false;
  return codeIn([callee, ...self, ...args.flat()], new Set(cost.builtFrom)).size === cost.builtFrom.size;
}

/** Whether a function has had so many summaries that only new arguments earn it another. */
export function isSpent({ request, isLarge }: Engine, cost: Cost, { unique }: Invocation): boolean {
  // The calls of a recursion are all still running, and so have not been charged.
  if (cost.last!.summary.recursive && cost.contexts >= LIMITS.recursiveContexts) return true;
  if (request) return cost.contexts >= LIMITS.requestContexts;
  if (cost.contexts >= LIMITS.startupContexts) return true;
  if (!unique && isLarge && isCostly(cost, LIMITS.probeSteps)) return true;
  if (unique || cost.contexts < LIMITS.costlyStartupContexts) return false;
  return isCostly(cost, LIMITS.exactStartupSteps);
}

/** Adds the strings in a value and in its records. One that is worked out, and so may come without end, only on request. */
function noteStrings(value: Value, found: Set<unknown>, which: 'all' | 'literals', depth = 0): void {
  for (const atom of value) {
    if (atom.kind === 'constant' && typeof atom.value === 'string' && (atom.node ?? which === 'all'))
      found.add(atom.value);
    if (atom.kind !== 'object' || depth >= 2 || atom.inherits.length > 0) continue;
    for (const cell of atom.properties.values()) noteStrings(cell.value, found, which, depth + 1);
    for (const item of atom.items.slice(0, 4)) noteStrings(item, found, which, depth + 1);
  }
}

/** Whether a call brings code or data that no other has since the function was spent. There is only so much. */
export function hasNewArguments({ request }: Engine, cost: Cost, { args, self, callee }: Invocation): boolean {
  const { code, data, walked } = (cost.given ??= { code: new Set(), data: new Set(), walked: new Set() });
  const known = code.size + data.size;
  codeIn([callee, ...self, ...args.flat()], code, walked);
  for (const one of taintsIn(merge(args)))
    data.add(one.kind === 'size' ? one.source.node : `${one.subject} ${one.sanitized !== undefined}`);
  // Start-up code that is handed code, or gives some, may be wiring up a tool or a service by its name.
  const { summary } = cost.last!;
  const isWiring = !request && ((cost.givesCode ?? args.some((value) => holdsCode(value))) || loadsModule(cost));
  if (isWiring) for (const value of args) noteStrings(value, data, summary.recursive ? 'literals' : 'all');
  return code.size + data.size > known;
}

/** Whether the call names the code that its function is to pick. */
export function picksCode({ memory, request }: Engine, { node, args }: Invocation): boolean {
  const position = request ? memory.pickers.get(node) : undefined;
  return position !== undefined && onlyConstant(args[position] ?? NOTHING) !== undefined;
}
