import type { InputSyntax } from '../../analysis/syntax/inputs.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, scopeAt } from '../../syntax/declarations.js';
import {
  callsMethod,
  findDeep,
  isOrdering,
  loopCondition,
  outwardFrom,
  referenceOf,
  targetOf,
} from '../../syntax/expressions.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, enclosingFunction, isOperation, unwrap } from '../../syntax/nodes.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { keepsCount } from '../objects/iteration.js';

/** The expressions that have a value in the end, past variables, fallbacks and what `passes` hands it on through. */
function endsOf(node: TS.Node, passes: (user: TS.Node) => TS.Node | false, seen = new Set<TS.Node>()): TS.Node[] {
  const user = consumerOf(node);
  if (seen.has(node)) return [];
  seen.add(node);
  const isChoice =
    ts.isConditionalExpression(user) ||
    isOperation(user, ts.SyntaxKind.QuestionQuestionToken) ||
    isOperation(user, ts.SyntaxKind.BarBarToken);
  const next = isChoice ? user : passes(user);
  if (next) return endsOf(next, passes, seen);
  if (!ts.isVariableDeclaration(user) || !ts.isIdentifier(user.name)) return [node];
  const { name } = user;
  const mentions = mentionsIn(scopeAt(name, name.text) ?? name.getSourceFile()).get(name.text) ?? [];
  return mentions.flatMap((it) => (it !== name && declarationOf(it) === user ? endsOf(it, passes, seen) : []));
}

function isKept(call: TS.Node): boolean {
  if (!call.parent) return false;
  const passes = (user: TS.Node): TS.Node | false => {
    if (ts.isPropertyAssignment(user) || ts.isShorthandPropertyAssignment(user)) return user.parent;
    return ts.isPropertyAccessExpression(user) && callsMethod(user.parent, 'then', 'catch', 'finally') && user.parent;
  };
  return endsOf(call, passes).some((node) => {
    const user = consumerOf(node);
    const target = targetOf(user);
    if (!target) return ts.isPropertyDeclaration(user) || callsMethod(user, 'set');
    const variable = unwrap(target);
    const declaration = ts.isIdentifier(variable) ? declarationOf(variable) : undefined;
    return !declaration || enclosingFunction(declaration) !== enclosingFunction(user);
  });
}

function isOnlyShown(expression: TS.Node): boolean {
  const calleeOf = (node: TS.Node): string => (ts.isCallExpression(node) && referenceOf(node.expression)) || '';
  const passes = (user: TS.Node): TS.Node | false =>
    /^(?:String|Number|(?:Number\.)?parseInt)$/.test(calleeOf(user)) && user;
  return endsOf(expression, passes)
    .map(consumerOf)
    .every((user) => ts.isTemplateSpan(user) || calleeOf(user).startsWith('console.'));
}

export const inputs: InputSyntax = {
  takesAll(loop) {
    const node = nodeOf(loop);
    const condition = loopCondition(node);
    return !keepsCount(node) && !(condition && findDeep(condition, isOrdering));
  },
  isKept,
  isOnlyShown,
  isCleanUp: (place) =>
    [...outwardFrom(asNode(place))].some(
      (it) => ts.isCatchClause(it) || (ts.isTryStatement(it.parent) && it.parent.finallyBlock === it),
    ),
};
