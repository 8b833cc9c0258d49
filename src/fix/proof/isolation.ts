// The third condition of a safe fix: all code of the request is on a whitelist, and so shares nothing with another.
import { contains } from '../../analysis/places.js';
import { isSynchronousMethod, purityOf } from '../../catalog/purity.js';
import type { JsModel } from '../../handlers/model.js';
import { calleeText } from '../../javascript/language/names.js';
import { firstTokenOf } from '../../project/tokens.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind } from '../../syntax/by-kind.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { isVariableName } from '../../syntax/mentions.js';
import {
  consumerOf,
  isAsync,
  isFunctionNode,
  isOperation,
  isWritten,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { takerOf } from '../async/chain/consumers.js';
import { placeIn } from '../kit/place.js';
import { pausesIn } from '../loops/pauses.js';
import { excludedBy } from '../references/branches.js';
import { definitionOf, functionOf, pathOf, valueOf } from '../references/definitions.js';
import { isAccess, memberName, outermost, rootOf } from '../references/mentions.js';
import { processFilesOf } from '../references/processes.js';
import { SAFE, unproven, type Verdict } from '../verdict.js';
import { callersOf, isAwaitedAtOnce, type CallPaths } from './callers.js';
import { cannotChange, functionOfRecord, isPrimitive } from './constants.js';
import { effectOf, keysOf } from './effects.js';
import { sourcesOf } from './spellings.js';
import { commutes, hasConstantEnvironment } from './writers.js';

/** The syntax that does nothing by itself beyond computing with its parts. Operators are tokens, and all allowed. */
const kindOf = byKind({
  plain: [
    ...['Block', 'EmptyStatement', 'ExpressionStatement', 'IfStatement', 'ReturnStatement', 'ThrowStatement'],
    ...['VariableStatement', 'VariableDeclarationList', 'VariableDeclaration', 'Parameter', 'BindingElement'],
    ...['ObjectBindingPattern', 'ArrayBindingPattern', 'OmittedExpression', 'ComputedPropertyName'],
    ...['ForStatement', 'ForOfStatement', 'ForInStatement', 'WhileStatement', 'DoStatement', 'LabeledStatement'],
    ...['BreakStatement', 'ContinueStatement', 'SwitchStatement', 'CaseBlock', 'CaseClause', 'DefaultClause'],
    ...['TryStatement', 'CatchClause', 'FunctionDeclaration', 'FunctionExpression', 'ArrowFunction'],
    ...['BinaryExpression', 'PrefixUnaryExpression', 'PostfixUnaryExpression', 'ConditionalExpression'],
    ...['TypeOfExpression', 'VoidExpression', 'DeleteExpression', 'AwaitExpression', 'ParenthesizedExpression'],
    ...['AsExpression', 'SatisfiesExpression', 'NonNullExpression', 'TypeAssertionExpression'],
    ...['TemplateExpression', 'TemplateSpan', 'ArrayLiteralExpression', 'SpreadElement', 'ObjectLiteralExpression'],
    ...['PropertyAssignment', 'ShorthandPropertyAssignment', 'SpreadAssignment', 'CallExpression', 'NewExpression'],
    ...['PropertyAccessExpression', 'ElementAccessExpression'],
  ] as (keyof typeof TS.SyntaxKind)[],
  ofError: ['ClassDeclaration', 'HeritageClause', 'ExpressionWithTypeArguments', 'Constructor', 'PropertyDeclaration'],
  self: ['ThisKeyword', 'SuperKeyword'],
  type: ['TypeAliasDeclaration', 'InterfaceDeclaration', 'TypeParameter'],
});

/** The options that leave a request a plain read. */
const READ_OPTIONS = new Set([
  'headers',
  'params',
  'signal',
  'timeout',
  'timeoutErrorMessage',
  'redirect',
  'responseType',
]);

const callAt = (callee: TS.Node): TS.CallExpression | TS.NewExpression | undefined => {
  const use = outermost(callee);
  return ts.isCallOrNewExpression(use.parent) && use.parent.expression === use ? use.parent : undefined;
};

/** The members that lead from a request's own value to one that all requests share. */
const SHARED_MEMBER = /^(?:constructor|prototype|__proto__)$/;

/** Whether a function, class or schema is only put to work here. It is an object too, in which state could be kept. */
function isOnlyCalled(model: JsModel, use: TS.Node): boolean {
  const [user, taker] = [consumerOf(use), takerOf(outermost(use))];
  if (callAt(use) || ts.isHeritageClause(user) || isOperation(user, ts.SyntaxKind.InstanceOfKeyword)) return true;
  if (isAccess(user)) return callAt(user) !== undefined;
  return ts.isCallExpression(taker) && (isAccess(taker.expression) || pathOf(model, taker.expression) !== undefined);
}

/** Walks the code that a request can run. Each method gives the first thing that is not on the whitelist. */
class Whitelist {
  /** The functions, classes and schemas to walk. The set grows as they are met. */
  readonly #roots = new Set<TS.Node>();
  #root!: TS.Node;
  #skipped: readonly TS.Node[] = [];

  constructor(
    private readonly model: JsModel,
    private readonly callPaths: CallPaths,
    private readonly replaced: readonly TS.Node[],
  ) {}

  /** `excluded` is code of the handler that these requests do not run. */
  check(handler: TS.Node, excluded: readonly TS.Node[], others: readonly TS.Node[]): Verdict {
    for (const root of [handler, ...others]) this.#roots.add(root);
    for (const root of this.#roots) {
      this.#root = root;
      this.#skipped = [...this.replaced, ...pausesIn(root), ...(root === handler ? excluded : [])];
      const failure = this.#walk(root);
      if (failure) return failure;
    }
    return SAFE;
  }

  #fail(what: string, node: TS.Node): Verdict {
    return unproven(`the request ${what} at ${placeIn(this.model.project, node)}`);
  }

  #walk(node: TS.Node): Verdict | undefined {
    const kind = kindOf(node);
    const isType = ts.isTypeNode(node) && (node.parent as { type?: TS.Node }).type === node;
    if (kind === 'type' || isType || this.#skipped.includes(node)) return undefined;
    if (ts.isTypeNode(node) && ts.isCallOrNewExpression(node.parent) && node.parent.typeArguments?.includes(node))
      return undefined;
    if (SHARED_MEMBER.test(literalName(node) ?? '') && !ts.isConstructorDeclaration(node.parent))
      return this.#fail(`reaches a shared object by \`${literalName(node)}\``, node);
    if (ts.isIdentifier(node)) return isVariableName(node) ? this.#name(node) : undefined;
    if (ts.isMetaProperty(node) && node.name.text === 'meta') return undefined;
    if (node === this.#root && ts.isMethodDeclaration(node) && ts.isObjectLiteralExpression(node.parent))
      return ts.forEachChild(node, (child) => this.#walk(child));
    const isOfError = kind === 'ofError' || kind === 'self';
    if (isOfError ? !ts.isClassDeclaration(this.#root) : kind === undefined && !isPlainToken(node))
      return this.#fail(
        `uses \`${node.getSourceFile().text.slice(node.getStart(), firstTokenOf(node).end)}\`, which is not on the whitelist,`,
        node,
      );
    if (isFunctionNode(node) && node !== this.#root && isAsync(node))
      return this.#fail('makes an async function, which may run beside it,', node);
    const failure = ts.isCallExpression(node) ? this.#method(node) : undefined;
    return failure ?? ts.forEachChild(node, (child) => this.#walk(child));
  }

  /** The request's own values hold nothing shared, so any method will do, unless it leaves a promise pending. */
  #method(call: TS.CallExpression): Verdict | undefined {
    const callee = unwrap(call.expression);
    if (!isAccess(callee) || definitionOf(this.model, callee) || isAwaitedAtOnce(call)) return undefined;
    if (isSynchronousMethod(memberName(callee) ?? '') || this.#isSchema(callee) || functionOfRecord(this.model, callee))
      return undefined;
    return this.#fail(`calls \`${calleeText(call)}\`, which is not on the whitelist,`, call);
  }

  #isSchema(expression: TS.Expression, depth = 0): boolean {
    const definition = definitionOf(this.model, rootOf(expression));
    if (!definition || 'module' in definition) return false;
    if ('path' in definition) return this.model.catalog.api(definition.path).schema === true;
    const value = depth < 8 ? valueOf(this.model.project, definition.declaration) : undefined;
    return value !== undefined && ts.isCallExpression(value) && this.#isSchema(value, depth + 1);
  }

  #name(name: TS.Identifier): Verdict | undefined {
    const own = declarationOf(name);
    if (own && contains(this.#root, own) && own !== this.#root) return this.#context(name, own);
    if (own === name.parent && !ts.isShorthandPropertyAssignment(name.parent)) return undefined;
    let use: TS.Expression = name;
    for (let outer; isAccess((outer = outermost(use).parent)) && outer.expression === outermost(use); use = outer) {
      // Past a setting, members are those of a string.
      if (!definitionOf(this.model, outer) || /^process\.env\./.test(pathOf(this.model, use) ?? '')) break;
    }
    const definition = definitionOf(this.model, use);
    if (definition && !isWritten(outermost(use))) {
      if ('path' in definition) return this.#library(use, definition.path);
      if ('declaration' in definition && this.#admits(use, definition.declaration)) return undefined;
    }
    return this.#fail(`uses \`${use.getText()}\`, which other requests share,`, use);
  }

  /** A handler's context may only hand its signal to a library: a request that looks at it could now see it abort. */
  #context(name: TS.Identifier, declaration: TS.Declaration): Verdict | undefined {
    const parameter = wholeOf(declaration);
    if (!ts.isParameter(parameter) || (declaration === name.parent && !ts.isShorthandPropertyAssignment(name.parent)))
      return undefined;
    const index = parameter.parent.parameters.indexOf(parameter);
    const isContext = this.model.callsTo(parameter.parent).some(({ via, callee: { args } }) => {
      const given = parameter.dotDotDotToken ? args.slice(index).flat() : (args[index] ?? []);
      return given.some((it) => it.kind === 'library' && (via === 'handler' || it.path.startsWith('mcp.')));
    });
    // A wrapper hands it to its handler, which is judged in the same way.
    const call = ts.isSpreadElement(name.parent) ? name.parent.parent : name.parent;
    if (!isContext || this.callPaths.callees.has(call)) return undefined;
    let use: TS.Node = name;
    while (isAccess(use.parent)) use = use.parent;
    const last = isAccess(use) ? memberName(use) : literalName((declaration as TS.BindingElement).propertyName ?? name);
    const taker = takerOf(use);
    const isHandedOn = last === 'signal' && ts.isCallExpression(taker) && pathOf(this.model, taker.expression);
    return isHandedOn ? undefined : this.#fail(`uses its context, as \`${use.getText()}\`,`, use);
  }

  /** Whether a use of something that is declared outside the request is harmless, once its code has been walked. */
  #admits(use: TS.Expression, declaration: TS.Declaration): boolean {
    const { model } = this;
    const method = functionOfRecord(model, use.parent);
    const [fn, call] = [method ?? functionOf(model.project, declaration), callAt(method ? use.parent : use)];
    if (ts.isParameter(declaration)) return this.#admitsParameter(declaration, call);
    if (fn) {
      this.#roots.add(fn);
      if (isAsync(fn)) return call !== undefined && isAwaitedAtOnce(call);
      return !fn.asteriskToken && (method !== undefined || !isAccess(consumerOf(use))) && isOnlyCalled(model, use);
    }
    if (ts.isClassDeclaration(declaration)) {
      if (!isOperation(consumerOf(use), ts.SyntaxKind.InstanceOfKeyword)) this.#roots.add(declaration);
      return !isAccess(consumerOf(use)) && isOnlyCalled(model, use);
    }
    const isSchema = this.#isSchema(use);
    if (isSchema) this.#roots.add(valueOf(model.project, declaration)!);
    return isSchema ? isOnlyCalled(model, use) : cannotChange(model, declaration);
  }

  /** A wrapper's parameter is the handler that it was given, or a primitive such as that handler's name. */
  #admitsParameter(parameter: TS.ParameterDeclaration, call: TS.Node | undefined): boolean {
    const wrapped = call && this.callPaths.callees.get(call);
    for (const fn of wrapped ?? []) this.#roots.add(fn);
    const sources = sourcesOf(this.model, parameter);
    return sources !== undefined && (wrapped !== undefined || sources.every((it) => isPrimitive(this.model, it)));
  }

  #library(use: TS.Expression, path: string): Verdict | undefined {
    const { model } = this;
    const [api, call, purity] = [model.catalog.api(path), callAt(use), purityOf(path)];
    const failure = (verdict: Verdict): Verdict | undefined => (verdict.safe ? undefined : verdict);
    if (/^process\.(?:env\.|cwd$)/.test(path) || (path === 'process.env' && ts.isSpreadAssignment(consumerOf(use))))
      return failure(hasConstantEnvironment(model, use));
    if (api.clock && !(call && ts.isNewExpression(call) && call.arguments?.length))
      return this.#fail('reads the clock', use);
    const isPatched = model.usesOf(path).some(({ kind }) => kind === 'write');
    const isObject = api.clock ?? api.schema ?? purity === 'object';
    if (!isPatched && (purity === 'primitive' || (isObject && isOnlyCalled(model, use)))) return undefined;
    const user = call && consumerOf(call);
    const pending = user && isAccess(user) && memberName(user) === 'catch' ? consumerOf(user) : call;
    if (!isPatched && call && pending && ts.isCallExpression(call) && (api.blocks ?? isAwaitedAtOnce(pending))) {
      if (purity || this.#isPlainRead(call, path)) return undefined;
      if (api.file ?? api.process) return failure(commutes(model, call, effectOf(model, call, path)));
    }
    return this.#fail(`uses \`${use.getText()}\`, which is not known to be free of effects,`, use);
  }

  #isPlainRead(call: TS.CallExpression, path: string): boolean {
    const { request } = this.model.catalog.api(path);
    if (!request || request.navigates || !/^(?:GET|HEAD)$/.test(request.method ?? 'GET')) return false;
    const [address] = call.arguments;
    const isRecord = address !== undefined && ts.isObjectLiteralExpression(unwrap(address));
    const options = call.arguments.slice(isRecord ? 0 : 1);
    return options.every((it) => keysOf(this.model, it)?.every((key) => READ_OPTIONS.has(key)));
  }
}

const OTHER_KEYWORDS = new Set(['import', 'static', 'accessor']);

const isPlainToken = (node: TS.Node): boolean => ts.isToken(node) && !OTHER_KEYWORDS.has(node.getText());

/** The functions by which schemas convert their input. They run for a request, and may hand it anything. */
function conversionsBeside(model: JsModel, handler: TS.Node): TS.Node[] {
  const calls = processFilesOf(model, handler.getSourceFile()).flatMap((file) => {
    const source = model.project.source(file);
    return source ? ['transform', 'preprocess'].flatMap((name) => outlineOf(source).calls.get(name) ?? []) : [];
  });
  const isOfSchema = (call: TS.Node): boolean =>
    model.eventsAt(call).some((it) => it.kind === 'library' && it.api.schema);
  return calls.filter(isOfSchema).flatMap((call) => call.arguments?.[0] ?? []);
}

/** Whether the requests that reach these places of a handler are isolated. `replaced` is code that the fix removes. */
export function isIsolated(
  model: JsModel,
  handler: TS.FunctionLikeDeclaration,
  callPaths: CallPaths,
  replaced: readonly TS.Node[],
): Verdict {
  const callers = callersOf(model, handler);
  const runsOnce = 'calls' in callers && callers.calls.length === 0;
  const [first = [], ...others] = runsOnce ? callPaths.entries.get(handler)!.map(excludedBy) : [];
  const excluded = first.filter((node) => others.every((list) => list.some((it) => contains(it, node))));
  return new Whitelist(model, callPaths, replaced).check(handler, excluded, conversionsBeside(model, handler));
}
