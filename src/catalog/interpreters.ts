// Programs that take source code or SQL on their command line.
import type { SourceLanguage } from './inputs.js';

/** A program's name, and the word that comes before the source. */
const INTERPRETERS: readonly (readonly [program: RegExp, option: RegExp, language: SourceLanguage])[] = [
  [/^osascript$/, /^-e$/, 'applescript'],
  [/^(?:python[\d.]*|pypy3?|py)$/, /^-[a-zA-Z]*c$/, 'python'],
  [/^(?:node|bun|tsx|mongosh)$/, /^(?:-[ep]|-pe|--eval|--print)$/, 'javascript'],
  [/^deno$/, /^eval$/, 'javascript'],
  [/^blender$/, /^--python-expr$/, 'python'],
  [/^(?:ruby|perl|lua|julia|Rscript)$/, /^-[lnp]*[eE]$/, 'other'],
  [/^php$/, /^-r$/, 'other'],
  [/^(?:psql|duckdb)$/, /^(?:-[a-zA-Z]*c|--command)$/, 'sql'],
  [/^(?:mysql|mariadb)$/, /^(?:-[a-zA-Z]*e|--execute)$/, 'sql'],
  // The word after the database's file.
  [/^sqlite3$/, /^[^-]/, 'sql'],
];

/** Programs that run the command in their later words. */
const LAUNCHERS = /^(?:sudo|env|timeout|nice|xcrun|npx|uv|poetry|conda|docker|podman|kubectl)$/;

const nameOf = (program: string): string => program.replace(/^.*[/\\]|\.(?:exe|cmd)$/g, '');

/** The language in which the word after these is read, if it is source. */
export function languageAfter(words: readonly string[]): SourceLanguage | undefined {
  const names = words.slice(0, -1).map(nameOf);
  const programs = LAUNCHERS.test(names[0] ?? '') ? names : names.slice(0, 1);
  const [, , language] =
    INTERPRETERS.find(
      ([program, option]) => option.test(words.at(-1) ?? '') && programs.some((it) => program.test(it)),
    ) ?? [];
  // After a script's file or a module, the options are that script's own.
  if (language !== 'sql' && words.some((word) => /^-m$|\.(?:py|[cm]?[jt]s|rb|pl|php)$/.test(word))) return undefined;
  return language === 'applescript' && words.includes('JavaScript') ? 'javascript' : language;
}

/** The language in which a command reads its stdin, if that is source: it names no script of its own. */
export function languageOfInput([program = '', ...words]: readonly string[]): SourceLanguage | undefined {
  const [, , language] = INTERPRETERS.find(([name]) => name.test(nameOf(program))) ?? [];
  if (language === 'sql')
    return words.some((word) => /^(?:-[ce]|--command|--execute)$/.test(word)) ? undefined : language;
  if (!words.every((word) => /^(?:-u?|-l|JavaScript|AppleScript)$/.test(word))) return undefined;
  return language === 'applescript' && words.includes('JavaScript') ? 'javascript' : language;
}
