import { declarationOf } from '../../flow/declarations.js';
import { literalName, unwrap } from '../../flow/syntax.js';
import { ts, type TS } from '../../project/typescript.js';
import { importOf, isAccess, memberName } from './mentions.js';

export const CHANGES =
  /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear|write[A-Z]\w+)$/;
const CHANGES_FIRST = /^(?:Object|Reflect)\.(?:assign|set|(?:define|delete)Propert(?:y|ies))$/;
const SCRATCH = /^(?:Buffer\.alloc\w*|new \w+\d+Array)\(/;

/** Built-in objects with state of their own: how one is made, and the methods that change it. */
const STATEFUL: readonly (readonly [made: RegExp, methods: RegExp])[] = [
  [/^\/.*\/\w*[gy]\w*$|^new RegExp\([^]*,\s*['"`]\w*[gy]/, /^(?:exec|test)$/],
  [/^new Date\b/, /^set[A-Z]/],
  [/^new (?:URLSearchParams|Headers|FormData)\b/, /^append$/],
  [/\bcreate(?:Hash|Hmac|Cipheriv|Decipheriv)\(/, /^update$/],
  [SCRATCH, /^write$/],
];

export function methodOf(call: TS.CallExpression): { receiver: TS.Expression; name: string } | undefined {
  const callee = unwrap(call.expression);
  return isAccess(callee) ? { receiver: callee.expression, name: memberName(callee) ?? '' } : undefined;
}

/** All that a class puts in the field that an access of `this` names. */
export function valuesOfField(access: TS.PropertyAccessExpression | TS.ElementAccessExpression): TS.Expression[] {
  const name = memberName(access);
  return (ts.findAncestor(access, ts.isClassLike)?.members ?? ([] as TS.ClassElement[])).flatMap((member) => {
    if (ts.isPropertyDeclaration(member)) return member.name.getText() === name ? (member.initializer ?? []) : [];
    if (!ts.isConstructorDeclaration(member)) return [];
    const declared = member.parameters.filter((it) => it.modifiers && literalName(it.name) === name);
    const assigned = (member.body?.statements ?? ([] as TS.Statement[])).flatMap((statement) => {
      const step = ts.isExpressionStatement(statement) ? statement.expression : statement;
      return ts.isBinaryExpression(step) && step.left.getText() === `this.${name}` ? step.right : [];
    });
    return [...declared.map((it) => it.name as TS.Identifier), ...assigned];
  });
}

/** Whether an expression, or the first value of its variable or field, is spelled so. */
export function isMadeBy(expression: TS.Expression, spelling: RegExp): boolean {
  const node = unwrap(expression);
  const isField = isAccess(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
  const variable = ts.isIdentifier(node) ? (declarationOf(node) as TS.VariableDeclaration | undefined) : undefined;
  const values = isField ? valuesOfField(node) : [variable?.initializer ?? node];
  return values.some((it) => !ts.isFunctionLike(it) && spelling.test(unwrap(it).getText()));
}

/** The objects that a call of a built-in may change. */
export function changedBy(call: TS.CallExpression): TS.Expression[] {
  const method = methodOf(call);
  // A blank buffer is there to be filled by whatever is given it.
  const filled = call.arguments.filter((it) => isMadeBy(it, SCRATCH));
  if (!method) return filled;
  const { receiver, name } = method;
  const owner = unwrap(receiver);
  const isBorrowed = /^(?:call|apply)$/.test(name) && isAccess(owner) && CHANGES.test(memberName(owner) ?? '');
  if (isBorrowed || CHANGES_FIRST.test(`${literalName(receiver)}.${name}`)) return call.arguments.slice(0, 1);
  const changes =
    CHANGES.test(name) ||
    name === 'next' ||
    STATEFUL.some(([made, methods]) => methods.test(name) && isMadeBy(receiver, made));
  return changes ? [receiver, ...filled] : filled;
}

/** Whether it is `this`, or a variable such as `self` that stands for it. */
export function isSelf(node: TS.Expression): boolean {
  const variable = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const value = variable && ts.isVariableDeclaration(variable) ? variable.initializer : node;
  return value?.kind === ts.SyntaxKind.ThisKeyword;
}

/** Whether a variable is `process.env` under another name. */
export function isEnvironment(identifier: TS.Identifier): boolean {
  const imported = importOf(identifier);
  if (imported) return imported.name === 'env' && /^(?:node:)?process$/.test(imported.specifier);
  const declaration = declarationOf(identifier);
  if (declaration && ts.isBindingElement(declaration)) {
    const owner = declaration.parent.parent.initializer;
    return literalName(declaration.propertyName ?? declaration.name) === 'env' && literalName(owner) === 'process';
  }
  const value = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  const access = value && unwrap(value);
  return !!access && isAccess(access) && memberName(access) === 'env' && literalName(access.expression) === 'process';
}
