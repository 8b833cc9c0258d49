// Turns each of our rules into an ESLint rule.
import { RuleCreator } from '@typescript-eslint/utils/eslint-utils';
import type { JSONSchema4 } from '@typescript-eslint/utils/json-schema';
import type { ReportDescriptor } from '@typescript-eslint/utils/ts-eslint';
import type { Rule as ESLintRule } from 'eslint';
import { rules, rulesByHarm } from '../../rules/index.js';
import type { RuleOptions } from '../../rules/rule.js';
import type { ReportFixes } from '../linter/fixes.js';
import { allRules, type RuleInfo } from '../linter/levels.js';
import { pageOf } from '../linter/package.js';
import type { Problem } from '../linter/problem.js';
import { Visit } from './visit.js';

const createRule = RuleCreator<{ recommended: boolean }>((name) => pageOf(name).href);

const STRICT_OPTION: JSONSchema4 = {
  type: 'object',
  properties: {
    strict: { type: 'boolean', description: 'Also report the kinds of finding that the `strict` preset adds.' },
  },
  additionalProperties: false,
};

function reportOf({ finding, span, data }: Problem, { fix, suggestions, note }: ReportFixes): ReportDescriptor<string> {
  return {
    loc: {
      start: { line: span.line, column: span.column - 1 },
      end: { line: span.endLine, column: span.endColumn - 1 },
    },
    messageId: finding.messageId,
    data: { ...data, fixNote: note },
    ...(fix && { fix: () => fix }),
    suggest: suggestions.map(({ desc, fix }) => ({ messageId: 'suggestion', data: { desc }, fix: () => fix })),
  };
}

/** Rules report by position and never look at ESLint's tree, so any parser will do. */
/** The rules about mcp-lint's own work prevent no harm in a server. */
const harmOf = (info: RuleInfo): string =>
  Object.entries(rulesByHarm).find(([, group]) => group.some((rule) => rule === info))?.[0] ?? 'The run itself';

function adapt(info: RuleInfo): ESLintRule.RuleModule {
  const { name, description, preset, hasStrictOption } = info;
  const rule = rules.find((it) => it.name === name);
  const docs = {
    description,
    recommended: preset === 'recommended',
    category: harmOf(info),
    readsPython: 'readsPython' in info,
  };
  const messages = Object.entries(info.messages).map(([id, text]) => [id, `${text}{{fixNote}}`] as const);
  const module = createRule<[RuleOptions?], string>({
    name,
    meta: {
      type: 'problem',
      docs,
      messages: { ...Object.fromEntries(messages), notAnalysed: '{{cause}}', suggestion: '{{desc}}' },
      schema: hasStrictOption ? [STRICT_OPTION] : [],
      ...(hasStrictOption && { defaultOptions: [{ strict: false }] }),
      // `unsafeFixes` makes a suggestion automatic, and a failure to compile does the reverse.
      ...((info.fixable ?? info.hasSuggestions) && { fixable: 'code', hasSuggestions: true }),
    },
    create(context, [options = { strict: false }]) {
      const visit = Visit.join(context, name, rule, options);
      return {
        Program() {
          for (const [problem, reportFixes] of visit.problemsOf(name)) context.report(reportOf(problem, reportFixes));
          for (const { position, cause } of visit.noticesOf(name)) {
            const start = context.sourceCode.getLocFromIndex(position);
            context.report({ loc: { start, end: start }, messageId: 'notAnalysed', data: { cause } });
          }
        },
      };
    },
  });
  // The two packages type a rule's context differently, and users' configurations are typed by ESLint's.
  return module as unknown as ESLintRule.RuleModule;
}

export const ruleModules: Record<string, ESLintRule.RuleModule> = Object.fromEntries(
  allRules.map((rule) => [rule.name, adapt(rule)]),
);
