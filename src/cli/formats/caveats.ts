// Words the caveats of many fixes without repeating what they have in common.
import { sentence } from '../../eslint/text.js';
import type { Fix } from '../../fix/types.js';
import { append } from '../../project/memo.js';
import { groupBy } from '../lists.js';

export const sentencesOf = (text: string | undefined): string[] =>
  text ? sentence(text).split(/(?<=\.) (?=[A-Z`])/) : [];

/** Every sentence of the titles and caveats, once. Those that apply to the same items form one text. */
export function caveatsOf<Item extends { fix: Fix }>(items: readonly Item[]): { text: string; items: Item[] }[] {
  const indices = new Map<string, number[]>();
  items.forEach(({ fix }, index) => {
    for (const text of new Set([sentence(fix.title), ...sentencesOf(fix.caveat)])) append(indices, text, index);
  });
  return [...groupBy(indices, ([, own]) => own.join()).values()].map((group) => ({
    text: group.map(([text]) => text).join(' '),
    items: group[0]![1].map((index) => items[index]!),
  }));
}
