import { itemsOf, peek } from '../../flow/heap.js';
import { spellings } from '../../flow/text.js';
import type { LibraryCall, Value } from '../../flow/types.js';
import { atomsOf, definedPart, merge, stringsOf, UNDEFINED } from '../../flow/values.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { walk } from '../kit/names.js';

const STREAMED = /^(?:stream|arraybuffer|blob|buffer)$|event-stream|octet-stream|ndjson|\bwait=/i;
/** An address that names a download, a stream or a long poll. */
const SLOW_ADDRESS =
  /\b(?:download|export|archive|stream|sse|watch|wait|follow|poll|longpoll|timeout|get Updates|data ?set|snapshot|dump|backup|bulk|csv|tsv|jsonl)s?\b/i;
/** A kind of file that is often large. */
const LARGE_FILE = /\.(?:zip|tar|t?gz|bz2|xz|mp[34]|pdf|iso|xml|log|sql|parquet|xlsx?)\b|\/logs?(?:$|[?'"`])/i;

const isSlow = (text: string): boolean =>
  LARGE_FILE.test(text) || SLOW_ADDRESS.test(text.replace(/_|(?<=[a-z])(?=[A-Z])/g, ' '));

/** How the function around a call fills its `Headers` and `URLSearchParams`, whose entries are not followed. */
const entriesBefore = (call: TS.Node): string[] =>
  fillingsIn(enclosingFunction(call) ?? call)
    .filter(({ pos }) => pos < call.end)
    .flatMap((filling) => (filling.arguments ?? []).map((argument) => argument.getText()));

const fillingsIn = perObject((root: TS.Node) => {
  const fillings: (TS.CallExpression | TS.NewExpression)[] = [];
  const FILLS = /^(?:Headers|URLSearchParams)$|(?:\.append|\.set)$/;
  walk(root, (node) => ts.isCallOrNewExpression(node) && FILLS.test(node.expression.getText()) && fillings.push(node));
  return fillings;
});

/** Whether the address, the query or the options of a request tell of a stream, a download or a long poll. */
export function announcesLongReply({ node, args: [first = UNDEFINED] }: LibraryCall, options: Value): boolean {
  const option = (...names: string[]): Value => merge(names.map((name) => peek(options, name)));
  const headers = option('headers');
  const hints = merge([
    option('responseType'),
    ...['Accept', 'accept', 'Prefer', 'prefer'].map((it) => peek(headers, it)),
  ]);
  if (stringsOf(hints).some((hint) => STREAMED.test(hint))) return true;
  if (definedPart(option('isStream')).some((atom) => atom.kind === 'constant' && atom.value)) return true;
  if (atomsOf(option('onDownloadProgress'), 'function').length > 0) return true;

  const query = option('params', 'searchParams', 'query');
  const addresses = merge([first, query, option('url', 'baseURL', 'prefixUrl')]);
  const [written] = ts.isCallExpression(node) && atomsOf(first, 'object').length === 0 ? node.arguments : [];
  const made = atomsOf(merge([headers, query]), 'library').flatMap(({ origin }) => origin?.node.getText() ?? []);
  return [
    ...spellings(addresses.flatMap((it) => (it.kind === 'url' ? it.href : it))),
    ...atomsOf(query, 'object').flatMap(({ properties }) => [...properties.keys()]),
    ...entriesBefore(node),
    ...made,
    ...atomsOf(headers, 'object').flatMap((pairs) => atomsOf(itemsOf(pairs), 'object').map(itemsOf).flatMap(stringsOf)),
    written?.getText() ?? '',
  ].some((text) => isSlow(text) || /ndjson/i.test(text));
}
