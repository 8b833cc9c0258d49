import { perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';

const DIRECTIVE = /\/[/*]\s*eslint-(disable-next-line|disable-line|disable|enable)\b((?:(?!--\s|\*\/)[^\n])*)/g;

const directivesIn = perObject((source: TS.SourceFile) =>
  [...source.text.matchAll(DIRECTIVE)]
    .filter(([, , rules = '']) => rules.trim() === '' || /no-blocking-call|no-sync-metadata/.test(rules))
    .map(({ 1: kind, index }) => ({ kind, line: source.getLineAndCharacterOfPosition(index).line })),
);

/** Whether a comment keeps a blocking call as it is. The fix of another finding must then leave it alone too. */
export function isKept(node: TS.Node): boolean {
  const source = node.getSourceFile();
  const { line } = source.getLineAndCharacterOfPosition(node.getStart());
  const directives = directivesIn(source);
  const range = directives.findLast((it) => it.line <= line && (it.kind === 'disable' || it.kind === 'enable'));
  return (
    range?.kind === 'disable' ||
    directives.some(
      (it) =>
        (it.kind === 'disable-line' && it.line === line) || (it.kind === 'disable-next-line' && it.line === line - 1),
    )
  );
}
