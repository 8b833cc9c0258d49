import { append, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { literalName, unwrap } from '../../syntax/nodes.js';
import { actionsIn } from './body.js';
import { importedAs, isAccess, memberName, type Access } from './mentions.js';

export const CHANGES =
  /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear|write[A-Z]\w+)$/;
const ADVANCES = /^next$/;
const BORROWS = /^(?:call|apply)$/;
/** The functions of `Object` and `Reflect` that change their first argument. */
const CHANGES_FIRST = /^(?:assign|set|(?:define|delete)Propert(?:y|ies))$/;
const SCRATCH = /^(?:Buffer\.alloc\w*|new \w+\d+Array)\(/;

/** Built-in objects with state of their own: how one is made, and the methods that change it. */
const STATEFUL: readonly (readonly [made: RegExp, methods: RegExp])[] = [
  [/^\/.*\/\w*[gy]\w*$|^new RegExp\([^]*,\s*['"`]\w*[gy]/, /^(?:exec|test)$/],
  [/^new Date\b/, /^set[A-Z]/],
  [/^new (?:URLSearchParams|Headers|FormData)\b/, /^append$/],
  [/\bcreate(?:Hash|Hmac|Cipheriv|Decipheriv)\(/, /^update$/],
  [SCRATCH, /^write$/],
];

/** Rules out most methods with one test. */
const MAY_CHANGE = new RegExp(
  [CHANGES, ADVANCES, BORROWS, CHANGES_FIRST, ...STATEFUL.map(([, methods]) => methods)]
    .map(({ source }) => source)
    .join('|'),
);

export function methodOf(call: TS.CallExpression): { receiver: TS.Expression; name: string } | undefined {
  const callee = unwrap(call.expression);
  return isAccess(callee) ? { receiver: callee.expression, name: memberName(callee) ?? '' } : undefined;
}

const fieldsOf = perObject(({ members }: TS.ClassLikeDeclaration) => {
  const values = new Map<string | undefined, TS.Expression[]>();
  for (const member of members) {
    if (ts.isPropertyDeclaration(member) && member.initializer)
      append(values, member.name.getText(), member.initializer);
    if (!ts.isConstructorDeclaration(member) && !ts.isMethodDeclaration(member)) continue;
    for (const { modifiers, name } of member.parameters) {
      if (modifiers && ts.isIdentifier(name)) append(values, name.text, name);
    }
    for (const statement of member.body?.statements ?? []) {
      const step = ts.isExpressionStatement(statement) ? statement.expression : statement;
      if (!ts.isBinaryExpression(step) || !ts.isPropertyAccessExpression(step.left)) continue;
      // A method may be handed the value, as a setter is.
      const isGiven = ts.isConstructorDeclaration(member) || ts.isIdentifier(step.right);
      if (isGiven && step.left.expression.kind === ts.SyntaxKind.ThisKeyword)
        append(values, step.left.name.text, step.right);
    }
  }
  return values;
});

/** All that a class puts in the field that an access of `this` names. */
export function valuesOfField(access: Access): readonly TS.Expression[] {
  const owner = ts.findAncestor(access, ts.isClassLike);
  return (owner && fieldsOf(owner).get(memberName(access))) ?? [];
}

/** Whether an expression, or the first value of its variable or field, is spelled so. */
export function isMadeBy(expression: TS.Expression, spelling: RegExp): boolean {
  const node = unwrap(expression);
  const isField = isAccess(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
  const variable = ts.isIdentifier(node) ? (declarationOf(node) as TS.VariableDeclaration | undefined) : undefined;
  const values = isField ? valuesOfField(node) : [variable?.initializer ?? node];
  return values.some((it) => !ts.isFunctionLike(it) && spelling.test(unwrap(it).getText()));
}

const hasScratch = perObject(({ text }: TS.SourceFile) => /Buffer\.alloc|\dArray\(/.test(text));

function changedBy(call: TS.CallExpression, mayFill: boolean): TS.Expression[] {
  const method = methodOf(call);
  // A blank buffer is there to be filled by whatever is given it.
  const filled = mayFill ? call.arguments.filter((it) => isMadeBy(it, SCRATCH)) : [];
  if (!method || !MAY_CHANGE.test(method.name)) return filled;
  const { receiver, name } = method;
  const owner = unwrap(receiver);
  const isBorrowed = BORROWS.test(name) && isAccess(owner) && CHANGES.test(memberName(owner) ?? '');
  const isStatic = CHANGES_FIRST.test(name) && /^(?:Object|Reflect)$/.test(literalName(receiver) ?? '');
  if (isBorrowed || isStatic) return call.arguments.slice(0, 1);
  const changes =
    CHANGES.test(name) ||
    ADVANCES.test(name) ||
    STATEFUL.some(([made, methods]) => methods.test(name) && isMadeBy(receiver, made));
  return changes ? [receiver, ...filled] : filled;
}

/** For each call in a function, the objects that it may change if it is of a built-in. */
export const changesIn = perObject((fn: TS.Node): ReadonlyMap<TS.Node, readonly TS.Expression[]> => {
  const changes = new Map<TS.Node, TS.Expression[]>();
  const mayFill = hasScratch(fn.getSourceFile());
  for (const call of actionsIn(fn).calls) {
    const changed = changedBy(call, mayFill);
    if (changed.length > 0) changes.set(call, changed);
  }
  return changes;
});

/** Whether it is `this`, or a variable such as `self` that stands for it. */
export function isSelf(node: TS.Expression): boolean {
  const variable = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const value = variable && ts.isVariableDeclaration(variable) ? variable.initializer : node;
  return value?.kind === ts.SyntaxKind.ThisKeyword;
}

/** Whether a variable is `process.env` under another name. */
export function isEnvironment(declaration: TS.Declaration): boolean {
  const imported = importedAs(declaration);
  if (imported) return imported.name === 'env' && /^(?:node:)?process$/.test(imported.specifier);
  if (ts.isBindingElement(declaration)) {
    const owner = declaration.parent.parent.initializer;
    return literalName(declaration.propertyName ?? declaration.name) === 'env' && literalName(owner) === 'process';
  }
  const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  const access = value && unwrap(value);
  return !!access && isAccess(access) && memberName(access) === 'env' && literalName(access.expression) === 'process';
}
