import type { Edit, Fix } from './types.js';

/** A fix is safe only where that has been shown. `reason` names the condition that failed, and where. */
export type Verdict = { safe: true } | { safe: false; reason: string };

/** What opens the last sentence of a caveat, which names that condition. */
export const NOT_PROVEN = 'Not proven safe:';

export const SAFE: Verdict = { safe: true };

export const unproven = (reason: string): Verdict => ({ safe: false, reason });

/** The first verdict that is not safe. Later conditions are not checked, so put the cheap ones first. */
export function allOf(...conditions: (() => Verdict)[]): Verdict {
  for (const condition of conditions) {
    const verdict = condition();
    if (!verdict.safe) return verdict;
  }
  return SAFE;
}

/** `differences` are sentences, without their full stops, that say what may differ where the verdict is not safe. */
export function judgedFix(title: string, verdict: Verdict, differences: readonly string[], edits: Edit[]): Fix {
  if (verdict.safe) return { safety: 'safe', title, edits };
  const caveat = [...differences, `${NOT_PROVEN} ${verdict.reason}`].join('. ');
  return { safety: 'unsafe', title, caveat, edits };
}
