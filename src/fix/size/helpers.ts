// The code that the size fix writes into a project.
import { memo } from '../../util/memo.js';
import type { Helper } from '../kit/helper.js';

function helpersFor(maxBytes: number): { limitText: Helper; limitResult: Helper } {
  const limitText: Helper = {
    name: 'limitText',
    code: `
/**
 * Cuts a text that is too large for one message, and says so at its end.
 * @mcp-lint limiter
 */
function limitText<Text>(text: Text, maxBytes = ${maxBytes}): Text | string {
  if (typeof text !== 'string') {
    return text;
  }
  let kept = text.slice(0, maxBytes);
  // As JSON, one character can take six bytes.
  while (new TextEncoder().encode(JSON.stringify(kept)).length > maxBytes) {
    kept = kept.slice(0, kept.length * 0.9);
  }
  if (kept === text) {
    return text;
  }
  const notice = \`[Cut to fit: the whole text has \${String(text.length)} characters.]\`;
  // Some clients refuse a message with half an emoji in it.
  return \`\${kept.replace(/[\\ud800-\\udbff]$/, '')}\\n\\n\${notice}\`;
}`,
  };
  const limitResult: Helper = {
    name: 'limitResult',
    needs: [limitText],
    code: `
/**
 * Cuts the longest texts of a result until it fits in one message. Where that is not enough, it changes nothing.
 * @mcp-lint limiter
 */
function limitResult<Result>(result: Result, maxBytes = ${maxBytes}): Result {
  if (result instanceof Promise) return result.then((value: unknown) => limitResult(value, maxBytes)) as Result;
  const fits = (json: string) => new TextEncoder().encode(json).length <= maxBytes;
  if (fits(JSON.stringify(result))) return result;
  for (let each = maxBytes; each >= 100; each *= 0.75) {
    const json = JSON.stringify(result, (key, value: unknown) =>
      key === 'data' || key === 'blob' ? value : limitText(value, each),
    );
    if (fits(json)) return JSON.parse(json) as Result;
  }
  return result;
}`,
  };
  return { limitText, limitResult };
}

const byLimit = new Map<number, ReturnType<typeof helpersFor>>();

/** The helpers for a limit on the whole message, which leave room for its envelope and the notice. */
export function sizeHelpers(limit: number): ReturnType<typeof helpersFor> {
  const step = limit >= 1_000_000 ? 10_000 : 100;
  return memo(byLimit, limit, () => helpersFor(Math.max(100, Math.floor((limit - 300) / step) * step)));
}
