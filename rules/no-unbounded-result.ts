import { describeCallee, describePlace, describeReach } from '../src/analysis/describe.js';
import { contains } from '../src/analysis/places.js';
import type { SizeTaint, Value } from '../src/analysis/types.js';
import type { SizeKind } from '../src/catalog/types.js';
import { resultSitesOf } from '../src/queries/results.js';
import { isUnparsedReply, oversizedIn } from '../src/queries/sizes.js';
import { keyAt, withCauses } from './causes.js';
import type { Cause, Finding, Rule } from './rule.js';

const MEBIBYTE = 1024 * 1024;

const NOUNS: Readonly<Record<SizeKind, string>> = {
  file: 'A whole file',
  page: 'A whole page',
  reply: 'A whole reply',
  output: "A command's whole output",
  rows: 'Every row of a query',
};

const messages = {
  whole:
    '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} it can be lost in transit: cut or page it.',
  rows: '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} it can be lost in transit: limit or page the query.',
  binary:
    '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} it can be lost in transit: scale it down, or return a resource link.',
  helper:
    '{{what}} from {{source}} goes into {{places}}, of {{reach}}. Past {{limit}} it can be lost in transit: {{remedy}}.',
  looseCut:
    'The cut on {{source}} still lets {{bytes}} bytes into the result of {{reach}}. Past {{limit}} it can be lost in transit: cut it shorter.',
};

type MessageId = keyof typeof messages;

interface Result {
  taint: SizeTaint;
  finding: Finding<MessageId>;
}

const REMEDIES: Readonly<Partial<Record<MessageId, string>>> = {
  whole: 'cut or page it',
  rows: 'limit or page the query',
  binary: 'scale it down, or return a resource link',
};

/** Results share a cause where another function than theirs reads their data, and nothing cuts it. */
function helperKeyOf({ taint: { source }, finding: { node, messageId } }: Result): string | undefined {
  const isShared = messageId in REMEDIES && !contains(source.summary.node, node);
  return isShared ? `${keyAt(source.node)} ${messageId}` : undefined;
}

function helperCause([{ taint, finding }, ...others]: readonly [Result, ...Result[]]): Cause<MessageId> | undefined {
  const data = { ...finding.data, remedy: REMEDIES[finding.messageId] ?? '' };
  return others.length > 0 ? { node: taint.source.node, messageId: 'helper', data, noun: 'result' } : undefined;
}

export const noUnboundedResult: Rule<MessageId> = {
  name: 'no-unbounded-result',
  description: 'Disallow whole files, pages, process output and unlimited queries in MCP results',
  severity: 'warn',
  preset: 'recommended',
  hasSuggestions: true,
  messages,
  check({ model, fixers }) {
    const limit = model.project.settings.limits.resultBytes;
    const pick = (value: Value): SizeTaint | undefined =>
      oversizedIn(model, value, limit).find((taint) => !isUnparsedReply(taint, value));
    const results = resultSitesOf(model, pick).map(({ payload, taint, reach, senders }): Result => {
      const { node } = payload;
      const data = {
        what: NOUNS[taint.what],
        source: `\`${describeCallee(taint.source)}\` (${describePlace(taint.source.node)})`,
        reach: describeReach(reach),
        limit: limit % MEBIBYTE === 0 ? `${limit / MEBIBYTE} MiB` : `${limit.toLocaleString('en')} bytes`,
        bytes: taint.sanitized?.limit ? taint.sanitized.limit.toLocaleString('en') : '',
      };
      const messageId: MessageId =
        payload.form === 'binary'
          ? 'binary'
          : taint.sanitized?.limit
            ? 'looseCut'
            : taint.what === 'rows'
              ? 'rows'
              : 'whole';
      const finding = { node, reach, messageId, data, cost: 45 };
      // A cut would corrupt a picture, and a refusal would lose one that most clients do receive.
      if (payload.form === 'binary') return { taint, finding };
      return { taint, finding: { ...finding, fix: (scope) => fixers.cutResult(node, senders, scope) } };
    });
    return withCauses(results, helperKeyOf, helperCause);
  },
};
