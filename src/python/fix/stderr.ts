import { describePlace } from '../../analysis/describe.js';
import { fileOf } from '../../analysis/places.js';
import type { LibraryCall, Place } from '../../analysis/types.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan, StdoutReaders } from '../../fix/types.js';
import { pathBelow } from '../../project/paths.js';
import { perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import { offloadedBy } from '../language/waits.js';
import { apiOf } from '../machine.js';
import { is, keywordOf } from '../syntax/nodes.js';
import { changeArguments, hasSpread } from './arguments.js';
import { Draft } from './draft.js';
import { dependentsOf, isSpelledIn } from './users.js';

const WATCHES_STDOUT = /\bcap(?:sys|fd)|\bstdout\b|builtins\.print/;
const OWN_STREAMS = /redirect_std|\bstd(?:out|err)\b[^\n=(]*\s=\s|\bsetattr\(\s*sys|\bdup2\b|>>> /;
const COMMAND_LINE = /\b(?:argv|argparse|optparse|getopt|click|typer|fire|docopt|cyclopts|absl)\b/;

/** A program of the project's, other than a server, that may run a file's code. Nothing is known of what it calls. */
function otherProgramOf({ project, memory, startup }: PythonModel, file: string): string | undefined {
  const isUnrun = (it: string): boolean =>
    /__name__\s*==|==\s*__name__/.test(project.text(it)) &&
    startup.filter(({ node }) => fileOf(node) === it).length < 2;
  return dependentsOf(project, file).find((it) => !memory.modules.has(it) || isUnrun(it));
}

const otherProgramsIn = perObject((model: PythonModel) =>
  perObject((source: Place) => otherProgramOf(model, fileOf(source))),
);

const watchingTestOf = perObject(({ project }: PythonModel) =>
  project.snapshot.pythonTests.find((file) => WATCHES_STDOUT.test(project.text(file))),
);

function redirect(model: PythonModel, call: LibraryCall, { otherUse, mayBeMessage }: StdoutReaders): Fix {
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
  const program = otherProgramsIn(model)(node.getSourceFile()) ?? watchingTestOf(model);
  const other = otherUse ? describePlace(otherUse) : program && pathBelow(model.project.root, program);
  if (other)
    return { ...fix, safety: 'unsafe', caveat: `It may also print for ${other}, whose output moves to stderr too` };
  if (model.eventsAt(node).some(({ task }) => task) && isSpelledIn(model, COMMAND_LINE))
    return {
      ...fix,
      safety: 'unsafe',
      caveat: 'It also moves where an option, such as `--version`, keeps the program from serving',
    };
  if (isSpelledIn(model, OWN_STREAMS))
    return {
      ...fix,
      safety: 'unsafe',
      caveat: 'The server replaces or checks its own streams, and may count on this output',
    };
  return { ...fix, safety: 'safe' };
}

export const fixStdout = (model: PythonModel, call: LibraryCall, readers: StdoutReaders): FixPlan =>
  planOf(() => redirect(model, call, readers));
