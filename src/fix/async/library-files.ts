import { CHANGES_FILE, FILE_OPTION, OUTPUT_OPTION, TAKES_FILE } from '../../catalog/names.js';
import { lastMemberOf } from '../../catalog/paths.js';
import { spellings } from '../../flow/text.js';
import type { LibraryCall, Value } from '../../flow/types.js';
import { perObject } from '../../project/memo.js';
import { ts } from '../../project/typescript.js';
import { consumerOf } from '../../syntax/nodes.js';

/** It has an extension, and is no URL. */
const FILE_NAME = /^(?!\w+:\/\/).*\.[a-z]\w{1,6}$/;

/** The value and what it was made of, since that of `path.resolve(name)` spells nothing. */
export function withUnresolved(value: Value): Value {
  const names = value.flatMap((atom) =>
    atom.kind === 'library' && atom.origin?.api.passes === 'normalised' ? (atom.origin.args.at(-1) ?? []) : [],
  );
  return names.length > 0 ? [...value, ...withUnresolved(names)] : value;
}

const namesFile = (value: Value): boolean => spellings(withUnresolved(value)).some((it) => FILE_NAME.test(it));

const takesText = ({ args: [first] }: LibraryCall): boolean =>
  !!first &&
  withUnresolved(first).some(
    ({ kind }) => kind === 'constant' || kind === 'text' || kind === 'input' || kind === 'unknown',
  );

/** The files that the code spells in a call's object of options, each with the option's name. */
export function filesInOptions({ args }: LibraryCall): { option: string; file: Value }[] {
  const files: { option: string; file: Value }[] = [];
  for (const value of args) {
    for (const atom of value) {
      if (atom.kind !== 'object' || atom.shape !== 'plain') continue;
      for (const [option, { value: file }] of atom.properties)
        if (FILE_OPTION.test(option) && namesFile(file)) files.push({ option, file: withUnresolved(file) });
    }
  }
  return files;
}

/** Whether it makes something that goes on using the file that it is given: a stream, a database or a store. */
export const opensFile = perObject((call: LibraryCall): boolean => {
  const { api, callee, uses, args } = call;
  if (uses.length === 0 || api.passes || api.process || api.request || callee.origin) return false;
  if (api.file) return api.file.writes && api.emits === true && takesText(call);
  return !api.emits && ((takesText(call) && namesFile(args[0]!)) || filesInOptions(call).length > 0);
});

/** What a call seems to do to the file in its first argument or its options, where the catalog names no file. */
export function guessedUseOf(call: LibraryCall): 'reads' | 'writes' | undefined {
  const { api, callee, node } = call;
  const name = lastMemberOf(callee.path);
  const isNamed = !callee.known && TAKES_FILE.test(name);
  // A logger is told of files too, but nothing waits for it.
  const mayUseOptions = isNamed || (!callee.known && ts.isAwaitExpression(consumerOf(node)));
  const options = mayUseOptions ? filesInOptions(call) : [];
  if (options.some(({ option }) => OUTPUT_OPTION.test(option))) return 'writes';
  if (isNamed && (takesText(call) || options.length > 0)) return CHANGES_FILE.test(name) ? 'writes' : 'reads';
  if (callee.known && api.blocks && CHANGES_FILE.test(name) && takesText(call)) return 'writes';
  if (opensFile(call)) return 'writes';
  return options.length === 0 ? undefined : CHANGES_FILE.test(name) ? 'writes' : 'reads';
}
