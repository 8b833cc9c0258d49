// What is known of the programs that servers run. A program that is not listed may do anything.

/** A command that changes nothing. */
export interface ReadOnlyCommand {
  /** The files and folders that it may read. */
  paths: string[];
  /** It looks at the system or a service, which another command may change. */
  observes: boolean;
  mayReadStdin: boolean;
}

const wordsIn = (list: string): ReadonlySet<string> => new Set(list.split(' '));

/** No argument makes any of these three kinds change something. */
const INERT = wordsIn('sleep echo printf true false exit uname whoami pwd id nproc sw_vers printenv');
const OBSERVERS = wordsIn('which where ps df lsof');
const READERS = wordsIn('ls du stat cat head tail wc grep diff cut tr jq md5sum sha1sum sha256sum sha512sum');

/** The readers that never read stdin. */
const LISTERS = wordsIn('ls du stat');

/** The readers that read the working directory where they are given no path. */
const WALKERS = wordsIn('ls du grep');

/** Programs that can change things too, in the forms that only look. */
const LOOKING = /^(?:hostname|uptime|free(?: -[bkmgh])?|npm (?:ls|list)(?: --(?:json|depth=\d+))*)$/;
const GIT_LISTING =
  /^(?:branch(?: (?:-a|-r|-vv?|--all|--list|--show-current))*|remote(?: -v| get-url \w+)?|tag(?: -l| --list)?|stash list|config --get [\w.]+)$/;
const FILTERING = /^(?:sort|uniq)(?: -[cdhnru]+)*$/;

const PRINTS_VERSION = wordsIn('node npm pnpm yarn bun deno git docker');

/** The subcommands that only read, and the options by which they would write, run a program or wait for stdin. */
const SUBCOMMANDS: ReadonlyMap<string, { reading: ReadonlySet<string>; unless: RegExp }> = new Map([
  [
    'git',
    {
      reading: wordsIn('log show blame rev-parse rev-list ls-files ls-tree describe status diff'),
      unless: /^--(?:ou|ext|text|stdin|cont|parseopt)|^-$/,
    },
  ],
  ['docker', { reading: wordsIn('ps images inspect logs info version'), unless: /^-$/ }],
  ['kubectl', { reading: wordsIn('get describe logs top explain version'), unless: /^--(?:profile|log-)|^-f?-?$/ }],
]);

/** Of git's reading subcommands, those that look at the working tree and may refresh the index. */
const GIT_WORKING_TREE = wordsIn('status diff blame ls-files describe');
/** Beside the reading ones, those that never touch the index or a reference. */
const GIT_LOCK_FREE = wordsIn('cat-file shortlog grep ls-remote show-ref for-each-ref merge-base version --version');
/** git's own options that take the next word. */
const GIT_VALUE_OPTIONS = wordsIn('-C -c --git-dir --work-tree');

const PACKAGE_MANAGERS = wordsIn('npm pnpm yarn bun');
const INSTALLS = wordsIn('install i ci add remove uninstall update');

/** A program that lies elsewhere is the project's own, whatever it is called. */
const programOf = (word = ''): string => word.replace(/^(?:\/usr(?:\/local)?)?\/bin\/|\.exe$/g, '');

/** The words from git's subcommand on. */
function afterGitOptions(words: readonly string[]): readonly string[] {
  const [first = '', ...rest] = words;
  if (GIT_VALUE_OPTIONS.has(first)) return afterGitOptions(rest.slice(1));
  return first === '--no-pager' ? afterGitOptions(rest) : words;
}

/** What a command reads, if it is known to change nothing. `isKnown` tells whether a word is spelled out in full. */
export function readOnlyCommand(
  [head, ...words]: readonly string[],
  isKnown: (word: string) => boolean,
): ReadOnlyCommand | undefined {
  const program = programOf(head);
  const plain: ReadOnlyCommand = { paths: [], observes: false, mayReadStdin: false };
  if (INERT.has(program)) return plain;
  if (OBSERVERS.has(program) || (program === 'command' && words[0] === '-v')) return { ...plain, observes: true };
  if (PRINTS_VERSION.has(program) && /^(?:--version|-v)$/.test(words.join(' '))) return { ...plain, observes: true };
  const line = [program, ...words].join(' ');
  if (FILTERING.test(line)) return { ...plain, mayReadStdin: true };
  if (LOOKING.test(line)) return { ...plain, paths: program === 'npm' ? ['.'] : [], observes: true };
  if (program === 'git' && GIT_LISTING.test(words.join(' '))) return { ...plain, paths: ['.git'], observes: true };
  if (READERS.has(program)) {
    const operands = words.filter((word) => !word.startsWith('-') || /[=./]/.test(word) || !isKnown(word));
    // An operand may be an option's value, which leaves the command to read the working directory.
    const walksHere = WALKERS.has(program) && (operands.length < words.length || operands.length === 0);
    return { paths: walksHere ? ['.', ...operands] : operands, observes: true, mayReadStdin: !LISTERS.has(program) };
  }
  const known = SUBCOMMANDS.get(program);
  // A setting given by `-c` may name a program to run.
  const [subcommand = '', ...rest] = program === 'git' && !words.includes('-c') ? afterGitOptions(words) : words;
  // An unknown word is harmless only where it cannot be an option.
  const operandsFrom = rest.includes('--') ? rest.indexOf('--') : rest.length;
  const isHarmless = (word: string): boolean =>
    !known?.unless.test(word) && (isKnown(word) || isKnown(/^(?:--[\w-]+=|[^-])/.exec(word)?.[0] ?? word));
  if (!known?.reading.has(subcommand) || !rest.slice(0, operandsFrom).every(isHarmless)) return undefined;
  const paths = program !== 'git' ? [] : [GIT_WORKING_TREE.has(subcommand) ? '..' : '.git'];
  return { ...plain, paths, observes: true };
}

/**
 * The lock that a program takes for itself, so that two runs at once fail. A run that `holds` it briefly can make a
 * writer fail. One that `looks` needs it only where the same request goes on to write.
 */
export function lockOfCommand([head = '', ...words]: readonly string[]):
  { name: string; use: 'writes' | 'holds' | 'looks' } | undefined {
  const name = programOf(head);
  if (PACKAGE_MANAGERS.has(name)) return INSTALLS.has(words[0] ?? '') ? { name, use: 'writes' } : undefined;
  const rest = afterGitOptions(words);
  const [subcommand = ''] = rest;
  if (name !== 'git' || subcommand === 'clone') return undefined;
  if (subcommand === 'status' || subcommand === 'diff') return { name, use: 'holds' };
  const looks =
    SUBCOMMANDS.get(name)?.reading.has(subcommand) || GIT_LOCK_FREE.has(subcommand) || GIT_LISTING.test(rest.join(' '));
  return { name, use: looks ? 'looks' : 'writes' };
}

/** They only ask the kernel, or signal a process: none waits for a file, the network, a lock or stdin. */
const INSTANT = wordsIn(
  'pwd whoami id uname arch hostname nproc sw_vers printenv date uptime ps pgrep tasklist kill pkill taskkill',
);

/** Without an option that makes them descend, they touch one directory entry for each operand. */
const ON_ENTRIES = wordsIn('rm unlink del mkdir rmdir touch chmod');

export const endsAtOnce = ([program, ...words]: readonly string[]): boolean =>
  INSTANT.has(programOf(program)) ||
  (ON_ENTRIES.has(programOf(program)) && words.every((word) => !/^(?:-(?![fp]+$)|\/s$)/i.test(word)));

const LOCATORS = wordsIn('which where whereis');

/** Whether a command only asks where a program is, or for its version. */
export function looksUpProgram([head, ...words]: readonly string[]): boolean {
  const program = programOf(head);
  // `where /r` searches a whole folder.
  if (LOCATORS.has(program)) return !words.some((word) => /^\/r$/i.test(word));
  return (program === 'command' && words[0] === '-v') || /^--?version$/.test(words.join(' '));
}

/** Whether its output stays far below a mebibyte. */
export const printsLittle = (words: readonly string[]): boolean =>
  endsAtOnce(words) || looksUpProgram(words) || /^--(?:help|version)$/.test(words.at(-1) ?? '');

/** Whether these words are programs such as `sudo`, with their flags, so that the next word starts a command. */
export const runsRestOfLine = (words: readonly string[]): boolean =>
  /^(?:(?:sudo|doas|nohup|exec|time)(?: -[ESHknib]+| --)* )+$/.test(`${words.map(programOf).join(' ')} `);

export const SHELL_PARSER = 'shell-quote.parse';
