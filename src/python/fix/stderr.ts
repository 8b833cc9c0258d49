import { describePlace } from '../../analysis/describe.js';
import type { LibraryCall } from '../../analysis/types.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan, StdoutReaders } from '../../fix/types.js';
import { offloadedBy } from '../language/waits.js';
import { apiOf } from '../machine.js';
import { is, keywordOf } from '../syntax/nodes.js';
import { changeArguments, hasSpread } from './arguments.js';
import { Draft } from './draft.js';

function redirect(call: LibraryCall, { otherUse, mayBeMessage }: StdoutReaders): Fix {
  const { node, api } = call;
  if (!is(node, 'Call') || offloadedBy(node) || hasSpread(node)) throw new Blocked('it is not written as a plain call');
  const draft = new Draft();
  const { name = 'stdout', position } = apiOf(call).stream ?? {};
  const written =
    /stdout\.\w+$/.test(node.func.getText()) && is(node.func, 'Attribute')
      ? node.func.value
      : (keywordOf(node, name)?.value ?? (position === undefined ? undefined : node.args[position]));
  if (written) {
    // Whatever else names the stream, such as a parameter, is its callers' choice.
    if (!/^(?:\w+\.stdout|None)$/.test(written.getText())) throw new Blocked('its stream is chosen elsewhere');
    draft.replace(node, written.pos, written.end, `${draft.module(node, 'sys')}.stderr`);
  } else if (api.process?.shell === 'always' && !call.callee.path.startsWith('asyncio'))
    throw new Blocked('it takes no stream');
  else changeArguments(draft, node, { last: `${name}=${draft.module(node, 'sys')}.stderr` });
  const fix = { title: 'Write to stderr', edits: draft.edits() };
  if (mayBeMessage)
    return { ...fix, safety: 'unsafe', caveat: 'If this is how the server sends a message, it must stay on stdout' };
  if (otherUse)
    return {
      ...fix,
      safety: 'unsafe',
      caveat: `It also prints for ${describePlace(otherUse)}, whose output moves to stderr too`,
    };
  return { ...fix, safety: 'safe' };
}

export const fixStdout = (call: LibraryCall, readers: StdoutReaders): FixPlan => planOf(() => redirect(call, readers));
