// A test of how an SQL statement starts, or of the type that a parser gives it, shows whether it can give rows.

import type { Value } from '../types.js';
import { both, guarded, Sanitizer } from './sanitizers.js';
import { inputsIn } from './taints.js';

const WRITES = /^(?:insert|update|delete|replace|merge|upsert|create|alter|drop|rename|truncate|grant|revoke)\b/i;
const SELECTS = /^select\s*$/i;

/** The words that a pattern such as `/^\s*(insert|update)\b/i` accepts at the start. */
export function kindsIn({ source }: RegExp): string[] {
  const [, list = ''] = /^\^(?:\\s\*)?(?:\((?:\?:)?)?([a-z|]+)(?:\)|\\[bs]|\s|$)/i.exec(source) ?? [];
  return list.split('|');
}

/** Adds to a test for one of these words that the statement is a write where it passes, or no `SELECT` where it fails. */
export function withStatementKind(test: Value, tested: Value, words: readonly string[]): Value {
  const isWrite = words.length > 0 && words.every((word) => WRITES.test(word));
  if (!isWrite && !words.some((word) => SELECTS.test(word))) return test;
  const side = isWrite ? 'whenTrue' : 'whenFalse';
  const subjects = inputsIn(tested).map(({ subject }) => subject);
  return test.map((atom) =>
    atom.kind === 'guard' ? { ...atom, [side]: both(atom[side], guarded(subjects, Sanitizer.rowless)) } : atom,
  );
}
