// Turns the expression in a test into a term of the core's evaluator.

import { allOf, anyOf, literal, negated } from '../../analysis/conditions/paths.js';
import { idOf } from '../../analysis/domain/code.js';
import { onlyConstant } from '../../analysis/domain/values.js';
import { fileOf } from '../../analysis/places.js';
import type { Call, Comparison, Storage, Summary, SymbolTerm, Term, Write } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { callsGlobal, callsMethod, isNegation, lastNameOf, literalOf, referenceOf } from '../../syntax/expressions.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, enclosingFunction, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { expressionOf, nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import type { JsMemory } from '../machine.js';

/** The variable or the member that an expression assigns or reads. */
export const storageOf: (expression: TS.Expression) => Storage | undefined = perObject((expression) => {
  const node = unwrap(expression);
  if (ts.isPropertyAccessExpression(node)) {
    const key = `${idOf(node.getSourceFile())} ${referenceOf(node) ?? idOf(node)}`;
    return { key, name: node.name.text, isInitialised: false };
  }
  const declaration = ts.isIdentifier(node) && declarationOf(node);
  if (!declaration) return undefined;
  const first = ts.isVariableDeclaration(declaration) ? declaration.initializer : node;
  const written = first && literalOf(first);
  const isInitialised = first !== undefined && !(written && (written.value ?? null) === null);
  return { key: `${idOf(declaration)}`, name: node.text, isInitialised };
});

const MAX_EXITS = 24;
const SEARCHES = ['some', 'find', 'findLast'];
const NO_VALUE = { kind: 'constant', value: undefined } as const;

const memberTerm = (owner: Term, name: string): Term => ({ kind: 'member', owner, name });

function withDefault(value: Term, fallback: Term): Term {
  const isUnset: Term = { kind: 'compare', operator: '==', left: value, right: NO_VALUE };
  return eitherTerm(isUnset, fallback, value);
}

const eitherTerm = (test: Term, whenTrue: Term, whenFalse: Term): Term => ({
  kind: 'choice',
  options: [
    { when: test, value: whenTrue },
    { when: negated(test), value: whenFalse },
  ],
});

const MAX_CALLEES = 200;

/** Whether a function, or one that it has called so far, may have assigned a member of this name. */
function assigns(summary: Summary, name: string): boolean {
  const reached = new Set([summary]);
  for (const { writes, events } of reached) {
    if (reached.size > MAX_CALLEES || writes.some(({ target }) => target.name === name)) return true;
    for (const event of events) if (event.kind === 'call') reached.add(event.callee);
  }
  return false;
}

/** Reads expressions as one summary ran them. */
export class Terms {
  constructor(
    private readonly memory: JsMemory,
    private readonly summary: Summary,
    private readonly reach: 'local' | 'project',
  ) {}

  ofTest(node: TS.Node): Term {
    if (ts.isCaseClause(node)) return this.#compare('===', node.parent.parent.expression, node.expression);
    const { parent } = node;
    const isCoalescing = ts.isBinaryExpression(parent) && node === parent.operatorToken;
    if (isCoalescing) return negated({ kind: 'compare', operator: '==', left: this.#of(parent.left), right: NO_VALUE });
    return ts.isCatchClause(node) ? this.#opaque(node) : this.#of(node as TS.Expression);
  }

  #in(summary: Summary): Terms {
    return new Terms(this.memory, summary, this.reach);
  }

  #opaque(node: TS.Node): SymbolTerm {
    return { kind: 'symbol', key: `${idOf(this.summary)} ${idOf(node)}` };
  }

  #compare(operator: Comparison['operator'], left: TS.Expression, right: TS.Expression): Term {
    return { kind: 'compare', operator, left: this.#of(left), right: this.#of(right) };
  }

  #of(expression: TS.Expression | undefined): Term {
    if (!expression) return NO_VALUE;
    const node = unwrap(expression);
    const written = literalOf(node);
    if (written) return literal(written.value);
    if (ts.isIdentifier(node)) return this.#variable(node);
    if (ts.isAwaitExpression(node)) return this.#of(node.expression);
    if (isNegation(node)) return negated(this.#of(node.operand));
    if (ts.isTypeOfExpression(node)) return { kind: 'typeof', operand: this.#of(node.expression) };
    if (ts.isBinaryExpression(node)) return this.#binary(node);
    if (ts.isConditionalExpression(node))
      return eitherTerm(this.#of(node.condition), this.#of(node.whenTrue), this.#of(node.whenFalse));
    if (ts.isCallExpression(node)) return this.#call(node);
    if (ts.isPropertyAccessExpression(node)) return this.#member(node, node.name.text);
    if (ts.isElementAccessExpression(node)) {
      const key = literalOf(node.argumentExpression);
      return key ? this.#member(node, String(key.value)) : this.#opaque(node);
    }
    if (ts.isObjectLiteralExpression(node)) return { kind: 'record', member: (name) => this.#property(node, name) };
    const isNamed = node.kind === ts.SyntaxKind.ThisKeyword || ts.isMetaProperty(node);
    return isNamed ? { ...this.#opaque(nodeOf(this.summary)), name: node.getText() } : this.#opaque(node);
  }

  #binary(node: TS.BinaryExpression): Term {
    const { left, right } = node;
    const operator = ts.tokenToString(node.operatorToken.kind);
    switch (operator) {
      case '&&':
      case '||':
        return { kind: operator === '&&' ? 'and' : 'or', operands: [this.#of(left), this.#of(right)] };
      case '??':
        return withDefault(this.#of(left), this.#of(right));
      case '===':
      case '==':
      case '<':
        return this.#compare(operator, left, right);
      case '!==':
      case '!=':
        return negated(this.#compare(operator === '!=' ? '==' : '===', left, right));
      case '>':
        return this.#compare('<', right, left);
      case '>=':
        return negated(this.#compare('<', left, right));
      case '<=':
        return negated(this.#compare('<', right, left));
      case 'in':
        return { ...this.#opaque(node), call: { callee: this.#of(right), args: [this.#of(left)] } };
      default:
        return this.#opaque(node);
    }
  }

  #member(node: TS.AccessExpression, name: string): Term {
    const isAssigned = this.memory.assignedProperties.has(name);
    if (isAssigned && this.reach === 'local' && assigns(this.summary, name)) return this.#opaque(node);
    return {
      kind: 'member',
      owner: this.#of(node.expression),
      name,
      storage: isAssigned && this.reach !== 'local' ? storageOf(node) : undefined,
    };
  }

  /** Undefined where other code may put something else there. */
  #property({ properties }: TS.ObjectLiteralExpression, name: string): Term | undefined {
    const last = properties.findLast((it) => ts.isSpreadAssignment(it) || literalName(it.name) === name);
    if (!last || this.memory.assignedProperties.has(name)) return undefined;
    if (ts.isShorthandPropertyAssignment(last)) return this.#of(last.name);
    return ts.isPropertyAssignment(last) ? this.#of(last.initializer) : undefined;
  }

  #call(node: TS.CallExpression): Term {
    if (callsGlobal(node, 'Boolean')) return negated(negated(this.#of(node.arguments[0])));
    const call = { callee: this.#of(node.expression), args: node.arguments.map((argument) => this.#of(argument)) };
    return { ...this.#opaque(node), call, definition: this.reach === 'local' ? undefined : () => this.#result(node) };
  }

  /** What a call gives: whatever its one callee returns, or for a search, nothing unless its callback agrees. */
  #result(node: TS.CallExpression): Term | undefined {
    const calls = this.summary.events.filter((event): event is Call => event.kind === 'call' && event.node === node);
    const returned = ({ callee }: Call): Term => ({
      kind: 'choice',
      options: callee.exits.map((exit) => ({ when: exit.condition, value: this.#in(callee).#of(expressionOf(exit)) })),
    });
    if (calls.length === 0 || calls.some(({ callee }) => callee.exits.length === 0 || callee.exits.length > MAX_EXITS))
      return undefined;
    if (calls.length === 1 && calls[0]!.via === 'direct') return returned(calls[0]!);
    if (callsMethod(node, 'filter')) return this.#list(node, anyOf(calls.map(returned)));
    return callsMethod(node, ...SEARCHES)
      ? allOf(anyOf(calls.map(returned)), this.#opaque(node.expression))
      : undefined;
  }

  /** A list that is empty unless `isFilled` holds. */
  #list(node: TS.Node, isFilled: Term): Term {
    const length = eitherTerm(isFilled, { kind: 'symbol', key: `length of ${this.#opaque(node).key}` }, literal(0));
    return { kind: 'record', member: (name) => (name === 'length' ? length : undefined) };
  }

  #variable(node: TS.Identifier): Term {
    const name = node.text;
    const declaration = declarationOf(node);
    if (!declaration) return { kind: 'symbol', key: name, name };
    const owner = this.#ownerOf(declaration);
    const key = owner ? this.#in(owner).#opaque(declaration).key : `${idOf(declaration)}`;
    const assigned = outlineOf(node.getSourceFile()).reassigned.get(declaration);
    const isFollowed = owner === this.summary && (!assigned || (assigned === 'locally' && this.#isFlag(node)));
    if (this.reach === 'local' && !isFollowed) return assigned ? this.#opaque(node) : { kind: 'symbol', key, name };
    const terms = owner && this.#in(owner);
    if (!assigned) return { kind: 'symbol', key, name, definition: terms && (() => terms.#declared(declaration)) };
    const storage = storageOf(node)!;
    if (assigned === 'elsewhere' || !terms || owner !== this.summary) return { kind: 'symbol', key, name, storage };
    const writes = owner.writes.filter(({ target, node: place }) => target.key === storage.key && place.pos < node.pos);
    const isInLoop = ts.findAncestor(
      node,
      (it) => outlineOf(it.getSourceFile()).assignedInLoop.get(it)?.has(name) ?? false,
    );
    if (isInLoop) return { ...this.#opaque(node), name };
    return {
      kind: 'symbol',
      key: `${key} ${writes.length}`,
      name,
      definition: () => this.#latest(declaration, writes),
    };
  }

  /** Whether all that has been assigned to a variable is `true` or `false`. */
  #isFlag(node: TS.Identifier): boolean {
    const key = storageOf(node)?.key;
    const writes = this.summary.writes.filter(({ target }) => target.key === key);
    return writes.length > 0 && writes.every(({ value }) => typeof onlyConstant(value)?.value === 'boolean');
  }

  /** The summary in which a variable lives. */
  #ownerOf(declaration: TS.Node): Summary | undefined {
    const owner = enclosingFunction(declaration);
    if (!owner) return this.memory.modules.get(fileOf(declaration))?.summary;
    const seen = new Set([this.summary]);
    for (const summary of seen) {
      if (summary.node === owner) return summary;
      if (summary.callers[0]) seen.add(summary.callers[0].summary);
    }
    return undefined;
  }

  /** The value of the last of these assignments that was made, or else the first value. */
  #latest(declaration: TS.Declaration, writes: readonly Write[]): Term {
    return writes.reduce(
      (earlier, write): Term => {
        const node = nodeOf(write);
        const assignment = consumerOf(node);
        const isPlain = isOperation(assignment, ts.SyntaxKind.EqualsToken);
        return eitherTerm(write.condition, isPlain ? this.#of(assignment.right) : this.#opaque(node), earlier);
      },
      this.#declared(declaration) ?? this.#opaque(declaration),
    );
  }

  #declared(declaration: TS.Node): Term | undefined {
    const { parent } = declaration;
    if (ts.isVariableDeclaration(declaration)) {
      if (ts.isForOfStatement(parent.parent)) return memberTerm(this.#of(parent.parent.expression), `*${idOf(parent)}`);
      if (ts.isCatchClause(parent) || ts.isForInStatement(parent.parent)) return undefined;
      const { initializer } = declaration;
      const isEmptyList = initializer && ts.isArrayLiteralExpression(initializer) && initializer.elements.length === 0;
      return isEmptyList ? this.#pushedTo(declaration) : this.#of(initializer);
    }
    if (!ts.isParameter(declaration) && !ts.isBindingElement(declaration)) return undefined;
    if (declaration.dotDotDotToken) return undefined;
    const given = ts.isParameter(declaration) ? this.#argument(declaration) : this.#element(declaration);
    return given && declaration.initializer ? withDefault(given, this.#of(declaration.initializer)) : given;
  }

  #element(element: TS.BindingElement): Term | undefined {
    const { parent: pattern } = element;
    const name = ts.isArrayBindingPattern(pattern)
      ? String(pattern.elements.indexOf(element))
      : literalName(element.propertyName ?? element.name);
    if (name === undefined || this.memory.assignedProperties.has(name)) return undefined;
    return memberTerm(this.#declared(pattern.parent) ?? this.#opaque(pattern.parent), name);
  }

  /** What the only caller gives for a parameter. */
  #argument(parameter: TS.ParameterDeclaration): Term | undefined {
    const [call, ...others] = this.reach === 'local' ? [] : this.summary.callers;
    const node = call && nodeOf(call);
    if (
      !node ||
      others.some((it) => it.node !== node || (it.via === 'direct' && it.summary !== call.summary)) ||
      !ts.isCallExpression(node) ||
      node.arguments.some(ts.isSpreadElement)
    )
      return undefined;
    const [caller, position] = [this.#in(call.summary), parameter.parent.parameters.indexOf(parameter)];
    if (call.via === 'direct' && !callsMethod(node, 'call', 'apply')) return caller.#of(node.arguments[position]);
    const isItem = call.via === 'inline' && position === 0 && ts.isPropertyAccessExpression(node.expression);
    if (isItem) return memberTerm(caller.#of(node.expression.expression), `*${idOf(this.summary)}`);
    const isFulfilled = callsMethod(node, 'then') && node.arguments[0] === parameter.parent;
    return isFulfilled ? caller.#of(node.expression.expression) : undefined;
  }

  /** A list that starts empty, where nothing but `push` can fill it. */
  #pushedTo(declaration: TS.VariableDeclaration): Term | undefined {
    const name = literalName(declaration.name);
    const isPlainUse = (mention: TS.Node): boolean =>
      mention === declaration.name ||
      (enclosingFunction(mention) === enclosingFunction(declaration) &&
        (ts.isReturnStatement(mention.parent) || ['push', 'length'].includes(lastNameOf(mention.parent))));
    if (
      this.reach === 'local' ||
      !mentionsIn(nodeOf(this.summary))
        .get(name ?? '')
        ?.every(isPlainUse)
    )
      return undefined;
    const pushes = this.summary.writes.filter(({ target }) => target.key === `${idOf(declaration)}`);
    return this.#list(declaration, anyOf(pushes.map(({ condition }) => condition)));
  }
}
