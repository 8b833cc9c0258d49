import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { consumerOf, enclosingFunction, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { CHANGES, methodOf } from './changes.js';
import { callSitesOf } from './concurrent.js';
import { dottedName, isAccess, memberName } from './mentions.js';

/** Methods whose result is, or holds, a part of their receiver. */
const GIVES_PART = /^(?:get|at|find|findLast|filter|slice|values|entries|concat|flat|sort|toSorted|pop|shift|next)$/;
/** Methods whose result is, or holds, what their callback gives. */
const GIVES_ANSWERS = /^(?:map|flatMap|reduce|then)$/;

/** An expression that makes an object out of other things. */
type Literal = TS.ObjectLiteralExpression | TS.ArrayLiteralExpression | TS.CallExpression;

const isCopy = (node: TS.Node): node is TS.CallExpression =>
  ts.isCallExpression(node) && dottedName(node.expression) === 'Object.assign';

function addMembers(members: TS.Expression[], literal: Literal, name: string | undefined): void {
  if (ts.isObjectLiteralExpression(literal)) {
    for (const it of literal.properties) {
      if (ts.isSpreadAssignment(it)) members.push(it.expression);
      else if (name !== undefined && literalName(it.name) !== name) continue;
      else if (ts.isPropertyAssignment(it)) members.push(it.initializer);
      else if (ts.isShorthandPropertyAssignment(it)) members.push(it.name);
    }
  } else if (ts.isCallExpression(literal)) members.push(...literal.arguments);
  else if (name === undefined || /^\d+$/.test(name)) for (const element of literal.elements) members.push(element);
}

/** Follows a value back to the expressions that it may be, or be a part of. */
export class Origins {
  readonly #sources = new Map<TS.Node, readonly TS.Expression[]>();
  readonly #literals = new Map<TS.Node, readonly Literal[]>();

  constructor(private readonly model: Model) {}

  /** What the literals behind some expressions were given as a member. A shallow copy shares its members. */
  membersOf(owners: readonly TS.Expression[], name: string | undefined): TS.Expression[] {
    const members: TS.Expression[] = [];
    for (const owner of owners) for (const literal of this.#literalsOf(owner)) addMembers(members, literal, name);
    return members;
  }

  #literalsOf(expression: TS.Expression): readonly Literal[] {
    const node = unwrap(expression);
    if (ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node) || isCopy(node)) return [node];
    const subject = ts.isIdentifier(node) ? declarationOf(node) : node;
    if (!subject) return [];
    return memo(this.#literals, subject, () => {
      if (subject !== node && !enclosingFunction(subject)) return [];
      this.#literals.set(subject, []);
      const sources = isAccess(node)
        ? this.membersOf([node.expression], memberName(node))
        : subject === node
          ? this.sourcesOf(node)
          : this.sourcesOfLocal(subject as TS.NamedDeclaration);
      if (sources.length === 0) return [];
      return sources.length === 1
        ? this.#literalsOf(sources[0]!)
        : [...new Set(sources.flatMap((it) => this.#literalsOf(it)))];
    });
  }

  #returnedAt(node: TS.Node, withCallbacks = false): TS.Expression[] {
    const returned = new Set<TS.Expression>();
    for (const event of this.model.eventsAt(node)) {
      if (event.kind !== 'call' || !(withCallbacks || event.via === 'direct')) continue;
      for (const it of event.callee.returns) returned.add(it.node);
    }
    return [...returned];
  }

  sourcesOf(node: TS.Expression): TS.Expression[] {
    if (isAccess(node)) return [node.expression, ...this.#returnedAt(node)];
    if (ts.isAwaitExpression(node) || ts.isSpreadElement(node)) return [node.expression];
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isBinaryExpression(node)) {
      return /^(?:\?\?|\|\||&&)=?$|^=$/.test(ts.tokenToString(node.operatorToken.kind)!) ? [node.left, node.right] : [];
    }
    if (!ts.isCallExpression(node)) return [];
    const method = methodOf(node);
    if (/^(?:Object\.(?:values|entries)|Array\.from)$/.test(dottedName(node.expression)))
      return node.arguments.slice(0, 1);
    const returned = this.#returnedAt(node, GIVES_ANSWERS.test(method?.name ?? ''));
    if (returned.length > 0 || !method || !GIVES_PART.test(method.name)) return returned;
    const isItem = /^(?:at|find|findLast|pop|shift)$/.test(method.name);
    return [method.receiver, ...(isItem ? this.membersOf([method.receiver], undefined) : [])];
  }

  /** What a local is given, and what it is put into. */
  sourcesOfLocal(local: TS.NamedDeclaration): readonly TS.Expression[] {
    return memo(this.#sources, local, () => this.#findSources(local));
  }

  #findSources(local: TS.NamedDeclaration): TS.Expression[] {
    const declaration = wholeOf(local);
    if (ts.isParameter(declaration)) {
      const index = declaration.parent.parameters.indexOf(declaration);
      const passed = callSitesOf(this.model, declaration.parent).flatMap((call) => {
        if (!ts.isCallOrNewExpression(call)) return [];
        const isCallback = call.arguments?.some((it) => unwrap(it) === declaration.parent);
        return (isCallback && ts.isCallExpression(call) ? methodOf(call)?.receiver : call.arguments?.[index]) ?? [];
      });
      return declaration.initializer ? [...passed, declaration.initializer] : passed;
    }
    if (!ts.isVariableDeclaration(declaration) || !local.name || !ts.isIdentifier(local.name)) return [];
    const loop = declaration.parent.parent;
    const given = ts.isForOfStatement(loop) ? loop.expression : declaration.initializer;
    const isMade =
      given && (ts.isObjectLiteralExpression(given) || ts.isArrayLiteralExpression(given) || ts.isNewExpression(given));
    const isSettled = !isMade && ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
    const linked = (isSettled ? [] : referencesTo(local.name)).flatMap((reference) => {
      const user = consumerOf(reference);
      if (isOperation(user, ts.SyntaxKind.EqualsToken))
        return user.left === reference ? user.right : isMade ? user.left : [];
      const method = isMade && ts.isCallExpression(user) ? methodOf(user) : undefined;
      return method && CHANGES.test(method.name) ? method.receiver : [];
    });
    return [...(given ? [given] : []), ...linked];
  }
}
