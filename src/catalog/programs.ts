// Programs that read more into a word than a value: as an option that does harm, or as a line for another shell.

const wordsIn = (list: string): ReadonlySet<string> => new Set(list.split(' '));

export interface HarmfulOption {
  /** One such option, for a message. */
  example: string;
  /** It runs a program or writes a file by itself. The others need a second word, or only change what is acted on. */
  isGrave: boolean;
}

const grave = (example: string): HarmfulOption => ({ example, isGrave: true });
const lesser = (example: string): HarmfulOption => ({ example, isGrave: false });

/** By program, or by program and subcommand. */
const HARMFUL_OPTIONS: readonly (readonly [commands: RegExp, option: HarmfulOption])[] = [
  [/^git (?:log|show|diff|whatchanged|shortlog|blame|rev-list|reflog|archive|format-patch)$/, grave('--output=…')],
  [/^git (?:clone|fetch|pull|ls-remote)$/, grave('--upload-pack=…')],
  [/^git (?:push|rebase)$/, grave('--exec=…')],
  [/^git grep$/, grave('--open-files-in-pager=…')],
  [/^git \w/, lesser('--force')],
  [/^(?:ssh|scp|sftp)\b/, grave('-oProxyCommand=…')],
  [/^rsync\b/, grave('--rsh=…')],
  [/^tar\b/, grave('--use-compress-program=…')],
  [/^rg\b/, grave('--pre=…')],
  [/^hg \w/, grave('--config=…')],
  [/^curl\b/, lesser('-K…')],
  [/^wget\b/, lesser('--use-askpass=…')],
  [/^find\b/, lesser('-delete')],
  [/^(?:kubectl|oc) \w/, lesser('--server=…')],
  [/^helm \w/, lesser('--post-renderer=…')],
  [/^(?:docker|podman) (?:run|create|exec)$/, lesser('--privileged')],
  [/^(?:npm|pnpm|yarn) (?:install|add|view|info)$/, lesser('--registry=…')],
];

/** Options that take no value, so that the word after one is read afresh. Any other may take that word. */
const SWITCHES = wordsIn(
  '--oneline --stat --numstat --shortstat --name-only --name-status --cached --staged --no-color --no-pager --graph --all ' +
    '--patch --no-patch --no-merges --follow --decorate --porcelain --quiet --verbose --force --hard --bare --mirror --tags ' +
    '--heads --prune --rebase --ff-only --set-upstream --single-branch --recursive --json --line-number --ignore-case ' +
    '--hidden --no-heading --fixed-strings --delete --rm -av -avz -az -sS -sSL -fsSL',
);
const END_OF_OPTIONS = wordsIn('-- --end-of-options');

/** Options before a subcommand that take the next word. */
const LEADING_OPTIONS = wordsIn('-C -c --git-dir --work-tree -n --namespace --context --kubeconfig');

const nameOf = (program: string): string => program.replace(/^.*[/\\]|\.(?:exe|cmd)$/g, '');

/** The harm that the word after these can do, if the program may take it for an option. */
export function harmfulOptionAfter([program = '', ...words]: readonly string[]): HarmfulOption | undefined {
  const previous = words.at(-1) ?? '';
  if (words.some((word) => END_OF_OPTIONS.has(word))) return undefined;
  if (/^-[^=]*$/.test(previous) && !SWITCHES.has(previous) && !/^-\d+$/.test(previous)) return undefined;
  const operands = words.filter((word, index) => !word.startsWith('-') && !LEADING_OPTIONS.has(words[index - 1] ?? ''));
  const name = nameOf(program);
  // tar's first word is options though it has no dash, as in `tar czf`.
  if (name === 'tar' && words.length === 1 && previous.includes('f')) return undefined;
  // What follows the host or the image belongs to the command that is run there.
  if (operands.length > (name === 'ssh' ? 0 : /^(?:docker|podman)$/.test(name) ? 1 : Infinity)) return undefined;
  return /^\w+$/.test(name)
    ? HARMFUL_OPTIONS.find(([commands]) => commands.test(`${name} ${operands[0] ?? ''}`))?.[1]
    : undefined;
}

export const isRemoteShell = (program: string): boolean => nameOf(program) === 'ssh';

const TAKES_SCRIPT = /^(?:(?:ba|z|da|k|a)?sh|su|runuser)$/;

/** Whether the word after these is a line that another shell will parse, as after `su kiosk -c`. */
export const takesScript = (words: readonly string[]): boolean =>
  /^(?:-[a-z]*c|--command)$/.test(words.at(-1) ?? '') &&
  words.slice(-4, -1).some((word) => TAKES_SCRIPT.test(nameOf(word)));
