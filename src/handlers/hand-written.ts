import { NOTHING, UNKNOWN } from '../analysis/domain/values.js';
import type { Machine } from '../javascript/machine.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationAt, declarationOf } from '../syntax/declarations.js';
import { consumerOf, enclosingFunction, isFunctionNode, literalName, unwrap } from '../syntax/nodes.js';
import { nodeOf } from '../syntax/places.js';
import { selfOf } from './entry-points.js';
import { kindOf, type Registered, type Written } from './registrations.js';
import type { Source } from './sources.js';

/** A place where code picks what to do by a JSON-RPC method's name. */
export interface Dispatch {
  readonly method: string;
  readonly node: TS.Node;
  /** The function or statement that handles one message. */
  readonly unit: TS.FunctionLikeDeclaration | TS.Statement;
  readonly bindings: Written['bindings'];
}

/** The expression that a method's name is compared with. */
function comparedWith(spelling: TS.Node): TS.Expression | undefined {
  const parent = consumerOf(spelling);
  if (ts.isCaseClause(parent)) return parent.parent.parent.expression;
  const isEquality = ts.isBinaryExpression(parent) && /^[=!]==?$/.test(parent.operatorToken.getText());
  return isEquality ? (parent.left.end < spelling.end ? parent.left : parent.right) : undefined;
}

/** Works back from an expression that holds the request's `path` to the variables that hold the request. */
function bindingsOf(expression: TS.Expression, path: readonly string[]): Written['bindings'] | undefined {
  const node = unwrap(expression);
  if (ts.isPropertyAccessExpression(node)) return bindingsOf(node.expression, [node.name.text, ...path]);
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  if (
    !declaration ||
    !(ts.isVariableDeclaration(declaration) || ts.isParameter(declaration) || ts.isBindingElement(declaration))
  )
    return undefined;
  if (path.at(-1) === 'method') return new Map([[declaration.name, { around: path.slice(0, -1) }]]);
  if (path.length > 0) return undefined;
  if (ts.isBindingElement(declaration)) {
    const { initializer } = declaration.parent.parent;
    return (initializer && bindingsOf(initializer, ['method'])) ?? new Map([[declaration.parent, { around: [] }]]);
  }
  const derived =
    ts.isVariableDeclaration(declaration) && declaration.initializer
      ? bindingsOf(declaration.initializer, [])
      : undefined;
  const params = ts.getNameOfDeclaration(declarationAt(node, 'params'));
  return (
    derived ??
    (params &&
      new Map([
        [declaration.name, { around: [], part: 'method' }],
        [params, { around: [], part: 'params' }],
      ]))
  );
}

function unitOf(binding: TS.Node): Dispatch['unit'] | undefined {
  const container = ts.findAncestor(
    binding,
    (node) => isFunctionNode(node) || ts.isForOfStatement(node) || (ts.isBlock(node) && !isFunctionNode(node.parent)),
  );
  if (container && ts.isForOfStatement(container)) return container.statement;
  // A block that is no loop's body is run by its function for one message.
  const loop =
    container && ts.findAncestor(container, (node) => isFunctionNode(node) || ts.isIterationStatement(node, false));
  return loop && isFunctionNode(loop) ? loop : (container as TS.Statement | undefined);
}

/** The function that a table or a registration gives to a method's name. */
function entryOf(spelling: TS.Node): TS.FunctionLikeDeclaration | undefined {
  const { parent } = spelling;
  if (ts.isMethodDeclaration(parent)) return parent;
  const isKey = ts.isPropertyAssignment(parent) && parent.name === spelling;
  const isOwnRegistration =
    ts.isCallExpression(parent) &&
    parent.arguments[0] === spelling &&
    !/(?:setRequestHandler|use)$/.test(parent.expression.getText());
  const written = isKey ? parent.initializer : isOwnRegistration ? parent.arguments[1] : undefined;
  const value = written && unwrap(written);
  const declaration = value && ts.isIdentifier(value) ? declarationOf(value) : value;
  const fn = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : declaration;
  return fn && isFunctionNode(fn) ? fn : undefined;
}

/** The literal itself, and the uses in its file of a constant or enum member that it defines. */
function spellingsOf(literal: TS.StringLiteralLike): TS.Node[] {
  const { parent } = literal;
  const defines =
    (ts.isVariableDeclaration(parent) || ts.isEnumMember(parent) || ts.isPropertyAssignment(parent)) &&
    parent.initializer === literal;
  const name = defines ? literalName(parent.name) : undefined;
  if (name === undefined || name === 'method') return [literal];
  const uses: TS.Node[] = [];
  const visit = (node: TS.Node): void => {
    if (literalName(ts.isPropertyAccessExpression(node) ? node.name : node) === name) uses.push(node);
    else ts.forEachChild(node, visit);
  };
  visit(literal.getSourceFile());
  return uses;
}

export function findDispatches({ outline }: Source): Dispatch[] {
  if (!outline.methodLiterals.some(({ text }) => text === 'tools/call')) return [];
  const dispatches = outline.methodLiterals.flatMap((literal) =>
    spellingsOf(literal).flatMap((node): Dispatch[] => {
      const subject = comparedWith(node);
      const bindings = subject ? bindingsOf(subject, []) : new Map<TS.Node, never>();
      const [binding] = bindings?.keys() ?? [];
      const unit = subject ? binding && unitOf(binding) : entryOf(node);
      return unit && bindings ? [{ method: literal.text, node, unit, bindings }] : [];
    }),
  );
  return dispatches.some(({ method }) => method === 'tools/call') ? dispatches : [];
}

/** `framed`: a framework serves this package, so a lone test for `tools/call` is middleware and no dispatcher. */
export function registeredByHand(
  machine: Machine,
  dispatches: readonly Dispatch[],
  { framed }: { framed: boolean },
): Registered[] {
  const ownerOf = ({ node }: Dispatch): TS.Node => enclosingFunction(node) ?? node.getSourceFile();
  const listers = new Set(dispatches.filter(({ method }) => method === 'tools/list').map(ownerOf));
  return dispatches.flatMap((dispatch): Registered[] => {
    const { method, node, unit, bindings } = dispatch;
    const closure = machine.memory.closures.get(unit)?.at(-1);
    if ((framed && !listers.has(ownerOf(dispatch))) || (isFunctionNode(unit) && !closure)) return [];
    const common = {
      kind: kindOf(method),
      name: undefined,
      method,
      node,
      server: node.getSourceFile(),
      schema: NOTHING,
      auxiliary: framed || undefined,
    };
    if (!closure)
      return [
        {
          ...common,
          callee: NOTHING,
          self: UNKNOWN,
          parameters: [],
          written: { bindings, statement: unit as TS.Statement },
        },
      ];
    const parameters = nodeOf(closure).parameters.map((_, index) =>
      bindings.size === 0 && index === 0 ? 'request' : 'other',
    );
    return [
      { ...common, callee: [closure], self: selfOf(machine, nodeOf(closure)), parameters, written: { bindings } },
    ];
  });
}
