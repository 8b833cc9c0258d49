import { ts, type TS } from '../../project/typescript.js';
import { scopeAt } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { outlineOf } from '../../syntax/outline.js';
import { perObject } from '../../util/memo.js';

/** Visits `root` and everything under it, in source order. */
export function walk(root: TS.Node, visit: (node: TS.Node) => void): void {
  const enter = (node: TS.Node): void => {
    visit(node);
    ts.forEachChild(node, enter);
  };
  enter(root);
}

/** Visits, in source order, only the nodes under `root` whose text has a match of a global pattern. */
export function walkMatches(root: TS.Node, pattern: RegExp, visit: (node: TS.Node) => void): void {
  const offsets = Array.from(root.getFullText().matchAll(pattern), ({ index }) => root.pos + index);
  let next = 0;
  const enter = (node: TS.Node): boolean => {
    while (offsets[next]! < node.pos) next++;
    if (offsets[next]! < node.end) {
      visit(node);
      ts.forEachChild(node, enter);
    }
    return next === offsets.length;
  };
  enter(root);
}

/** Whether a variable of this name is mentioned under a node. Its text mostly tells that none is. */
export const isMentioned = (root: TS.Node, name: string): boolean =>
  root.getFullText().includes(name) && mentionsIn(root).has(name);

/** Whether a piece of code that a fix writes has this name other than as a member's. */
export const namesVariable = (code: string, name: string): boolean =>
  code.includes(name) && new RegExp(`(?<![\\w$]|[^.]\\.|^\\.)${name.replaceAll('$', '\\$')}(?![\\w$])`).test(code);

/** The uses, in its own file, of what a declaration's name stands for. */
export const referencesTo: (name: TS.Identifier) => readonly TS.Identifier[] = perObject((name) => {
  const scope = scopeAt(name, name.text);
  const mentions = mentionsIn(scope ?? name.getSourceFile()).get(name.text) ?? [];
  return mentions.filter((mention) => mention !== name && scopeAt(mention, name.text) === scope);
});

/** How code at a node names a global value or type, which an import such as that of `timers/promises` may hide. */
export const globalAt = (at: TS.Node, name: string): string =>
  scopeAt(at, name) || outlineOf(at.getSourceFile()).types.has(name) ? `globalThis.${name}` : name;

/** The first wish that is free; failing all, the last one with a number. */
export function firstFree(wishes: readonly string[], isTaken: (name: string) => boolean): string {
  let name = wishes.find((wish) => !isTaken(wish));
  for (let number = 2; name === undefined || isTaken(name); number++) name = `${wishes.at(-1)}${number}`;
  return name;
}
