import type { LibraryCall } from '../src/flow/trace.js';
import { calleeText, describeReach } from '../src/handlers/describe.js';
import { deadlineOf, missingDeadline } from '../src/queries/deadlines.js';
import { isAwaitedProcess } from '../src/queries/processes.js';
import { sitesOf } from '../src/queries/sites.js';
import type { Rule } from './rule.js';

/** The form that really works for this client. */
function remedyFor(call: LibraryCall, ms: number): string {
  const { options, signal, methods } = deadlineOf(call) ?? {};
  if (options?.[0])
    return `${options[0].split('.').reduceRight((inner, name, index) => (index === 0 ? `${name}: ${inner}` : `{ ${name}: ${inner} }`), String(ms))}`;
  return signal ? `${signal}: AbortSignal.timeout(${ms})` : `.${methods?.[0] ?? 'timeout'}(${ms})`;
}

export const requireTimeout: Rule = {
  name: 'require-timeout',
  description: 'Require a deadline on HTTP requests and awaited child processes in MCP handlers',
  severity: 'error',
  preset: 'recommended',
  messages: {
    none: '`{{call}}` has no deadline, so a silent server hangs {{reach}}. Add `{{remedy}}`.',
    process: '`{{call}}` has no deadline, so a command that never ends hangs {{reach}}. Add `{{remedy}}`.',
    ignored: '`{{call}}` does not end on its `{{option}}` option, so {{reach}} can hang. Use `{{remedy}}`.',
    off: '`{{call}}` has its `{{option}}` switched off, so {{reach}} can hang. Use `{{remedy}}`.',
    cancelOnly:
      "`{{call}}` has only the request's cancel signal, which is no deadline, so {{reach}} can hang. Add a timeout to it.",
  },
  check(model) {
    const hangs = (call: LibraryCall): boolean =>
      (call.api.request ?? call.api.process) !== undefined &&
      missingDeadline(model, call) !== undefined &&
      (!call.api.process || isAwaitedProcess(model, call));
    return sitesOf(model, model.libraryCalls.filter(hangs)).map(({ node, events: [call], reach }) => {
      const missing = missingDeadline(model, call)!;
      const remedy = remedyFor(call, model.project.settings.limits.timeoutMs);
      return {
        node,
        reach,
        messageId: missing.cause === 'none' && call.api.process ? 'process' : missing.cause,
        data: {
          call: calleeText(node),
          reach: describeReach(reach),
          remedy,
          option: 'option' in missing ? missing.option : '',
        },
        cost: call.api.process ? 55 : 70,
      };
    });
  },
};
