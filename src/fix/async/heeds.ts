import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';

/** Code learns that its request has ended when it checks a signal, listens to one, or sends to the client. */
export type Heed = 'check' | 'listener' | 'send';

/** Whether it is `aborted` or `throwIfAborted`, as a member or a variable. */
export function isAbortCheck(node: TS.Node): boolean {
  const { escapedText } = ((node as Partial<TS.PropertyAccessExpression>).name ?? node) as { escapedText?: unknown };
  return escapedText === 'aborted' || escapedText === 'throwIfAborted';
}

export function heedOfCall(model: Model, call: TS.CallExpression): Heed | undefined {
  if (call.arguments.length > 1 && (call.arguments[0] as Partial<TS.StringLiteral>).text === 'abort') return 'listener';
  return model.eventsAt(call).some((it) => it.kind === 'library' && it.api.needsClient) ? 'send' : undefined;
}
