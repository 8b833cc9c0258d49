// What a name suggests. None of this makes a fix safe.
import { isBlockingName } from './async-forms.js';

/** The methods that the language and common libraries call, without waiting. */
export const CALLED_IMPLICITLY =
  /^(?:toJSON|toString|valueOf|then|next|inspect|handleEvent|_(?:read|write|writev|transform|flush))$/;

/** After these words `Sync` is a noun: the function synchronises something. */
const SYNCHRONISES =
  /(?:^|(?<=[a-z]))(?:start|stop|trigger|perform|do|force|schedule|handle|full|auto|last|is|in|on|should|needs)Sync$/i;

/** What a function should be called once it is async, where its name says that it is not. */
export function asyncNameFor(name: string): string | undefined {
  const [stem] = /^[\w$]*[a-z\d]Sync(?=$|[A-Z])/.exec(name) ?? [];
  if (stem === undefined || isBlockingName(name)) return undefined;
  // Within a name it counts only as a part of a library's name, as in `execFileSyncSafe`.
  const isMark = stem === name ? !SYNCHRONISES.test(name) : isBlockingName(stem);
  const shorter = stem.slice(0, -'Sync'.length) + name.slice(stem.length);
  return isMark && !/^(?:import|export|delete|new|switch|return|throw|try|catch)$/.test(shorter) ? shorter : undefined;
}

/** The names that the async counterpart of a function may have. */
export function counterpartNamesOf(name: string): string[] {
  const stem = name.replace(/Sync$/, '');
  return [`${stem}Async`, ...(stem === name ? [] : [stem])];
}
