import { createRequire } from 'node:module';
import type { Linter, Rule } from 'eslint';
import type { RuleOptions } from '../../rules/rule.js';
import { dialectOf } from '../analysis/dialect.js';
import type { SourceFile } from '../analysis/types.js';
import { commentsIn, programOf } from './comments.js';
import { allRules, type Severity } from './levels.js';
import { NAMESPACE, ruleId } from './package.js';
import type { Problem, Span } from './problem.js';
import { printable } from './text.js';

export interface Suppression {
  /** `directive`: a comment. `file`: the baseline. These are ESLint's names. */
  kind: string;
  justification: string;
}

export interface SuppressionResult<Item> {
  item: Item;
  severity: Severity;
  suppression?: Suppression;
}

/** Something wrong with a comment itself. */
export interface DirectiveProblem {
  ruleId: string | null;
  severity: Severity;
  span: Span;
  message: string;
}

interface DirectiveInput<Item> {
  source: SourceFile;
  levels: ReadonlyMap<string, Severity>;
  /** What a rule reports in this file. A comment may switch on a rule or its `strict` option. */
  itemsOf: (rule: string, options?: Partial<RuleOptions>) => readonly Item[];
}

const OURS = ruleId('');
const FOR_EVERY_RULE = /^\s*eslint-(?:disable|enable)(?:-next-line|-line)?\s*(?:\s--[^]*)?$/;

/** A cheap test, which spares most files the search for comments. */
export const mayHaveDirectives = (text: string, { hasItems }: { hasItems: boolean }): boolean =>
  text.includes(OURS) || text.includes(`${NAMESPACE}:`) || (hasItems && text.includes('eslint-disable'));

function directiveProblemsOf(message: Linter.LintMessage, ran: ReadonlySet<string>): DirectiveProblem[] {
  const { line, column, endLine = line, endColumn = column } = message;
  const about = { ruleId: message.ruleId, span: { line, column, endLine, endColumn } };
  if (!message.message.startsWith('Unused eslint-')) {
    const isOurs = (message.ruleId ?? message.message).includes(OURS);
    const text = printable(message.message.replace(/\s+/g, ' ').trim());
    return isOurs ? [{ ...about, severity: 'error', message: text }] : [];
  }
  // Nothing is known of the rules that did not run, whether ours or another plugin's.
  const quoted = message.message.match(/'[^']+'/g) ?? [];
  const unused = quoted.filter((id) => ran.has(id.slice(1, -1)));
  if (unused.length === 0) return [];
  return [{ ...about, severity: 'warn', message: message.message.replace(/'.*'/, () => unused.join(' or ')) }];
}

/**
 * Asks ESLint what a file's comments make of its findings, so that the command and the plugin cannot disagree.
 * Undefined where no comment concerns us, and then ESLint is not loaded.
 */
export function applyDirectives<Item extends { span: Span }>({
  source,
  levels,
  itemsOf,
}: DirectiveInput<Item>): { results: SuppressionResult<Item>[]; directiveProblems: DirectiveProblem[] } | undefined {
  const comments = commentsIn(source).filter(
    ({ value }) => FOR_EVERY_RULE.test(value) || (/^\s*eslint[\s-]/.test(value) && value.includes(OURS)),
  );
  if (comments.length === 0) return undefined;

  const items: Item[] = [];
  const ran = new Set<string>();
  const replay = (name: string): Rule.RuleModule => ({
    meta: { schema: [{ type: 'object' }] },
    create(context) {
      ran.add(ruleId(name));
      for (const item of itemsOf(name, context.options[0] as Partial<RuleOptions> | undefined)) {
        const loc = { line: item.span.line, column: item.span.column - 1 };
        context.report({ loc, message: `#${items.push(item) - 1}` });
      }
      return {};
    },
  });
  const eslint = createRequire(import.meta.url)('eslint') as { Linter: typeof Linter };
  const linter = new eslint.Linter({ configType: 'flat' }) as Linter & {
    getSuppressedMessages(): Linter.LintMessage[];
  };
  const messages = linter.verify(source.text, {
    plugins: { [NAMESPACE]: { rules: Object.fromEntries(allRules.map(({ name }) => [name, replay(name)])) } },
    languageOptions: { parser: { parse: () => programOf(comments) } },
    linterOptions: { reportUnusedDisableDirectives: 'warn' },
    rules: Object.fromEntries([...levels].map(([name, severity]) => [ruleId(name), severity])),
  });

  const results: SuppressionResult<Item>[] = [];
  const directiveProblems: DirectiveProblem[] = [];
  for (const message of [...messages, ...linter.getSuppressedMessages()]) {
    const item = /^#\d+$/.test(message.message) ? items[Number(message.message.slice(1))] : undefined;
    const suppression = (message as Partial<Linter.SuppressedLintMessage>).suppressions?.at(-1);
    if (item) results.push({ item, severity: message.severity === 2 ? 'error' : 'warn', suppression });
    else if (!suppression) directiveProblems.push(...directiveProblemsOf(message, ran));
  }
  if (dialectOf(source))
    for (const it of directiveProblems) it.message = it.message.replace('eslint-disable directive', 'disable comment');
  return { results, directiveProblems };
}

/** What silences each of one file's problems that is silenced: a disable comment, or one that turns its rule `off`. */
export function verdictsOn(source: SourceFile, problems: readonly Problem[]): Map<Problem, Suppression | 'off'> {
  if (!mayHaveDirectives(source.text, { hasItems: true })) return new Map();
  const levels = new Map(problems.map(({ rule }) => [rule.name, 'error' as const]));
  const itemsOf = (name: string): Problem[] => problems.filter(({ rule }) => rule.name === name);
  const results = applyDirectives({ source, levels, itemsOf })?.results;
  const verdicts = new Map<Problem, Suppression | 'off'>(results && problems.map((problem) => [problem, 'off']));
  for (const { item, suppression } of results ?? []) {
    if (suppression) verdicts.set(item, suppression);
    else verdicts.delete(item);
  }
  return verdicts;
}

/** Whether a disable comment is written for a problem's line alone. */
export const hasLineDirective = ({ source, span }: Problem): boolean =>
  commentsIn(source).some(({ value, loc }) => {
    const [directive, next] = /^\s*eslint-disable-(next-)?line\b/.exec(value) ?? [];
    return directive !== undefined && loc.end.line + (next ? 1 : 0) === span.line;
  });
