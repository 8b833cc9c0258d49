import { memo } from '../../project/memo.js';
import type { Helper } from '../kit/helper.js';

const wireBytes: Helper = {
  name: 'wireBytes',
  code: `
/** The size of a value as JSON, in which one character can take six bytes. */
function wireBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}`,
};

function helpersFor(maxBytes: number): { limitText: Helper; limitResult: Helper } {
  const limitText: Helper = {
    name: 'limitText',
    needs: [wireBytes],
    code: `
/**
 * Cuts a text that is too large for one message, between two characters, and says so at its end.
 * @mcp-lint limiter
 */
function limitText<Text>(text: Text, maxBytes = ${maxBytes}): Text | string {
  if (typeof text !== 'string' || wireBytes(text) <= maxBytes) return text;
  const notice = \`\\n\\n[Cut to fit: the whole text has \${new TextEncoder().encode(text).length} bytes.]\`;
  let kept = text.slice(0, maxBytes);
  while (kept && wireBytes(kept + notice) > maxBytes) {
    kept = kept.slice(0, (kept.length * maxBytes) / wireBytes(kept + notice));
  }
  return kept.replace(/[\\ud800-\\udbff]$/, '') + notice;
}`,
  };
  const limitResult: Helper = {
    name: 'limitResult',
    needs: [wireBytes, limitText],
    code: `
/**
 * Cuts the long texts of a result until it fits in one message. Binary data cannot be cut, and is refused.
 * @mcp-lint limiter
 */
function limitResult<Result>(result: Result, maxBytes = ${maxBytes}): Result {
  if (result instanceof Promise) return result.then((value: unknown) => limitResult(value, maxBytes)) as Result;
  const size = wireBytes(result);
  if (size <= maxBytes) return result;
  const withTexts = (change: (text: string) => string): Result => {
    const json = JSON.stringify(result, (key, value: unknown) =>
      typeof value === 'string' && value.length > 200 && key !== 'data' && key !== 'blob' ? change(value) : value,
    );
    return JSON.parse(json) as Result;
  };
  const rest = wireBytes(withTexts(() => ''));
  const share = Math.max(0, maxBytes - rest) / (size - rest);
  const cut = withTexts((text) => limitText(text, share * (wireBytes(text) - 2)));
  if (wireBytes(cut) <= maxBytes) return cut;
  throw new Error(\`The result has \${size} bytes, and only \${maxBytes} can be sent. Ask for less.\`);
}`,
  };
  return { limitText, limitResult };
}

const byLimit = new Map<number, ReturnType<typeof helpersFor>>();

/** The helpers for a limit on the whole message, which leave room for its envelope. */
export function sizeHelpers(limit: number): ReturnType<typeof helpersFor> {
  const step = limit >= 1_000_000 ? 10_000 : 100;
  return memo(byLimit, limit, () => helpersFor(Math.max(100, Math.floor((limit - 300) / step) * step)));
}
