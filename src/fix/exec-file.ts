import { HOLE, spellings } from '../analysis/domain/text.js';
import type { LibraryCall } from '../analysis/types.js';
import { ARGUMENT } from '../catalog/heuristics.js';
import type { JsModel } from '../handlers/model.js';
import { ts, type TS } from '../project/typescript.js';
import { optionOf } from '../queries/options.js';
import { declarationOf } from '../syntax/declarations.js';
import { enclosingFunction, hasModifier, isOperation, unwrap } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { bindingsOf } from './kit/bindings.js';
import { Draft } from './kit/draft.js';
import { referencesTo } from './kit/names.js';
import { literalIn, propertyIn } from './kit/options.js';
import { Blocked, planOf } from './kit/plan.js';
import { linesOf } from './kit/splices.js';
import { quoted } from './kit/style.js';
import type { FixPlan, FixScope } from './types.js';

/** A string expression as text with `HOLE` for each part that is worked out, and those parts. */
function skeletonOf(expression: TS.Expression): { text: string; holes: TS.Expression[] } {
  const node = unwrap(expression);
  if (ts.isStringLiteralLike(node)) return { text: node.text, holes: [] };
  if (ts.isTemplateExpression(node)) {
    const text = [node.head, ...node.templateSpans.map((span) => span.literal)].map((part) => part.text).join(HOLE);
    return { text, holes: node.templateSpans.map((span) => span.expression) };
  }
  if (!isOperation(node, ts.SyntaxKind.PlusToken) || node !== expression) return { text: HOLE, holes: [expression] };
  const [left, right] = [skeletonOf(node.left), skeletonOf(node.right)];
  return { text: left.text + right.text, holes: [...left.holes, ...right.holes] };
}

const PIECE = /'[^']*'|"[^"$`\\]*"|[^\s'"$`\\|&;<>()*?[\]{}~#!]/g;
const WORD = new RegExp(`(?:${PIECE.source})+`, 'g');
const BUILT_IN = /^(?:cd|source|\.|export|set|unset|type|command|exec|eval|alias|dir|start|copy|del|ulimit)$|=/;

/** The words that a shell would make of a command; undefined where it would do more than split and unquote. */
function wordsOf(command: string): string[] | undefined {
  if (!/^[ \t]*$/.test(command.trim().replace(WORD, ''))) return undefined;
  return (command.match(WORD) ?? []).map((word) =>
    word.replace(PIECE, (piece) => (piece.length > 1 ? piece.slice(1, -1) : piece)),
  );
}

/** The command's text where it is written: in the call, or in a constant that only the call uses. */
function commandOf(argument: TS.Expression): { command: TS.Expression; holder?: TS.Statement } {
  const declaration = ts.isIdentifier(argument) ? declarationOf(argument) : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration) || !declaration.initializer) return { command: argument };
  const holder = declaration.parent.parent;
  const user = ts.findAncestor(argument, (node) => node.parent === holder.parent);
  const isAlone = ts.isVariableStatement(holder) && holder.declarationList.declarations.length === 1;
  // With nothing in between, its parts mean in the call what they meant here.
  const isAdjacent = user?.pos === holder.end && enclosingFunction(argument) === enclosingFunction(holder);
  return isAlone && isAdjacent && referencesTo(declaration.name as TS.Identifier).length === 1
    ? { command: declaration.initializer, holder }
    : { command: argument };
}

function argumentsFor(draft: Draft, command: TS.Expression, calls: readonly LibraryCall[]): string {
  const { text, holes } = skeletonOf(command);
  const words = wordsOf(text);
  if (!words) throw new Blocked('the command uses pipes, redirection or other shell syntax');
  const [program = HOLE] = words;
  if (text === HOLE) throw new Blocked('the command is put together elsewhere');
  if (program.includes(HOLE)) throw new Blocked('the program is not written in the call');
  if (BUILT_IN.test(program) || /(?:^|\/)(?:\w{0,2}sh|cmd|powershell|pwsh|ssh)$/.test(program))
    throw new Blocked(`\`${program}\` needs or starts a shell`);
  const isSplitAlike = calls.every(({ args }) =>
    spellings(args[0] ?? []).every((one) => wordsOf(one)?.length === words.length),
  );
  if (!isSplitAlike || holes.some((hole) => ARGUMENT.quoted.test(hole.getText())))
    throw new Blocked('a part of the command is quoted already, or may be several words');

  const [first, ...rest] = words.map((word) => {
    if (!word.includes(HOLE)) return quoted(word, draft.styleAt(command));
    const escaped = word.replace(/[\\`$]/g, '\\$&').replaceAll('\r', '\\r');
    return `\`${escaped.replaceAll(HOLE, () => `\${${holes.shift()!.getText()}}`)}\``;
  });
  return `${first}, [${rest.join(', ')}]`;
}

/** Makes `exec`, `cp.exec` or `promisify(exec)` name the form that takes a list. */
function retarget(draft: Draft, callee: TS.Expression, from: string, to: string): void {
  const node = unwrap(callee);
  if (ts.isPropertyAccessExpression(node) && node.name.text === from) return draft.replace(node.name, to);
  if (ts.isCallExpression(node) && node.arguments.length === 1) return retarget(draft, node.arguments[0]!, from, to);
  if (!ts.isIdentifier(node)) throw new Blocked(`it calls ${from} by another name`);
  const declaration = declarationOf(node);
  const binding = bindingsOf(node.getSourceFile()).find(({ local }) => local.parent === declaration);
  if (binding?.exported === from && /^(?:node:)?child_process$/.test(binding.specifier))
    return draft.replace(node, draft.import(node, 'child_process', to));

  const made = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  if (!declaration || !made || !/^[\w.]*promisify\(/.test(made.getText()))
    throw new Blocked(`it calls ${from} by another name`);
  const isShared =
    referencesTo((declaration as TS.VariableDeclaration).name as TS.Identifier).length > 1 ||
    hasModifier(declaration.parent.parent, ts.SyntaxKind.ExportKeyword);
  if (!isShared) return retarget(draft, made, from, to);
  const promisify = (made as TS.CallExpression).expression.getText();
  draft.replace(node, `${promisify}(${draft.import(node, 'child_process', to)})`);
}

function dropShellOption(draft: Draft, call: TS.CallExpression): void {
  const [program, list] = call.arguments;
  const literal = literalIn(call.arguments.at(-1));
  const property = literal && propertyIn(literal, 'shell');
  if (!property || !ts.isPropertyAssignment(property)) throw new Blocked('it has no `shell` option to turn off');
  const isPlain = (word: TS.Expression): boolean => wordsOf(skeletonOf(word).text)?.join(' ') === skeletonOf(word).text;
  const isList =
    program && list && ts.isStringLiteralLike(program) && /^[\w./-]+$/.test(program.text) && list !== literal;
  if (!isList || BUILT_IN.test(program.text) || (ts.isArrayLiteralExpression(list) && !list.elements.every(isPlain)))
    throw new Blocked('its words rely on the shell');
  draft.replace(property.initializer, 'false');
}

const LIST_FORMS: Readonly<Record<string, string>> = { exec: 'execFile', execSync: 'execFileSync' };

/** Runs the same program with an argument list, where the command is only words. */
export function fixShell(model: JsModel, made: LibraryCall, scope: FixScope): FixPlan {
  const { callee, api } = made;
  const node = nodeOf(made);
  return planOf(() => {
    const draft = new Draft(model.project, scope);
    const [argument] = ts.isCallExpression(node) ? node.arguments : [];
    const name = callee.path.replace('child_process.', '');
    const form = LIST_FORMS[name];
    const caveat =
      'Each value becomes one argument, with no splitting or globbing, and one that starts with "-" is still an option. On Windows a .cmd program needs a shell.';
    if (!argument || !ts.isCallExpression(node) || (!form && api.process?.shell !== 'option'))
      throw new Blocked('this call always uses a shell');
    if (!form) {
      dropShellOption(draft, node);
      return { safety: 'unsafe', title: 'Run it without a shell', caveat, edits: draft.edits() };
    }
    const calls = model.eventsAt(node).filter((event) => event.kind === 'library');
    if (calls.some((call) => optionOf(call, 'shell').some((atom) => atom.kind === 'constant')))
      throw new Blocked('its options choose a shell');
    const { command, holder } = commandOf(argument);
    draft.replace(argument, argumentsFor(draft, command, calls));
    if (holder) draft.replaceRange(holder, linesOf(holder), '');
    retarget(draft, node.expression, name, form);
    return { safety: 'unsafe', title: `Use ${form} with an argument list`, caveat, edits: draft.edits() };
  });
}
