// The asynchronous form of `execSync`, `execFileSync` and `spawnSync`: the least code that keeps the call's contract.
import { withCallers } from '../../../analysis/call-graph.js';
import { itemsOf } from '../../../analysis/domain/objects.js';
import { spellings } from '../../../analysis/domain/text.js';
import { definedPart, merge, NOTHING, numbersOf } from '../../../analysis/domain/values.js';
import type { Atom, LibraryCall } from '../../../analysis/types.js';
import { lastMemberOf } from '../../../catalog/paths.js';
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { optionOf } from '../../../queries/options.js';
import { consumerOf, findInBody, isOperation, literalName } from '../../../syntax/nodes.js';
import { asNode } from '../../../syntax/places.js';
import type { Draft } from '../../kit/draft.js';
import { referencesTo } from '../../kit/names.js';
import { addArgument, addProperty, bindsLoosely, literalIn, propertyIn, removeProperty } from '../../kit/options.js';
import { Blocked } from '../../kit/plan.js';
import { braced } from '../../kit/style.js';
import { effectOf } from '../../proof/effects.js';
import { dottedName, isAccess, memberName } from '../../references/mentions.js';
import { signalAt, signalProperty } from '../../signal.js';
import { takeField } from '../chain/waiting.js';
import { COMMAND_HELPERS, SPAWN_AND_WAIT } from './helpers.js';
import { promisified } from './origins.js';
import { isPlainObject, type Rewrite, type Site } from './sites.js';

/** The options that mean the same to `promisify(execFile)`. A timeout does not: its error would not say so. */
const COMMON_OPTIONS = /^(?:encoding|cwd|env|maxBuffer|windowsHide|stdio)$/;

/** What stdin, stdout and stderr may each be, as `pipe`, `ignore` or anything else. */
function streamsOf(calls: readonly LibraryCall[]): string[][] {
  const given = merge(calls.map((call) => optionOf(call, 'stdio')));
  const streamOf = (atom: Atom, index: number): string[] => {
    // Options that cannot be followed hardly ever set it.
    if (atom.kind !== 'object') return atom.kind === 'constant' ? [String(atom.value)] : ['pipe'];
    const item = definedPart(atom.exact ? (atom.items[index] ?? NOTHING) : itemsOf(atom));
    return item.length > 0 ? spellings(item) : ['pipe'];
  };
  return [0, 1, 2].map((index) => (given.length > 0 ? given.flatMap((atom) => streamOf(atom, index)) : ['pipe']));
}

/** Whether a `catch` only passes its error or the message on. The two forms word some failures differently. */
function onlyForwards({ variableDeclaration: caught }: TS.CatchClause): boolean {
  const isForwarded = (node: TS.Node, form: 'error' | 'text'): boolean => {
    const user = node.parent;
    if (ts.isAsExpression(user) || ts.isParenthesizedExpression(user)) return isForwarded(user, form);
    if (ts.isConditionalExpression(user)) return user.condition !== node && isForwarded(user, form);
    if (isAccess(user)) return memberName(user) === 'message' && isForwarded(user, 'text');
    if (ts.isTemplateSpan(user)) return isForwarded(user.parent, 'text');
    if (isOperation(user, ts.SyntaxKind.PlusToken)) return isForwarded(user, 'text');
    if (ts.isVariableDeclaration(user) && ts.isIdentifier(user.name))
      return referencesTo(user.name).every((it) => isForwarded(it, form));
    if (ts.isCallExpression(user) && dottedName(user.expression) === 'String') return isForwarded(user, 'text');
    if (ts.isThrowStatement(user) || /\binstanceof Error$/.test(user.getText())) return true;
    const statement = ts.findAncestor(user, ts.isStatement)!;
    const isAnswer = form === 'text' && (ts.isReturnStatement(statement) || ts.isThrowStatement(statement));
    return isAnswer ? !ts.isBinaryExpression(user) : ts.isCallExpression(user) && /^console\./.test(user.getText());
  };
  return !caught || (ts.isIdentifier(caught.name) && referencesTo(caught.name).every((it) => isForwarded(it, 'error')));
}

/** Whether anything looks at more of a failure than its message. A low-level server sends its `code` to the client. */
function hasInspectedErrors(model: JsModel, { calls }: Site): boolean {
  const summaries = withCallers(calls.map(({ summary }) => summary));
  const inspects = (node: TS.Node): boolean =>
    ts.isCatchClause(node) ? !onlyForwards(node) : isAccess(node) && memberName(node) === 'catch';
  const handlers = model.reachOf(summaries)?.handlers ?? [];
  return (
    handlers.some(({ kind, method }) => kind !== 'tool' || method !== undefined) ||
    [...new Set([...summaries].map(({ node }) => node))].some((fn) => findInBody(asNode(fn), inspects))
  );
}

/** The `.toString()` that turns a command's bytes into text at once. */
function decodingOf(call: TS.CallExpression): TS.CallExpression | undefined {
  const { parent } = call;
  const isDecoded =
    isAccess(parent) &&
    /^\.toString\((?:['"]utf-?8['"])?\)$/.test(parent.parent.getText().slice(call.getWidth()).trim());
  return isDecoded ? (parent.parent as TS.CallExpression) : undefined;
}

/** Whether the call uses nothing in which Node's two forms differ. */
function isPromisifiable(model: JsModel, site: Site, options: TS.Expression | undefined): boolean {
  const { node, path } = site;
  const literal = literalIn(options);
  const keys = literal?.properties.map(({ name }) => literalName(name) ?? '') ?? (options ? [''] : []);
  const encoding = literal && propertyIn(literal, 'encoding');
  const isText = encoding ? /['"](?!buffer)[\w-]+['"]$/.test(encoding.getText()) : decodingOf(node) !== undefined;
  return (
    !path.endsWith('.spawnSync') &&
    keys.every((key) => COMMON_OPTIONS.test(key)) &&
    (isText || ts.isExpressionStatement(consumerOf(node))) &&
    effectOf(model, node, path)?.mayReadStdin === false &&
    !hasInspectedErrors(model, site)
  );
}

/** Adds options to those at an index, and drops `stdio` where that is asked for. */
function editOptions(
  draft: Draft,
  call: TS.CallExpression,
  index: number,
  added: readonly string[],
  dropped?: string,
): void {
  const [options, style] = [call.arguments[index], draft.styleAt(call)];
  const literal = literalIn(options);
  const gone = literal && dropped ? propertyIn(literal, dropped) : undefined;
  if (gone && added.length > 0) draft.replace(gone, added.join(', '));
  else if (gone && literal!.properties.length > 1) removeProperty(draft, gone);
  else if (gone) draft.replaceRange(call, { start: call.arguments[index - 1]!.end, end: options!.end }, '');
  else if (added.length === 0) return;
  else if (literal) addProperty(draft, literal, added.join(', '));
  else if (!options) addArgument(draft, call, call.arguments.length, braced(added, style));
  else {
    if (bindsLoosely(options)) draft.wrap(options, '(', ')');
    draft.wrap(options, `{${style.padding}...`, `, ${added.join(', ')}${style.padding}}`);
  }
}

export function rewriteOfCommand(model: JsModel, site: Site): Rewrite {
  const { node, calls, path, module } = site;
  const name = lastMemberOf(path);
  const isShell = name === 'execSync';
  const hasList = !isShell && node.arguments.length > 1 && !isPlainObject(calls, 1);
  if (
    !isShell &&
    !hasList &&
    calls.some((it) => it.args[1]?.some((atom) => atom.kind === 'object' && atom.shape === 'array'))
  )
    throw new Blocked('its second argument is a list for some callers, and options for others');
  const index = hasList ? 2 : 1;
  const options = node.arguments[index];

  const streams = streamsOf(calls);
  const isShared = streams.flat().some((it) => it !== 'pipe' && it !== 'ignore');
  const discards = streams.slice(1).flat().includes('ignore');
  const isUnpiped = name !== 'spawnSync' && !streams.flat().includes('pipe');
  const isPlain = !isShared && !isUnpiped && isPromisifiable(model, site, options);
  // What a child writes to our stderr is only a log.
  if (
    !isUnpiped &&
    streams
      .slice(0, 2)
      .flat()
      .some((it) => it !== 'pipe' && it !== 'ignore')
  )
    throw new Blocked('it captures some of its streams and shares others, which takes `spawn` and code of your own');
  const hasOwn = (option: string): boolean =>
    calls.some((it) => optionOf(it, option).some(({ kind }) => kind !== 'unknown'));
  if (calls.some((it) => numbersOf(optionOf(it, 'maxBuffer')).includes(0)))
    throw new Blocked('`maxBuffer: 0` lifts the limit only for the blocking form; write `Infinity`');
  // Output that was thrown away is now captured, and its size must not fail the command.
  const isUnlimited = !isUnpiped && streams[1]!.every((it) => it === 'ignore') && !hasOwn('maxBuffer');
  const caveat = hasOwn('signal')
    ? 'the asynchronous form obeys `signal`, which was ignored'
    : !isUnpiped && (isShared || discards)
      ? `output that went elsewhere is now captured${isUnlimited ? '' : ', and counts against `maxBuffer`'}`
      : undefined;

  const write: Rewrite['write'] = (draft, { isLocked }) => {
    const plain = name.replace(/Sync$/, '');
    const callee = isPlain
      ? promisified(draft, node, module, { name: plain }, `${plain}Promise`)
      : draft.helper(node, isUnpiped ? SPAWN_AND_WAIT : COMMAND_HELPERS[name]!);
    draft.replace(node.expression, callee);
    const signal = isLocked || hasOwn('signal') ? undefined : signalAt(draft, model, node);
    const added = [
      ...(isUnpiped && isShell && !hasOwn('shell') ? ['shell: true'] : []),
      ...(isUnlimited ? ['maxBuffer: Infinity'] : []),
      ...(signal ? [signalProperty(signal)] : []),
    ];
    const needsList = !isPlain && !hasList && (isUnpiped || !isShell) && (options !== undefined || added.length > 0);
    if (needsList) draft.wrap(node.arguments[0]!, '', ', []');
    editOptions(draft, node, index, added, isUnpiped ? undefined : 'stdio');
    const isAwaited = isPlain && !ts.isExpressionStatement(consumerOf(node));
    if (isAwaited) {
      const decoding = decodingOf(node);
      if (decoding) draft.replaceRange(node, { start: node.end, end: decoding.end }, '');
      takeField(draft, node, 'stdout');
    }
    return { name: callee, isAwaited, isCancelled: signal !== undefined };
  };
  return { site, caveat, write };
}
