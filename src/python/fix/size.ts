import { isNullish } from '../../analysis/domain/values.js';
import type { Handler } from '../../analysis/model.js';
import type { Place } from '../../analysis/types.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan } from '../../fix/types.js';
import { payloadsOf } from '../../queries/results.js';
import { functionAround, is, isDefinition, lastNameOf } from '../syntax/nodes.js';
import { Draft, type Helper } from './draft.js';

/** A tool that returns a string has it sent twice: as text, and as structured content. */
const limitText = (maxBytes: number): Helper => ({
  name: 'limit_text',
  code: `def limit_text(text: str, max_bytes: int = ${Math.max(100, Math.floor((maxBytes - 600) / 2000) * 1000)}) -> str:
    """Cut a text that is too large for one message, and say so. @mcp-lint limiter"""
    end = min(len(text), max_bytes)
    # As JSON, one character can take twelve bytes.
    while len({{json}}.dumps(text[:end])) > max_bytes:
        end = end * 9 // 10
    if end == len(text):
        return text
    return f"{text[:end]}\\n\\n[Cut to fit: the whole text has {len(text)} characters.]"`,
});

/** Whether a payload is surely a string: the protocol says so, or its function does and nothing else was seen. */
function isText(node: Place, senders: readonly Handler[]): boolean {
  if (is(node, 'Keyword')) return node.arg === 'text';
  const fn = functionAround(node);
  const values = senders.flatMap(payloadsOf).flatMap((payload) => (payload.node === node ? payload.value : []));
  const isDeclared = isDefinition(fn) && fn.returns?.getText() === 'str' && is(node.parent, 'Return');
  return (
    is(node, 'JoinedStr') ||
    (isDeclared &&
      !values.some(
        (atom) =>
          atom.kind === 'object' ||
          isNullish(atom) ||
          (atom.kind === 'size' && atom.what === 'rows' && atom.tags.length === 0),
      ))
  );
}

function cut(node: Place, senders: readonly Handler[], maxBytes: number): Fix {
  if (!isText(node, senders)) throw new Blocked('the result is structured data, which a cut would corrupt');
  const text = is(node, 'Keyword') ? node.value : node;
  if (is(text, 'Call') && /^(?:dumps|model_dump_json)$/.test(lastNameOf(text.func)))
    throw new Blocked('the result is JSON, which a cut would corrupt');
  const draft = new Draft();
  draft.insert(node, text.pos, `${draft.helper(node, limitText(maxBytes))}(`);
  draft.insert(node, text.end, ')');
  const caveat =
    'A longer text now ends in a notice, and is no longer valid where it is JSON. Paging would let the model read the rest';
  return { safety: 'unsafe', title: 'Cut the text to fit', caveat, edits: draft.edits() };
}

export const fixResultSize = (node: Place, senders: readonly Handler[], maxBytes: number): FixPlan =>
  planOf(() => cut(node, senders, maxBytes));
