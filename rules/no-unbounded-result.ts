import {
  describeCallee,
  describeEither,
  describeInput,
  describePlace,
  describeReach,
} from '../src/analysis/describe.js';
import { numbersOf } from '../src/analysis/domain/values.js';
import { contains } from '../src/analysis/places.js';
import { hasTag, inputsIn } from '../src/analysis/taint/taints.js';
import type { SizeTaint, Value } from '../src/analysis/types.js';
import type { SizeKind } from '../src/catalog/types.js';
import { methodOf } from '../src/queries/calls.js';
import { resultSitesOf, type Payload } from '../src/queries/results.js';
import { isUnparsedReply, overHostLimitIn, oversizedIn } from '../src/queries/sizes.js';
import { keyAt, withCauses } from './causes.js';
import type { Cause, Finding, SharedRule } from './rule.js';

const MEBIBYTE = 1024 * 1024;

/** Claude Code takes 25,000 tokens of a result, which is about this much text. */
const HOST_BYTES = 100_000;

const NOUNS: Readonly<Record<SizeKind, string>> = {
  file: 'A whole file',
  page: 'A whole page',
  reply: 'A whole reply',
  output: "A command's whole output",
  rows: 'Every row of a query',
  picture: 'A whole picture',
  built: 'Data',
  pages: 'Every page',
};

/** For lines, matches or fields that were taken from it, with no limit on how many. */
const PARTS: Readonly<Partial<Record<SizeKind, string>>> = {
  file: 'Any amount of a file',
  page: 'Any amount of a page',
  output: "Any amount of a command's output",
};

function nounOf(taint: SizeTaint): string {
  const { what, source } = taint;
  if (what === 'picture' && /pdf$/i.test(methodOf(source) ?? '')) return 'A whole PDF';
  // A script in the browser may return anything.
  if (what === 'page' && source.api.callbacks === 'never') return "A script's whole result";
  return (hasTag(taint, 'item') || hasTag(taint, 'picked') ? PARTS[what] : undefined) ?? NOUNS[what];
}

function sharedNounOf(first: SizeTaint, all: readonly SizeTaint[]): string {
  if (all.every((taint) => nounOf(taint) === nounOf(first))) return nounOf(first);
  return (all.every(({ what }) => what === first.what) ? PARTS[first.what] : undefined) ?? 'Data of any size';
}

const describeSource = ({ source }: SizeTaint): string =>
  `\`${describeCallee(source)}\` (${describePlace(source.node)})`;

const messages = {
  whole: '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} {{harm}}: cut or page it.',
  rows: '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} {{harm}}: limit or page the query.',
  binary:
    '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} {{harm}}: scale it down, or return a resource link.',
  pages:
    '{{what}} from {{source}} goes into the result of {{reach}}. Past {{limit}} {{harm}}: stop at a limit, and return a cursor.',
  asked:
    'The caller of {{reach}} sets the size of its result with `{{input}}` ({{place}}). Past {{limit}} {{harm}}: give the argument a maximum.',
  built:
    'The result of {{reach}} is built to at least {{bytes}} bytes ({{place}}). Past {{limit}} {{harm}}: cut or page it.',
  helper: '{{what}} from {{source}} goes into {{places}}, of {{reach}}. Past {{limit}} {{harm}}: {{remedy}}.',
  looseCut:
    'The cut on {{source}} still lets {{bytes}} bytes into the result of {{reach}}. Past {{limit}} {{harm}}: cut it shorter.',
};

type MessageId = keyof typeof messages;

interface Result {
  taint: SizeTaint;
  finding: Finding<MessageId>;
}

const REMEDIES: Readonly<Partial<Record<MessageId, string>>> = {
  whole: 'cut or page it',
  rows: 'limit or page the query',
  pages: 'stop at a limit, and return a cursor',
  binary: 'scale it down, or return a resource link',
};

function messageIdOf({ what, source, sanitized }: SizeTaint, { form }: Payload): MessageId {
  if (what === 'built' && !sanitized?.limit) return inputsIn(source.args[0] ?? []).length > 0 ? 'asked' : 'built';
  if (form === 'binary' || what === 'picture') return 'binary';
  if (sanitized?.limit) return 'looseCut';
  return what === 'rows' || what === 'pages' ? what : 'whole';
}

/** Results share a cause where another function than theirs reads their data, and nothing cuts it. */
function helperKeyOf({ taint: { source }, finding: { node, messageId, data } }: Result): string | undefined {
  const isShared = messageId in REMEDIES && !contains(source.summary.node, node);
  return isShared ? `${keyAt(source.node)} ${messageId} ${data.source}` : undefined;
}

function helperCause([{ taint, finding }, ...others]: readonly [Result, ...Result[]]): Cause<MessageId> | undefined {
  const data = { ...finding.data, remedy: REMEDIES[finding.messageId] ?? '' };
  return others.length > 0 ? { node: taint.source.node, messageId: 'helper', data, noun: 'result' } : undefined;
}

export const noUnboundedResult: SharedRule<MessageId> = {
  name: 'no-unbounded-result',
  description: 'Disallow whole files, pages, process output and unlimited queries in MCP results',
  severity: 'warn',
  preset: 'recommended',
  hasStrictOption: true,
  hasSuggestions: true,
  readsPython: true,
  messages,
  check({ model, fixers, strict }) {
    const { resultBytes } = model.project.settings.limits;
    // A limit that the settings change is the project's own word on what its hosts take.
    const hostBytes = strict && resultBytes === MEBIBYTE ? HOST_BYTES : undefined;
    const overTransport = (value: Value): SizeTaint | undefined =>
      oversizedIn(model, value, resultBytes).find((taint) => !isUnparsedReply(taint, value));
    // Hosts count a picture by its pixels, and not by its bytes.
    const overHost = (value: Value, { form }: Payload): SizeTaint | undefined =>
      hostBytes && form !== 'binary'
        ? overHostLimitIn(model, value, hostBytes).find((taint) => !isUnparsedReply(taint, value))
        : undefined;
    const pick = (value: Value, payload: Payload): SizeTaint | undefined =>
      overTransport(value) ?? overHost(value, payload);
    const results = resultSitesOf(model, pick).map(({ payload, taint, taints, reach, senders }): Result => {
      const { node, form } = payload;
      const limit = form === 'binary' ? resultBytes : (hostBytes ?? resultBytes);
      const [size = []] = taint.what === 'built' ? taint.source.args : [];
      const [input] = inputsIn(size);
      const data = {
        what: sharedNounOf(taint, taints),
        source: describeEither([...new Set(taints.map(describeSource))]),
        place: describePlace(taint.source.node),
        input: input ? describeInput(input) : '',
        reach: describeReach(reach),
        limit: limit % MEBIBYTE === 0 ? `${limit / MEBIBYTE} MiB` : `${limit.toLocaleString('en')} bytes`,
        harm: limit === resultBytes ? 'it can be lost in transit' : 'hosts cut or refuse it',
        bytes: ((taint.sanitized?.limit ?? 0) || numbersOf(size)[0])?.toLocaleString('en') ?? '',
      };
      const finding = { node, reach, messageId: messageIdOf(taint, payload), data, cost: 45 };
      // A cut would corrupt a picture, and a refusal would lose one that most clients do receive.
      if (form === 'binary' || taint.what === 'picture') return { taint, finding };
      return { taint, finding: { ...finding, fix: (scope) => fixers.cutResult(node, senders, scope, limit) } };
    });
    return withCauses(results, helperKeyOf, helperCause);
  },
};
