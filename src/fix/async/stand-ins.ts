import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { enclosingFunction, isAsync, isFunctionNode, literalName, unwrap } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { isTyped } from '../kit/style.js';
import { checkerFor } from './checker.js';
import { Mentions, outermost } from './mentions.js';
import { dependentsOf } from './modules.js';

/** Whether it shows a synchronous function: in place, by a name, or in a wrapper such as `vi.fn(…)`. */
function holdsSynchronous(node: TS.Node, mayBeNamed = true): boolean {
  if (isFunctionNode(node)) return !isAsync(node);
  const given = ts.isShorthandPropertyAssignment(node) ? node.name : (node as TS.PropertyAssignment).initializer;
  const value = given && unwrap(given);
  if (!value) return false;
  if (ts.isCallExpression(value)) {
    const isWrapped = /\b(?:fn|spy|stub|mock)$/.test(value.expression.getText());
    return isWrapped && value.arguments.some((it) => holdsSynchronous(it));
  }
  const declaration = mayBeNamed && ts.isIdentifier(value) ? declarationOf(value) : undefined;
  return holdsSynchronous(declaration ?? value, false);
}

/** The expressions that give an object literal or an instance of a class, past variables and factories without a type. */
function valuesOf(project: Project, owner: TS.Node): TS.Expression[] {
  const mentionsOf = ({ name }: { name?: TS.Node }): TS.Node[] =>
    name && ts.isIdentifier(name) ? [...new Mentions(project).addVariable(name).nodes] : [];
  const resultsOf = (maker: TS.ClassLikeDeclaration | TS.SignatureDeclaration): TS.Node[] =>
    mentionsOf(ts.isVariableDeclaration(maker.parent) ? maker.parent : maker).flatMap((it) =>
      ts.isCallOrNewExpression(it.parent) && it.parent.expression === it ? it.parent : [],
    );
  const values = new Set<TS.Node>(ts.isClassLike(owner) ? resultsOf(owner) : [owner]);
  for (const value of values) {
    const user = outermost(value).parent;
    const factory = ts.isReturnStatement(user) || ts.isArrowFunction(user) ? enclosingFunction(value) : undefined;
    const isHeld = ts.isVariableDeclaration(user) && !user.type;
    const next = isHeld ? mentionsOf(user) : factory && !factory.type ? resultsOf(factory) : [];
    for (const it of next) values.add(it);
  }
  return [...values].filter(ts.isExpression).filter(isTyped);
}

/** The members of its name in the types that a member's owner must fit. */
const modelsOf = perPair((project: Project, member: TS.Node): ReadonlySet<TS.Node> => {
  const name = literalName((member as TS.NamedDeclaration).name) ?? '';
  const values = valuesOf(project, member.parent);
  const promised = (member.parent as TS.ClassLikeDeclaration).heritageClauses?.flatMap(({ types }) => types) ?? [];
  const checker = checkerFor(project, [member, ...values]);
  const types = [
    ...values.map((it) => checker.getContextualType(it)),
    ...promised.map((it) => checker.getTypeAtLocation(it)),
  ];
  const awaited = types.map((it) => it && checker.getAwaitedType(it.getNonNullableType()));
  return new Set(awaited.flatMap((it) => it?.getProperty(name)?.declarations ?? []));
});

const isImplementation = (node: TS.Node): boolean =>
  (ts.isObjectLiteralElement(node) || ts.isClassElement(node)) && isTyped(node);

/** Whether one of two members must fit the other, because a class or an object serves as a type. */
export function haveOneType(project: Project, own: TS.Node, other: TS.Node): boolean {
  const fits = (member: TS.Node, model: TS.Node): boolean =>
    dependentsOf(project, model.getSourceFile().fileName).has(member.getSourceFile().fileName) &&
    modelsOf(project, member).has(model);
  if (!isImplementation(own) || !isImplementation(other) || !holdsSynchronous(other)) return false;
  return fits(other, own) || fits(own, other);
}
