// Follows an emitter through the variables and fields of one file. The engine may miss a use, and so cannot show that there is none.

import type { Destination } from '../../analysis/syntax/contracts.js';
import { EMITTER_WORDS } from '../../catalog/libraries/contracts.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, scopeAt } from '../../syntax/declarations.js';
import { callsGlobal, findDeep, lastNameOf, literalOf } from '../../syntax/expressions.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { enclosingFunction, isFunctionNode, isWrapper, isWritten, literalName, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';

const UNKNOWN: Destination[] = [{ kind: 'unknown' }];
const LISTENER: Destination[] = [{ kind: 'listener' }];
const SHARED: Destination = { kind: 'shared' };

/** The event that a call listens for, where it is written out. */
const eventOf = ({ arguments: [first] }: TS.CallExpression): unknown => first && literalOf(first)?.value;

export const isErrorListener = (node: TS.Node): boolean =>
  ts.isCallExpression(node) && EMITTER_WORDS.listens.has(lastNameOf(node.expression)) && eventOf(node) === 'error';

export const errorListenersIn = (module: TS.SourceFile): TS.Node[] =>
  [...EMITTER_WORDS.listens].flatMap((name) => outlineOf(module).calls.get(name)?.filter(isErrorListener) ?? []);

class Flow {
  readonly #seen = new Set<TS.Node | string>();

  variable(declaration: TS.Declaration | undefined): Destination[] {
    const name = ts.getNameOfDeclaration(declaration);
    if (!declaration || !name || !ts.isIdentifier(name)) return UNKNOWN;
    if (this.#seen.has(declaration)) return [];
    this.#seen.add(declaration);
    const mentions = mentionsIn(scopeAt(name, name.text) ?? name.getSourceFile()).get(name.text) ?? [];
    const reads = mentions.filter((it) => it !== name && declarationOf(it) === declaration && !isWritten(it));
    const isExported = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export;
    const isField = ts.isParameterPropertyDeclaration(declaration, declaration.parent);
    return [
      ...reads.flatMap((it) => this.from(it)),
      ...(isExported ? [SHARED] : []),
      ...(isField ? this.#member(name.text, name) : []),
    ];
  }

  /** Every member of that name in the file is taken for the same. */
  #member(name: string, at: TS.Node): Destination[] {
    if (this.#seen.has(name)) return [];
    this.#seen.add(name);
    const found: Destination[] = [];
    findDeep(at.getSourceFile(), (node) => {
      if (ts.isPropertyAccessExpression(node) && node.name.text === name && !isWritten(node))
        found.push(...this.from(node));
      if (ts.isBindingElement(node) && literalName(node.propertyName ?? node.name) === name)
        found.push(...this.variable(node));
      return false;
    });
    return found;
  }

  #access(access: TS.PropertyAccessExpression): Destination[] {
    const [name, call] = [access.name.text, access.parent];
    if (name === 'onerror') return LISTENER;
    if (name === 'then' || name === 'bind') return UNKNOWN;
    const listens = EMITTER_WORDS.listens.has(name);
    if (!ts.isCallExpression(call) || call.expression !== access) return listens ? UNKNOWN : [];
    if (EMITTER_WORDS.consumes.has(name) || (listens && (eventOf(call) ?? 'error') === 'error')) return LISTENER;
    // What a pool's `connect` resolves to is a client, and not the pool.
    const goesOn = listens || (EMITTER_WORDS.chains.has(name) && !ts.isAwaitExpression(call.parent));
    return [{ kind: 'method', name, call }, ...(goesOn ? this.from(call) : [])];
  }

  #operation({ operatorToken, left, right }: TS.BinaryExpression, node: TS.Node): Destination[] {
    const operator = ts.tokenToString(operatorToken.kind)!;
    if (/^(?:\|\||\?\?|,)$/.test(operator) || (operator === '&&' && node === right)) return this.from(node.parent);
    if (!/^(?:\|\||\?\?|&&)?=$/.test(operator)) return [];
    const target = unwrap(left);
    const onward = this.from(node.parent);
    if (ts.isIdentifier(target)) return [...this.variable(declarationOf(target)), ...onward];
    if (!ts.isPropertyAccessExpression(target)) return [SHARED, ...onward];
    const isOwn = target.expression.kind === ts.SyntaxKind.ThisKeyword;
    return [...this.#member(target.name.text, target), ...(isOwn ? [] : [SHARED]), ...onward];
  }

  /** `isNested`: the node is a record or a list that has the emitter in it. */
  #handedOn(node: TS.Node, { isNested }: { isNested: boolean }): Destination[] | undefined {
    const { parent } = node;
    if (ts.isCallOrNewExpression(parent)) {
      const index = parent.arguments?.indexOf(node as TS.Expression) ?? -1;
      return [{ kind: 'argument', call: parent, index, method: lastNameOf(parent.expression), isNested }];
    }
    const isProperty = ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent);
    if (!isProperty && !ts.isArrayLiteralExpression(parent)) return undefined;
    const key = isProperty && !isNested ? literalName(parent.name) : undefined;
    const outer = this.#handedOn(isProperty ? parent.parent : parent, { isNested: true }) ?? [SHARED];
    return [...outer, ...(key === undefined ? [] : this.#member(key, parent))];
  }

  from(node: TS.Node): Destination[] {
    const { parent } = node;
    if (isWrapper(parent) || ts.isAwaitExpression(parent)) return this.from(parent);
    if (ts.isConditionalExpression(parent)) return parent.condition === node ? [] : this.from(parent);
    if (ts.isPropertyAccessExpression(parent)) return this.#access(parent);
    if (ts.isBinaryExpression(parent)) return this.#operation(parent, node);
    // A pattern takes members out, and leaves the emitter.
    if (ts.isVariableDeclaration(parent)) return ts.isIdentifier(parent.name) ? this.variable(parent) : [];
    if (ts.isPropertyDeclaration(parent)) return this.#member(literalName(parent.name) ?? '', parent);
    if (ts.isForOfStatement(parent)) return LISTENER;
    if (ts.isExportSpecifier(parent) || ts.isExportAssignment(parent)) return [SHARED];
    if (ts.isReturnStatement(parent) || ts.isArrowFunction(parent)) {
      const from = enclosingFunction(node);
      if (from && callsGlobal(from.parent, 'Promise')) return [];
      return from ? [{ kind: 'returned', from }] : UNKNOWN;
    }
    const isIdle =
      ts.isStatement(parent) ||
      ts.isPrefixUnaryExpression(parent) ||
      ts.isVoidExpression(parent) ||
      ts.isTypeOfExpression(parent) ||
      ts.isTypeQueryNode(parent);
    return isIdle ? [] : (this.#handedOn(node, { isNested: false }) ?? UNKNOWN);
  }
}

export const destinationsOf = (expression: TS.Node): Destination[] => new Flow().from(expression);

export function destinationsOfParameter(fn: TS.Node, index: number): Destination[] {
  const parameter = isFunctionNode(fn)
    ? fn.parameters.filter(({ name }) => literalName(name) !== 'this')[index]
    : undefined;
  return parameter && !parameter.dotDotDotToken ? new Flow().variable(parameter) : UNKNOWN;
}
