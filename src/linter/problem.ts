import type { Finding, Rule } from '../../rules/rule.js';
import { dialectOf } from '../analysis/dialect.js';
import type { Place, SourceFile } from '../analysis/types.js';
import type { FixPlan, FixScope } from '../fix/types.js';
import { ts, type TS } from '../project/typescript.js';
import { asNode } from '../syntax/places.js';
import { causeOf, printable } from './text.js';

/** Lines and columns count from 1, as in ESLint's messages. */
export interface Span {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** A finding, placed and worded. Both front ends report these. */
export interface Problem {
  readonly rule: Rule;
  readonly finding: Finding;
  readonly source: SourceFile;
  readonly file: string;
  readonly start: number;
  readonly span: Span;
  readonly data: Readonly<Record<string, string>>;
  readonly message: string;
  /** The problems that it stands for, where it is one cause of them. */
  readonly parts?: Parts;
  /** Undefined where the rule has no fix for this kind of finding. */
  plan(scope: FixScope): FixPlan | undefined;
}

/** By place. */
export type Parts = readonly [Problem, ...Problem[]];

/** The other places that a problem affects. */
export const relatedTo = ({ parts, finding }: Problem): Problem[] =>
  parts?.filter((part) => part.finding.node !== finding.node) ?? [];

/** A statement may run for pages, so only its first line is marked. */
function endOfMark(node: TS.Node): number {
  return ts.isStatement(node)
    ? Math.min(node.end, node.getSourceFile().getLineEndOfPosition(node.getStart()))
    : node.end;
}

export function spanOf(node: Place): Span {
  const source = node.getSourceFile();
  const start = node.getStart();
  const from = source.getLineAndCharacterOfPosition(start);
  const to = source.getLineAndCharacterOfPosition(dialectOf(node)?.endOfMark(node) ?? endOfMark(asNode(node)));
  return { line: from.line + 1, column: from.character + 1, endLine: to.line + 1, endColumn: to.character + 1 };
}

function planOf(finding: Finding, scope: FixScope): FixPlan | undefined {
  try {
    const plan = finding.fix?.(scope);
    return plan && 'fixes' in plan && plan.fixes.length === 0 ? undefined : plan;
  } catch (error) {
    // The finding is still true.
    return { blocked: `internal error (${causeOf(error)})` };
  }
}

export function problemOf(rule: Rule, finding: Finding): Problem {
  const source = finding.node.getSourceFile();
  const data = Object.fromEntries(Object.entries(finding.data).map(([key, value]) => [key, printable(value)]));
  const usual = rule.messages[finding.messageId];
  if (usual === undefined) throw new Error(`${rule.name} has no message "${finding.messageId}"`);
  const remedy = dialectOf(source)?.remedies[rule.name]?.[finding.messageId];
  const template = remedy === undefined ? usual : usual.slice(0, usual.lastIndexOf('. ') + 2) + remedy;
  const plans = new Map<FixScope, FixPlan | undefined>();
  return {
    rule,
    finding,
    source,
    file: source.fileName,
    start: finding.node.getStart(),
    span: spanOf(finding.node),
    data,
    message: template.replace(/\{\{([^{}]+)\}\}/g, (whole, key: string) => data[key.trim()] ?? whole),
    plan(scope) {
      if (!plans.has(scope)) plans.set(scope, planOf(finding, scope));
      return plans.get(scope);
    },
  };
}
