import { lastMemberOf } from '../../catalog/paths.js';
import { spellings } from '../../flow/text.js';
import type { LibraryCall } from '../../flow/types.js';
import { perObject } from '../../project/memo.js';

/** The names of calls that take a file, and of those among them that may change it or lock it. */
const TAKES_FILE = /(?:sync|file)$|^(?:read|lock|download|to|toEnd)$/i;
const CHANGES_FILE = /write|save|lock|append|remove|delete|move|^to(?:End|File)?$/i;
/** It has an extension, and is no URL. */
const FILE_NAME = /^(?!\w+:\/\/).*\.[a-z]\w{1,6}$/;

const takesText = ({ args: [first] }: LibraryCall): boolean =>
  !!first?.some(({ kind }) => kind === 'constant' || kind === 'text' || kind === 'input' || kind === 'unknown');

/** Whether it makes something that goes on using the file that it is given: a stream, a database or a store. */
export const opensFile = perObject((call: LibraryCall): boolean => {
  const { api, callee, uses, args } = call;
  if (uses.length === 0 || api.passes || api.process || api.request || callee.origin || !takesText(call)) return false;
  return api.file
    ? api.file.writes && api.emits === true
    : !api.emits && spellings(args[0]!).some((it) => FILE_NAME.test(it));
});

/** What a call seems to do to the file that is its first argument, where the catalog names no file. */
export function guessedUseOf(call: LibraryCall): 'reads' | 'writes' | undefined {
  const { api, callee } = call;
  const name = lastMemberOf(callee.path);
  const isNamed = (callee.known ? api.blocks && CHANGES_FILE.test(name) : TAKES_FILE.test(name)) && takesText(call);
  if (isNamed) return CHANGES_FILE.test(name) ? 'writes' : 'reads';
  return opensFile(call) ? 'writes' : undefined;
}
