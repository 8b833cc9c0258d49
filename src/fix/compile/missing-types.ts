// Tells the diagnostics that only say that a package is not installed.
import { ts, type TS } from '../../project/typescript.js';
import type { Compiled } from './program.js';

/** "Cannot find module", and the advice to install `@types/node`, which is given for its modules and globals. */
const MISSING_MODULE = new Set([2307, 2580, 2591, 2882, 7016]);
const MISSING_NAME = new Set([2304, 2503, 2552, 2584]);
const MISSING_MEMBER = 2339;
/** Implicit `any`, and the `unknown` that a generic function infers from `any`. */
const UNTYPED_VALUE = new Set([2347, 2571, 7005, 7006, 7017, 7019, 7031, 7034, 7053, 18046]);

/** What `@types/node` declares beside the members of `globalThis`. */
const NODE_NAME = /^(?:require|module|exports|__dirname|__filename|NodeJS|BufferEncoding|RequestInfo|[A-Z]\w+Init)$/;

export function followsFromMissingTypes(diagnostic: TS.Diagnostic, { hasNodeTypes, isComplete }: Compiled): boolean {
  if (isComplete) return false;
  const { code, file, start = 0, length = 0 } = diagnostic;
  const marked = file?.text.slice(start, start + length) ?? '';
  if (MISSING_MODULE.has(code)) return !ts.isExternalModuleNameRelative(marked.slice(1, -1));
  if (UNTYPED_VALUE.has(code)) return true;
  if (hasNodeTypes) return false;
  if (code === MISSING_MEMBER) return file?.text.endsWith('import.meta.', start) === true;
  return MISSING_NAME.has(code) && (marked in globalThis || NODE_NAME.test(marked));
}
