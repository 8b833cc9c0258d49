import { calleeText, describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import { abortedAt } from './aborts.js';
import { Chain } from './chain.js';
import { caveatOfDelay } from './delays.js';
import { isLogLine } from './logs.js';
import { mayShareProcess } from './modules.js';
import { operationAt, type Operation } from './operations.js';
import { reloadOf } from './reloads.js';
import { isLight, isSameFile, mayMeetInFolder } from './resources.js';
import { heavyUnqueuedIn, resourceAt } from './sites.js';
import { isKept } from './suppression.js';
import { rewriteOf, type Rewrite } from './twins.js';
import { unattendedAt } from './unattended.js';

/** What must change to convert one blocking call, whatever becomes of the others. */
export interface Candidate {
  rewrite: Rewrite;
  chain: Chain;
}

export const describeCall = (node: TS.Node): string => `\`${calleeText(node)}\` at ${describePlace(node)}`;

const candidateAt = perPair((model: Model, node: TS.Node): Candidate | Blocked =>
  attempt(() => {
    const candidate = { rewrite: rewriteOf(model, node), chain: new Chain(model, [node]) };
    if (isKept(node)) throw new Blocked('a comment keeps it as it is');
    return candidate;
  }),
);

function caveatOfWait(model: Model, operation: Operation): string | undefined {
  const { after, following, unwaited, step } = operation.around;
  const writes = (it: Operation): boolean => it.resource?.writes === true;
  const hasEffects =
    writes(operation) || following.some(writes) || after.keys.size > 0 || [...operation.rivals.values()].includes(true);
  const dropped = unwaited.find(({ fate }) => fate === 'dropped' || (fate === 'kept' && hasEffects));
  if (dropped) return `the call at ${describePlace(dropped.node)} is not awaited, and now does its work later`;
  return step && (unattendedAt(model, step) ?? abortedAt(model, step));
}

function caveatOfFile(model: Model, node: TS.Node): string | undefined {
  const resource = resourceAt(model, node);
  if (resource?.kind !== 'file' || isLight(resource)) return undefined;
  const rivalsOutOfTurn = heavyUnqueuedIn(model).filter((other) => {
    const it = resourceAt(model, other);
    const meets = it?.kind === 'file' && (it.use === 'tree' ? isSameFile : mayMeetInFolder)(it, resource);
    return meets && mayShareProcess(model.project, other, node);
  });
  const writer = rivalsOutOfTurn.find((it) => resourceAt(model, it)?.writes);
  if (writer) return `${describeCall(writer)} may write the same file meanwhile`;
  if (!resource.writes || resource.use !== 'content') return undefined;
  const reader = rivalsOutOfTurn[0] ?? reloadOf(model, node, resource);
  return reader && `${describeCall(reader)} may find the file half written`;
}

/** Why a call that can be converted cannot be so safely, whatever becomes of the others. */
export const caveatAt = perPair((model: Model, node: TS.Node): string | undefined => {
  const { rewrite, chain } = candidateAt(model, node) as Candidate;
  return (
    rewrite.caveat ??
    chain.caveat ??
    caveatOfWait(model, operationAt(model, node)) ??
    caveatOfFile(model, node) ??
    caveatOfDelay(model, operationAt(model, node), chain)
  );
});

/** A logger is awaited only where that is safe. */
export function isDetached(model: Model, node: TS.Node): boolean {
  if (!isLogLine(model, node) || isKept(node)) return false;
  return candidateAt(model, node) instanceof Blocked || caveatAt(model, node) !== undefined;
}

/** How a call can be converted, or why it cannot. `file` is the only one that may change. */
export function candidateWithin(model: Model, node: TS.Node, file: string | undefined): Candidate | Blocked {
  if (isDetached(model, node)) return new Blocked('it is a line of a log');
  const candidate = candidateAt(model, node);
  const isOutside = !(candidate instanceof Blocked) && file !== undefined && candidate.chain.fileBesides(file);
  return isOutside ? new Blocked('another file would have to change too') : candidate;
}
