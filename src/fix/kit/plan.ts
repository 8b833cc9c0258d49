import { nameOf } from '../../project/paths.js';
import type { TS } from '../../project/typescript.js';
import type { Fix, FixPlan } from '../types.js';

/** Thrown by a fix that gives up midway. The message is the few words that the report shows. */
export class Blocked extends Error {}

/** `store.ts:12`. */
export function placeOf(node: TS.Node): string {
  const source = node.getSourceFile();
  return `${nameOf(source.fileName)}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

/** The fixes of the attempts that succeed, in their order; failing all, why the last one gave up. */
export function planOf(...attempts: (() => Fix)[]): FixPlan {
  const fixes: Fix[] = [];
  let blocked = '';
  for (const attempt of attempts) {
    try {
      fixes.push(attempt());
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      blocked = error.message;
    }
  }
  return fixes.length > 0 ? { fixes } : { blocked };
}
