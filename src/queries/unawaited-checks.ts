import type { Model } from '../analysis/model.js';
import { truthOf } from '../analysis/taint/guards.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { inputsIn } from '../analysis/taint/taints.js';
import { isUnawaited } from '../analysis/taint/unawaited.js';
import type { Call } from '../analysis/types.js';
import { append } from '../util/memo.js';

const FOLDER_CHECKS = Sanitizer.fenced | Sanitizer.sibling | Sanitizer.folder;

/** The folder checks that nothing waits for, by the subject that each would check. */
export function unawaitedChecksOf(model: Model): Map<string, Call[]> {
  const checks = new Map<string, [Call, ...Call[]]>();
  for (const callee of model.summaries) {
    if (!callee.result.some((atom) => atom.kind === 'guard' || (atom.kind === 'constant' && atom.under))) continue;
    for (const call of callee.callers) {
      if (call.via !== 'direct' || !isUnawaited(callee, call.node) || call.fate === 'awaited') continue;
      const { whenTrue, whenFalse } = truthOf(callee.result);
      for (const { subject, sanitized } of inputsIn(call.args.flat())) {
        const shown = [whenTrue, whenFalse].reduce(
          (all, side) => all | (side?.subjects.get(subject)?.sanitizers ?? 0),
          0,
        );
        if (shown & FOLDER_CHECKS & ~(sanitized?.sanitizers ?? 0)) append(checks, subject, call);
      }
    }
  }
  return checks;
}
