import type { Problem } from '../eslint/problem.js';
import { ts, type TS } from '../project/typescript.js';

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

/** A loop is known by its head, so that its body may change. */
function codeOf(node: TS.Node): string {
  const hasHead = ts.isIterationStatement(node, false) && !ts.isDoStatement(node);
  const text = node.getSourceFile().text.slice(node.getStart(), hasHead ? node.statement.pos : node.end);
  return text
    .replace(/[\s;]+/g, '')
    .replaceAll('"', "'")
    .replace(/,(?=[)\]}])/g, '')
    .replace(/\((\w+)\)=>/g, '$1=>')
    .slice(0, CODE_LENGTH)
    .replace(/\p{Surrogate}$/u, '');
}

export function identityOf({ rule, finding }: Problem): Identity {
  const names: string[] = [];
  for (let node = finding.node.parent; node && !ts.isSourceFile(node); node = node.parent) {
    const name = nameOf(node);
    if (name !== undefined) names.unshift(name);
  }
  return { rule: rule.name, within: names.join('.'), code: codeOf(finding.node) };
}
