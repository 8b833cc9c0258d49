import { lastMemberOf, rootOf as rootOfPath } from '../../catalog/paths.js';
import { OLD_SPELLING, twinOf, type Twin } from '../../catalog/twins.js';
import type { LibraryCall } from '../../flow/types.js';
import { definedPart, merge, NOTHING, numbersOf } from '../../flow/values.js';
import { calleeText } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { nameOf } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { modulesOf } from '../../queries/dispatchers.js';
import { optionOf } from '../../queries/options.js';
import { declarationAt, declarationOf, wholeOf } from '../../syntax/declarations.js';
import { consumerOf, literalName, unwrap } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { globalAt, namesVariable } from '../kit/names.js';
import { addArgument, addProperty, literalIn, propertyIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced, quoted } from '../kit/style.js';
import { frameOf, wait } from './chain.js';
import { importOf, isAccess, loadedBy, memberName, rootOf } from './mentions.js';
import { testThatMocks } from './mocks.js';
import { mayShareProcess } from './modules.js';
import { hasOption, openerOf } from './resources.js';
import { sitesIn } from './sites.js';
import { IGNORE_MISSING, IN_TURN, SUPPORT_TWINS } from './support.js';
import { isCompiledBody } from './waits.js';
import { mayWriteList } from './written-data.js';

/** How one blocking call is rewritten. */
export interface Rewrite {
  twin: Twin;
  caveat: string | undefined;
  /** Writes the call and, unless it is `detached`, its `await`. Tells whether it still names what it named before. */
  write(draft: Draft, inTurn: boolean, detached?: boolean): boolean;
}

const MAKES_REQUIRE = /^(?:node:)?module$/;

/** The module that a chain of members asks of `getBuiltinModule`, or of what `createRequire` gave. */
function requestedIn(expression: TS.Expression): string | undefined {
  const node = unwrap(expression);
  if (isAccess(node)) return requestedIn(node.expression);
  if (!ts.isCallExpression(node) || !node.arguments[0] || !ts.isStringLiteralLike(node.arguments[0])) return undefined;
  const isLoader =
    node.expression.getText().endsWith('getBuiltinModule') || MAKES_REQUIRE.test(moduleOf(node.expression) ?? '');
  return isLoader ? node.arguments[0].text : undefined;
}

/** The module from which a callee comes, straight or through constants; empty for a global. */
function moduleOf(callee: TS.Expression): string | undefined {
  const requested = requestedIn(callee);
  if (requested !== undefined) return requested;
  const root = rootOf(callee);
  if (!ts.isIdentifier(root) || root.text === 'require') return loadedBy(callee);
  const declaration = declarationOf(root);
  if (!declaration) return '';
  const variable = wholeOf(declaration);
  const isConstant = ts.isVariableDeclaration(variable) && ts.getCombinedNodeFlags(variable) & ts.NodeFlags.Const;
  return importOf(root)?.specifier ?? (isConstant && variable.initializer ? moduleOf(variable.initializer) : undefined);
}

/** `const gzipAsync = promisify(gzip)`, once a file. */
function promisified(
  draft: Draft,
  call: TS.Node,
  module: string,
  twin: Twin,
  owner: TS.Expression | undefined,
): string {
  const source = call.getSourceFile();
  const root = owner && rootOf(owner);
  const isInHeader =
    root && ts.isIdentifier(root) && ['*', 'default'].some((it) => draft.imported(source, module, it) === root.text);
  const target = isInHeader
    ? `${owner.getText()}.${twin.name}`
    : draft.import(source, module, twin.name, twin.name, `${twin.name}WithCallback`);
  const value = `${draft.import(source, 'util', 'promisify')}(${target})`;
  const known = source.statements
    .flatMap((it) => (ts.isVariableStatement(it) && it.end <= call.pos ? it.declarationList.declarations : []))
    .filter((it) => it.initializer && unwrap(it.initializer).getText() === value)
    .find((it) => declarationAt(call, it.name.getText()) === it);
  if (known) return known.name.getText();
  const names = declared.get(draft) ?? declared.set(draft, new Map()).get(draft)!;
  const name = names.get(source.fileName + value) ?? draft.freshName(source, `${twin.name}Async`);
  names.set(source.fileName + value, name);
  const style = draft.styleAt(source);
  const parameters = `${globalAt(source, 'Parameters')}<typeof import(${quoted(module, style)}).${twin.name}Sync>`;
  const cast =
    style.typed && twin.resolves
      ? ` as (...args: ${parameters}) => ${globalAt(source, 'Promise')}<${twin.resolves}>`
      : '';
  draft.declare(source, `const ${name} = ${value}${cast}${style.semicolon}`);
  return name;
}

const declared = new WeakMap<Draft, Map<string, string>>();

function nameOfTwin(draft: Draft, call: TS.CallExpression, twin: Twin, module: string, path: string): string {
  const callee = unwrap(call.expression);
  const owner = isAccess(callee) && !path.endsWith('.native') ? callee.expression : undefined;
  if (twin.support) return draft.helper(call, SUPPORT_TWINS.get(twin.name)!);
  if (twin.promisify) return promisified(draft, call, module, twin, owner);
  const home = twin.module ?? module;
  const known =
    twin.module &&
    (draft.imported(call, home, twin.name) ??
      withMember(draft.imported(call, home, 'default') ?? draft.imported(call, home, '*'), twin.name));
  if (known) return known;
  const member = twin.member ?? twin.name;
  if (owner) return member ? `${owner.getText()}.${member}` : owner.getText();
  if (twin.onDefault) return `${draft.import(call, home, 'default', 'fs', 'fsExtra')}.${twin.name}`;
  const wish =
    twin.name === 'default' ? home.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()) : twin.name;
  return draft.import(call, home, twin.name, wish, `${wish}Async`);
}

const withMember = (owner: string | undefined, name: string): string | undefined => owner && `${owner}.${name}`;

/** The argument that is nothing but `{ option: false }`. */
function soleOption(call: TS.CallExpression, option: string): TS.Expression {
  const literal = literalIn(call.arguments[1]);
  const property = literal?.properties.length === 1 ? propertyIn(literal, option) : undefined;
  if (!property || !/false$/.test(property.getText())) throw new Blocked(`the asynchronous form ignores \`${option}\``);
  return call.arguments[1]!;
}

function closeStdin(
  draft: Draft,
  call: TS.CallExpression,
  calls: readonly LibraryCall[],
  options: readonly string[],
): void {
  if (options.some((name) => optionOf(calls[0]!, name).length > 0)) return;
  const style = draft.styleAt(call);
  const property = `${options[0]}: ${quoted('', style)}`;
  const literal = literalIn(call.arguments.at(-1));
  if (literal) addProperty(draft, literal, property);
  else addArgument(draft, call, call.arguments.length, braced([property], style));
}

const isPlainObject = (calls: readonly LibraryCall[], position: number): boolean =>
  merge(calls.map(({ args }) => args[position] ?? NOTHING)).some(
    (atom) => atom.kind === 'object' && atom.shape === 'plain',
  );

function isAny(node: TS.Expression): boolean {
  const { type } = ((ts.isIdentifier(node) ? declarationOf(node) : undefined) ?? node) as Partial<TS.AsExpression>;
  return type?.kind === ts.SyntaxKind.AnyKeyword;
}

/** Throws `Blocked` where the call has no asynchronous form that keeps its contract. */
export function rewriteOf(model: Model, node: TS.Node): Rewrite {
  const calls = sitesIn(model).blocking.get(node)!;
  const { path } = calls[0]!.callee;
  const usual = twinOf(path);
  if (!usual || !ts.isCallExpression(node))
    throw new Blocked(`\`${calleeText(node)}\` has no asynchronous form that gives the same`);
  const callee = unwrap(node.expression);
  const module = usual.method ? '' : moduleOf(callee);
  const isAlone = model.eventsAt(node).every((it) => it.kind === 'library' && it.callee.path === path);
  const isOwn =
    module !== undefined &&
    !MAKES_REQUIRE.test(module) &&
    (module !== '' || isAccess(callee)) &&
    model.project.resolve(module, node.getSourceFile().fileName) === undefined;
  const isDirect =
    !isAccess(callee) || !/^(?:call|apply)$/.test(literalName((callee as TS.PropertyAccessExpression).name) ?? '');
  const isSpelled =
    !node.arguments.some(ts.isSpreadElement) && !ts.isOptionalChain(node) && !IS_VISIT.test(calleeText(node));
  if (!isAlone || !isOwn || !isDirect || !isSpelled)
    throw new Blocked(`\`${calleeText(node)}\` is called indirectly, and may be replaced`);

  const spelled = isAccess(callee) ? memberName(callee) : ts.isIdentifier(callee) ? importOf(callee)?.name : undefined;
  const isOld = OLD_SPELLING.test(spelled ?? '') && spelled !== lastMemberOf(path);
  if (isOld) throw new Blocked(`the asynchronous form of \`${calleeText(node)}\` depends on its version`);

  const first = definedPart(merge(calls.map(({ args }) => args[0] ?? NOTHING)));
  const isStream = numbersOf(first).length > 0 || /\.fd$/.test(node.arguments[0]?.getText() ?? '');
  if (rootOfPath(path).startsWith('fs') && isStream) throw new Blocked('it uses a descriptor that other code shares');
  const forList = usual.forList && calls.some((it) => mayWriteList(model, it)) ? usual.forList : undefined;
  const twin = (openerOf(first) ? usual.forDescriptor : forList) ?? usual;
  const difference = usual.differs?.find(
    ({ option, fatal }) =>
      option === undefined || calls.some((it) => (fatal ? optionOf(it, option).length > 0 : hasOption(it, option))),
  );
  if (difference?.fatal) throw new Blocked(difference.how);
  const { missingOption, field } = twin;
  const dropped =
    missingOption && calls.some((it) => optionOf(it, missingOption).length > 0)
      ? soleOption(node, missingOption)
      : undefined;
  const last = node.arguments.length - 1;
  if (node.arguments.length < (twin.fewestArguments ?? (twin.arity ?? 0) - 1))
    throw new Blocked('the asynchronous form takes other arguments');
  if (twin.closeStdin && last > 0 && !literalIn(node.arguments[last]) && (last > 1 || isPlainObject(calls, last))) {
    throw new Blocked("its options are made elsewhere, and the child's stdin must be closed");
  }

  const takesList = twin.support && calls[0]!.api.process?.shell === 'option';
  const lacksList = takesList && isPlainObject(calls, 1);
  if (lacksList && calls.some((it) => it.args[1]?.some((atom) => atom.kind === 'object' && atom.shape === 'array'))) {
    throw new Blocked('its second argument is a list for some callers, and options for others');
  }

  const write = (draft: Draft, inTurn: boolean, detached = false): boolean => {
    const name = twin.method
      ? `${(callee as TS.PropertyAccessExpression).expression.getText()}.${twin.name}`
      : nameOfTwin(draft, node, twin, module, path);
    if (inTurn && twin.method) draft.wrap(node, `${draft.helper(node, IN_TURN)}(() => `, ')()');
    // With options of type `any`, the synchronous call has the type of its first overload, which gives text.
    const isUntyped = twin.support && calls[0]!.api.process && last > 0 && isAny(node.arguments[last]!);
    const encoding = isUntyped ? '<BufferEncoding>' : '';
    draft.replace(
      node.expression,
      (inTurn && !twin.method ? `${draft.helper(node, IN_TURN)}(${name})` : name) + encoding,
    );
    if (lacksList) addArgument(draft, node, 1, '[]');
    if (node.arguments.length < (twin.arity ?? 0)) addArgument(draft, node, last + 1, 'null');
    if (twin.closeStdin) closeStdin(draft, node, calls, twin.closeStdin);
    if (dropped) {
      draft.replaceRange(node, { start: node.arguments[0]!.end, end: dropped.end }, '');
      draft.wrap(node, '', `.catch(${draft.helper(node, IGNORE_MISSING)})`);
    }
    if (field && !ts.isExpressionStatement(consumerOf(node))) {
      draft.wrap(node, `(${isCompiledBody(frameOf(node)) ? 'yield' : 'await'} `, `).${field}`);
    } else if (!detached) wait(draft, node);
    return namesVariable(name, rootOf(callee).getText());
  };
  const test = difference ? undefined : testThatMocks(model.project, node.getSourceFile().fileName, module, path);
  const mocked = test && `the test ${nameOf(test)} mocks \`${calleeText(node)}\`, and would now make the real call`;
  return { twin, caveat: difference?.how ?? mocked ?? caveatOfErrors(model, node, twin), write };
}

/** An error may travel far before it is looked at, so any module of the server counts. */
function caveatOfErrors(model: Model, node: TS.Node, { changedErrors }: Twin): string | undefined {
  if (!changedErrors) return undefined;
  for (const module of modulesOf(model).keys()) {
    const { text, fileName } = module.getSourceFile();
    const [word] = changedErrors.exec(text) ?? [];
    if (word && mayShareProcess(model.project, node, module))
      return `${nameOf(fileName)} looks for \`${word}\`, in which the errors of the asynchronous form differ`;
  }
  return undefined;
}

/** `paths.filter(existsSync)` has its finding at the method. */
const IS_VISIT = /(?:^|\.)(?:map|flatMap|filter|find|findIndex|some|every|forEach|then)$/;
