import { createHash } from 'node:crypto';
import type { Location, Log, Message, PropertyBag, ReportingDescriptor, Result } from 'sarif';
import { describeReach } from '../../analysis/describe.js';
import { allRules, unanalysedCode, type RuleInfo } from '../../linter/levels.js';
import { NAMESPACE, ruleId, version } from '../../linter/package.js';
import { relatedTo, spanOf, type Span } from '../../linter/problem.js';
import { printable, sentence } from '../../linter/text.js';
import { pageText } from '../explain.js';
import { identityOf } from '../identity.js';
import type { Entry } from '../lint.js';
import { fileOf, relative } from '../paths.js';
import { baseOf, levelOf, stepsOf, type Report } from '../report.js';

/** ESLint reports these without a rule, and code scanning needs one. */
const DISABLE_COMMENTS = {
  name: 'disable-comments',
  description: 'Disallow disable comments that suppress nothing or name no mcp-lint rule',
  severity: 'warn',
} as const;

/** In SARIF, braces mark placeholders and `[text](target)` is a link. */
const escapeBraces = (text: string): string => text.replace(/[{}]/g, '$&$&');
const messageOf = (text: string): Message => ({
  text: escapeBraces(text.includes('](') ? text.replace(/[[\]\\]/g, '\\$&') : text),
});

/** Code scanning lists a rule's results as security alerts, and ranks them, by these. */
const securityPropertiesOf = ({ cwe, severity }: NonNullable<RuleInfo['security']>): PropertyBag => ({
  tags: ['security', ...cwe.map((id) => `external/cwe/cwe-${String(id).padStart(3, '0')}`)],
  'security-severity': severity.toFixed(1),
});

function descriptorOf(rule: Pick<RuleInfo, 'name' | 'description' | 'severity' | 'security'>): ReportingDescriptor {
  const text = sentence(rule.description);
  const page = rule.name === DISABLE_COMMENTS.name ? undefined : pageText(rule.name);
  return {
    id: ruleId(rule.name),
    name: rule.name,
    shortDescription: { text },
    fullDescription: { text },
    help: page === undefined ? { text } : { text: page, markdown: page },
    defaultConfiguration: { level: levelOf(rule.severity) },
    ...(rule.security && { properties: securityPropertiesOf(rule.security) }),
  };
}

function ruleOf({ kind, problem }: Entry): string {
  return ruleId(problem?.rule.name ?? (kind === 'comment' ? DISABLE_COMMENTS.name : unanalysedCode.name));
}

export function sarifReport(report: Report): string {
  const repository = baseOf(report);
  const rules = [...allRules, DISABLE_COMMENTS].map(descriptorOf);

  const locationOf = (file: string, { line, column, endLine, endColumn }: Span): Location => ({
    physicalLocation: {
      artifactLocation: {
        uri: relative(repository, file).split('/').map(encodeURIComponent).join('/'),
        uriBaseId: '%SRCROOT%',
      },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  });

  const seen = new Map<string, number>();
  const fingerprintOf = (entry: Entry): string => {
    const what = entry.problem ? identityOf(entry.problem) : entry.message;
    const key = JSON.stringify([relative(repository, entry.file), what]);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${createHash('sha256').update(key).digest('hex').slice(0, 32)}:${seen.get(key)}`;
  };

  const resultOf = (entry: Entry): Result => {
    const location = locationOf(entry.file, entry.span);
    const reach = entry.problem?.finding.reach;
    // The chain leads to the first place that a cause affects.
    const end = entry.problem?.parts?.[0] ?? entry;
    const related = (entry.problem ? relatedTo(entry.problem) : []).map(({ file, span, finding }, index) => ({
      id: index + 1,
      ...locationOf(file, span),
      ...(finding.reach && { message: messageOf(`Affects ${printable(describeReach(finding.reach))}.`) }),
    }));
    const steps = reach && [
      ...stepsOf(reach).map(({ label, node }) => ({
        ...locationOf(fileOf(node), spanOf(node)),
        message: messageOf(label),
      })),
      { ...locationOf(end.file, end.span), message: messageOf(end.message) },
    ];
    return {
      ruleId: ruleOf(entry),
      ruleIndex: rules.findIndex(({ id }) => id === ruleOf(entry)),
      level: levelOf(entry.severity),
      message: messageOf(entry.message),
      locations: [location],
      ...(related.length > 0 && { relatedLocations: related }),
      partialFingerprints: { 'mcpLintIdentity/v1': fingerprintOf(entry) },
      ...(steps && { codeFlows: [{ threadFlows: [{ locations: steps.map((step) => ({ location: step })) }] }] }),
    };
  };

  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: NAMESPACE, version, semanticVersion: version, rules } },
        columnKind: 'utf16CodeUnits',
        results: report.entries.map(resultOf),
      },
    ],
  };
  return JSON.stringify(log, null, 2);
}
