// Words the caveats of many fixes without repeating what they have in common.
import type { Fix } from '../../fix/types.js';
import { NOT_PROVEN } from '../../fix/verdict.js';
import { sentence } from '../../linter/text.js';
import { groupBy } from '../lists.js';

export const sentencesOf = (text: string | undefined): string[] =>
  text ? sentence(text).split(/(?<=\.) (?=[A-Z`])/) : [];

/** One way in which fixed code may differ, with the fixes that it applies to, by what each did and why it is unsafe. */
interface Difference<Item> {
  text: string;
  fixes: { text: string; items: Item[] }[];
}

export function caveatsOf<Item extends { fix: Fix }>(items: readonly Item[]): Difference<Item>[] {
  const partsOf = ({ fix }: Item): string[] => sentence(fix.caveat ?? '').split(new RegExp(` ?(?=${NOT_PROVEN})`));
  const ownText = (item: Item): string => [sentence(item.fix.title), ...partsOf(item).slice(1)].join(' ');
  return [...groupBy(items, (it) => partsOf(it)[0]!)].map(([text, group]) => ({
    text,
    fixes: [...groupBy(group, ownText)].map(([own, alike]) => ({ text: own, items: alike })),
  }));
}
