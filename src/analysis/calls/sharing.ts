import { codeIn, holdsCode } from '../domain/code.js';
import { merge, NOTHING, onlyConstant } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { LIMITS } from '../limits.js';
import type { Effort, Invocation } from '../state/memory.js';
import { dataIn } from '../taint/taints.js';
import type { Sensitivity } from './context-key.js';
import { isHazardous } from './insensitive.js';

export const isCostly = (effort: Effort | undefined, limit: number): effort is Effort =>
  effort !== undefined && effort.steps > limit && effort.steps > effort.contexts * LIMITS.cheapSteps;

/** How finely the calls of a function are still worth telling apart, given what it has cost so far. */
export function sensitivityFor(engine: Engine, effort: Effort, { args, self, node }: Invocation): Sensitivity {
  if (!engine.request) {
    // Start-up code that is handed functions, or makes them, is wiring tools up, and their names are in its strings.
    const isSpent =
      effort.contexts >= 2 && isCostly(effort, LIMITS.exactStartupSteps) && !holdsCode(effort.last?.result ?? []);
    return isSpent && !args.some((value) => holdsCode(value)) && !holdsCode(self, 0) ? 'coarse' : 'exact';
  }
  // The constants that a function without hazards is given matter least, whichever handler calls it.
  const overall = engine.memory.requestEfforts.get(node);
  if (
    isCostly(overall, LIMITS.probeSteps) &&
    overall.last?.running === false &&
    !isHazardous(overall.last.activation)
  ) {
    return overall.steps > LIMITS.coarseSteps ? 'bare' : 'coarse';
  }
  return effort.contexts >= 2 && effort.steps > LIMITS.exactRequestSteps ? 'coarse' : 'exact';
}

/** Whether start-up code is about to build once more a server that it has built twice to the same effect. */
export function rebuilds(effort: Effort, { args, self, callee }: Invocation): boolean {
  if (!effort.builtFrom || !effort.last) return false;
  const before = effort.last.activation.args;
  if (args.some((value, index) => onlyConstant(value)?.value !== onlyConstant(before[index] ?? [])?.value))
    return false;
  return codeIn([callee, ...self, ...args.flat()], new Set(effort.builtFrom)).size === effort.builtFrom.size;
}

/** Whether a call brings code or data that no other has since the function reached its limit. There is only so much. */
export function hasNewArguments(effort: Effort, { args, self, callee }: Invocation): boolean {
  const { code, data, walked } = (effort.given ??= { code: new Set(), data: new Set(), walked: new Set() });
  const known = code.size + data.size;
  codeIn([callee, ...self, ...args.flat()], code, walked);
  for (const one of dataIn(merge(args)))
    data.add(one.kind === 'bulk' ? one.source.node : `${one.subject} ${one.cleared !== undefined}`);
  return code.size + data.size > known;
}

/** Whether the call names the code that its function is to pick. */
export function picksCode({ memory, request }: Engine, { node, args }: Invocation): boolean {
  const position = request ? memory.pickers.get(node) : undefined;
  return position !== undefined && onlyConstant(args[position] ?? NOTHING) !== undefined;
}
