import type { Rule as ESLintRule } from 'eslint';
import { rules } from '../../rules/index.js';
import { allRules, type RuleInfo } from '../linter/levels.js';
import type { Offer } from '../linter/offers.js';
import { pageOf } from '../linter/package.js';
import type { Problem } from '../linter/problem.js';
import { Visit } from './visit.js';

const STRICT_OPTION = {
  type: 'object',
  properties: {
    strict: { type: 'boolean', description: 'Also report the kinds of finding that the `strict` preset adds.' },
  },
  additionalProperties: false,
} as const;

function reportOf({ finding, span, data }: Problem, { fix, suggestions, note }: Offer): ESLintRule.ReportDescriptor {
  return {
    loc: {
      start: { line: span.line, column: span.column - 1 },
      end: { line: span.endLine, column: span.endColumn - 1 },
    },
    messageId: finding.messageId,
    data: { ...data, fixNote: note },
    ...(fix && { fix: () => fix }),
    suggest: suggestions.map(({ desc, fix }) => ({ desc, fix: () => fix })),
  };
}

function metaOf(rule: RuleInfo): ESLintRule.RuleMetaData {
  const messages = Object.entries(rule.messages).map(([id, text]) => [id, `${text}{{fixNote}}`] as const);
  return {
    type: 'problem',
    docs: { description: rule.description, recommended: rule.preset === 'recommended', url: pageOf(rule.name).href },
    messages: { ...Object.fromEntries(messages), notAnalysed: '{{cause}}' },
    schema: rule.hasStrictOption ? [STRICT_OPTION] : [],
    ...(rule.hasStrictOption && { defaultOptions: [{ strict: false }] }),
    // `unsafeFixes` makes a suggestion automatic, and a failure to compile does the reverse.
    ...((rule.fixable ?? rule.hasSuggestions) && { fixable: 'code', hasSuggestions: true }),
  };
}

/** Rules report by position and never look at ESLint's tree, so any parser will do. */
function adapt(info: RuleInfo): ESLintRule.RuleModule {
  const rule = rules.find(({ name }) => name === info.name);
  return {
    meta: metaOf(info),
    create(context) {
      const visit = Visit.join(context, info.name, rule);
      return {
        Program() {
          for (const [problem, offer] of visit.problemsOf(info.name)) context.report(reportOf(problem, offer));
          for (const { position, cause } of visit.remarksOf(info.name)) {
            const start = context.sourceCode.getLocFromIndex(position);
            context.report({ loc: { start, end: start }, messageId: 'notAnalysed', data: { cause } });
          }
        },
      };
    },
  };
}

export const ruleModules: Record<string, ESLintRule.RuleModule> = Object.fromEntries(
  allRules.map((rule) => [rule.name, adapt(rule)]),
);
