import { withCallers } from '../analysis/call-graph.js';
import { describePlace } from '../analysis/describe.js';
import type { LibraryCall } from '../analysis/types.js';
import { lastMemberOf } from '../catalog/paths.js';
import type { JsModel } from '../handlers/model.js';
import { ts, type TS } from '../project/typescript.js';
import { startupSummariesOf } from '../queries/dispatchers.js';
import { declarationAt } from '../syntax/declarations.js';
import { findDeep, initializerOf } from '../syntax/expressions.js';
import { consumerOf, enclosingFunction, isOperation, unwrap } from '../syntax/nodes.js';
import { asNode, nodeOf } from '../syntax/places.js';
import { Draft } from './kit/draft.js';
import { fileIn } from './kit/place.js';
import { addArgument, addProperty, literalIn, propertyIn } from './kit/options.js';
import { Blocked, planOf } from './kit/plan.js';
import { braced, quoted } from './kit/style.js';
import { unanalysedProgramOf } from './programs.js';
import type { FixPlan, FixScope, StdoutReaders } from './types.js';

/** The expressions in a call that may spell what prints: its callee, and its arguments as in `.then(console.log)`. */
const operandsOf = (call: TS.CallExpression | TS.NewExpression): TS.Expression[] =>
  [call.expression, ...(call.arguments ?? [])].map(unwrap);

function consoleMember(call: TS.CallExpression | TS.NewExpression, path: string): TS.PropertyAccessExpression {
  const member = operandsOf(call).find(
    (node): node is TS.PropertyAccessExpression =>
      ts.isPropertyAccessExpression(node) && node.name.text === lastMemberOf(path),
  );
  if (member?.expression.getText() !== 'console') throw new Blocked(`it calls ${path} by another name`);
  return member;
}

function redirectStream(draft: Draft, call: TS.CallExpression | TS.NewExpression): void {
  for (const operand of operandsOf(call)) {
    if (ts.isNumericLiteral(operand) && operand.text === '1' && operand === call.arguments?.[0])
      return draft.replace(operand, '2');
    for (let node = operand; ts.isPropertyAccessExpression(node); node = unwrap(node.expression)) {
      if (/^(?:process|Bun|Deno)\.stdout$/.test(node.getText())) return draft.replace(node.name, 'stderr');
    }
  }
  throw new Blocked('it reaches stdout by another name');
}

function redirectChild(draft: Draft, call: TS.CallExpression | TS.NewExpression): void {
  const literals = (call.arguments ?? []).flatMap((argument) => literalIn(argument) ?? []);
  const [property] = literals.flatMap((literal) => propertyIn(literal, 'stdout') ?? propertyIn(literal, 'stdio') ?? []);
  if (!property || !ts.isPropertyAssignment(property)) throw new Blocked('its stdio is not set in the call');
  const value = unwrap(property.initializer);
  const isAll = property.name.getText().includes('stdio');
  const stdout = isAll && ts.isArrayLiteralExpression(value) ? value.elements[1] : value;
  if (!stdout || !/^(?:['"`]inherit['"`]|1|process\.stdout)$/.test(stdout.getText()))
    throw new Blocked('its stdio is worked out at run time');
  if (!isAll || stdout !== value) return draft.replace(stdout, '2');
  // A child that reads our stdin would swallow requests.
  draft.replace(property.initializer, `[${quoted('ignore', draft.styleAt(call))}, 2, 2]`);
}

/** Adds a property to the options at the first position, which may be missing. */
function addOption(draft: Draft, call: TS.CallExpression | TS.NewExpression, text: string): void {
  const [first] = call.arguments ?? [];
  if (!first) return addArgument(draft, call, 0, braced([text], draft.styleAt(call)));
  const literal = literalIn(first);
  if (!literal) throw new Blocked('its options are not written in the call');
  addProperty(draft, literal, text);
}

/** A logger that takes its options, and then its stream. */
function redirectLogger(draft: Draft, call: TS.CallExpression | TS.NewExpression, option: string): void {
  const [first, second] = call.arguments ?? [];
  if (second ?? (first && /stdout/.test(first.getText()))) return redirectStream(draft, call);
  const literal = literalIn(first);
  if (first && (!literal || propertyIn(literal, option))) throw new Blocked(`its ${option} chooses the stream`);
  addArgument(draft, call, first ? 1 : 0, 'process.stderr');
}

function redirect(draft: Draft, call: LibraryCall): void {
  const { api, callee } = call;
  const node = nodeOf(call);
  if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) throw new Blocked('it is not a plain call');
  const shadow = ['console', 'process'].find((name) => isShadowed(node, name));
  if (shadow) throw new Blocked(`\`${shadow}\` means something else here`);
  if (api.process) return redirectChild(draft, node);
  const { redirect: way, streamOption, unless } = api.prints ?? {};
  if (streamOption) return redirectLogger(draft, node, streamOption);
  if (way) {
    if ('never' in way) throw new Blocked(`${callee.path} ${way.never}`);
    if ('method' in way) return draft.replace(consoleMember(node, callee.path).name, way.method);
    if ('ownConsole' in way)
      return draft.replace(consoleMember(node, callee.path).expression, 'new console.Console(process.stderr)');
    const levels = way.levels.map((level) => quoted(level, draft.styleAt(node)));
    return addOption(draft, node, `${way.option}: [${levels.join(', ')}]`);
  }
  if (unless) throw new Blocked(`only \`${unless[0]}: true\` stops it, and that deletes the output`);
  redirectStream(draft, node);
}

function isShadowed(node: TS.Node, name: string): boolean {
  const declaration = declarationAt(node, name);
  const statement = declaration && ts.findAncestor(declaration, ts.isStatement);
  return declaration !== undefined && !new RegExp(`['"](?:node:)?${name}['"]`).test(statement?.getText() ?? '');
}

const OWN_PROGRAM = /^(?:(?:process|Deno)\.(?:execPath|execArgv|argv0?)|import\.meta\.(?:url|filename)|__filename)$/;

/** Whether code names the running program, itself or by a variable. A folder beside that program is something else. */
function namesOwnProgram(code: TS.Node, depth = 0): boolean {
  const names = (node: TS.Node): boolean => {
    if (!ts.isIdentifier(node) && !ts.isPropertyAccessExpression(node)) return false;
    if (OWN_PROGRAM.test(node.getText())) return !/dirname|^new URL\(\s*['"`]/.test(code.getText());
    const value = depth < 2 ? initializerOf(node) : undefined;
    return value !== undefined && namesOwnProgram(value, depth + 1);
  };
  return findDeep(code, names) !== undefined;
}

/** Whether a child may be the one that serves, as when a server launches itself again with other flags. */
function mayBeServer(model: JsModel, call: LibraryCall): boolean {
  const { api } = call;
  const node = nodeOf(call);
  if (!api.process || !ts.isCallOrNewExpression(node)) return false;
  if (node.arguments?.slice(0, 2).some((it) => !literalIn(it) && namesOwnProgram(it))) return true;
  if (api.blocks) return false;
  const isAtStartup = model.eventsAt(node).some(({ summary }) => startupSummariesOf(model).has(summary));
  return isAtStartup || /\b(?:process|Deno)\.exit\b/.test(enclosingFunction(node)?.getText() ?? '');
}

/** As in `console.error = (...words) => console.log(...words)`. */
function replacesStderr(fn: TS.Node): boolean {
  const user = ts.isSourceFile(fn) ? fn : consumerOf(fn);
  return (
    isOperation(user, ts.SyntaxKind.EqualsToken) &&
    /^(?:console\.error|process\.stderr\.write)$/.test(user.left.getText())
  );
}

/** Sends a write to stderr. */
export function fixStdout(
  model: JsModel,
  call: LibraryCall,
  { otherUse, mayBeMessage }: StdoutReaders,
  scope: FixScope,
): FixPlan {
  const { project } = model;
  return planOf(() => {
    const draft = new Draft(project, scope);
    if ([...withCallers([call.summary])].some(({ node }) => replacesStderr(asNode(node))))
      throw new Blocked('it runs in place of a write to stderr, which would then call itself');
    redirect(draft, call);
    const fix = { title: 'Write to stderr', edits: draft.edits() };
    if (mayBeMessage)
      return { ...fix, safety: 'unsafe', caveat: 'If this is how the server sends a message, it must stay on stdout.' };
    if (mayBeServer(model, call))
      return { ...fix, safety: 'unsafe', caveat: 'If this child serves in our place, it needs our stdin and stdout.' };
    // What a top-level statement prints is no command's output.
    const program =
      otherUse || ts.isSourceFile(nodeOf(call.summary))
        ? undefined
        : unanalysedProgramOf(model, call.node.getSourceFile().fileName);
    const other = otherUse ? describePlace(otherUse) : program && fileIn(model.project, program);
    return other === undefined
      ? { ...fix, safety: 'safe' }
      : { ...fix, safety: 'unsafe', caveat: `It also prints for ${other}, whose output moves to stderr too.` };
  });
}
