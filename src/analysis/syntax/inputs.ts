import type { Loop, Place } from '../types.js';

export interface InputSyntax {
  /** Whether a loop compares no count with a limit, and so takes every chunk of a stream. */
  takesAll(loop: Loop): boolean;
  /** Whether it is in a `catch` or a `finally` of its function, which must also run for a cancelled request. */
  isCleanUp(place: Place): boolean;
  /** Whether a call's promise is put where it outlasts its function: in an outer variable, a member or a map. */
  isKept(call: Place): boolean;
  /** Whether a value goes only into texts and the log, and so decides nothing. */
  isOnlyShown(expression: Place): boolean;
}
