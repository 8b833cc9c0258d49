// Whether start-up code replaces a library's function in every run, or only in some.

import { decisionsOf } from '../../analysis/conditions/paths.js';
import type { Frame } from '../../analysis/state/frame.js';
import type { Decision, Place } from '../../analysis/types.js';
import { ts } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';

/** The language's ways to ask whether a file is the program. The whole server stands behind such a test. */
const ENTRY_TEST = /\bimport\.meta\b|\brequire\.main\b|\bprocess\.argv\[1\]/;

function encloses(decision: Decision, { pos, end }: Place): boolean {
  const test = nodeOf(decision);
  if (ts.isCatchClause(test) || ENTRY_TEST.test(test.getText())) return false;
  return test.parent.pos <= pos && end <= test.parent.end;
}

/** Whether start-up can get past this place without running it. A branch that throws or exits gets past nothing. */
export function isOnOneBranch(frame: Frame | undefined, place: Place | undefined): boolean {
  if (!frame || !place) return false;
  if (frame.exits.length > 0 || decisionsOf(frame.condition).some((it) => encloses(it, place))) return true;
  return isOnOneBranch(frame.parent, frame.summary.callers[0]?.node);
}
