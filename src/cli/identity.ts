import { dialectOf } from '../analysis/dialect.js';
import type { Problem } from '../linter/problem.js';
import { ts, type TS } from '../project/typescript.js';
import { asNode } from '../syntax/places.js';

/** What tells a finding from its neighbours in a file, and stays the same when lines move or a formatter runs. */
export interface Identity {
  rule: string;
  /** The named functions, classes and members around it, outermost first. */
  within: string;
  /** How its code begins. */
  code: string;
}

const CODE_LENGTH = 80;

function nameOf(node: TS.Node): string | undefined {
  if (!ts.isFunctionLike(node) && !ts.isClassLike(node)) return undefined;
  const name = ts.getNameOfDeclaration(node);
  if (name) return name.getText();
  // An inline handler is known by the name that it is registered under.
  const first = ts.isCallExpression(node.parent) ? node.parent.arguments[0] : undefined;
  return first && ts.isStringLiteralLike(first) ? first.text : undefined;
}

/** A loop's body may change, and so may a call's options, as when it gains a timeout. */
function headOf(node: TS.Node): string {
  const upTo = (end: number): string => node.getSourceFile().text.slice(node.getStart(), end);
  if (ts.isIterationStatement(node, false) && !ts.isDoStatement(node)) return upTo(node.statement.pos);
  const first = ts.isCallExpression(node) ? node.arguments[0] : undefined;
  return first ? `${upTo(first.end)})` : upTo(node.end);
}

function codeOf(head: string): string {
  return head
    .replace(/[\s;]+/g, '')
    .replaceAll('"', "'")
    .replace(/,(?=[)\]}])/g, '')
    .replace(/\((\w+)\)=>/g, '$1=>')
    .slice(0, CODE_LENGTH)
    .replace(/\p{Surrogate}$/u, '');
}

function namesAround({ parent }: TS.Node): string[] {
  const names: string[] = [];
  for (let node = parent; node && !ts.isSourceFile(node); node = node.parent) {
    const name = nameOf(node);
    if (name !== undefined) names.unshift(name);
  }
  return names;
}

export function identityOf({ rule, finding: { node } }: Problem): Identity {
  const dialect = dialectOf(node);
  const names = dialect?.namesAround(node) ?? namesAround(asNode(node));
  return { rule: rule.name, within: names.join('.'), code: codeOf(dialect?.headOf(node) ?? headOf(asNode(node))) };
}
