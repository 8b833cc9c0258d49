/** What a command does to the state that other commands and the server's own files share. */
export type CommandEffect = 'none' | 'reads' | 'writes';

/** Programs that neither read nor change it, whatever their arguments. */
const INERT = /^(?:which|where|sleep|echo|printf|true|false|exit|uname|whoami|pwd|id|uptime|nproc|sw_vers|printenv)$/;
const INERT_ARGUMENTS = /^(?:--version|-V|version|--help)$/;
const READERS = /^(?:cat|ls|head|tail|wc|grep|stat|du|df|ps|diff|cut|tr|jq|lsof|(?:md5|sha\d+)sum)$/;

/** Subcommands that only read. `git status` and `git diff` are not among them: they may lock the index. */
const READING_SUBCOMMANDS: Readonly<Record<string, RegExp>> = {
  git: /^(?:log|show|blame|rev-parse|rev-list|ls-files|ls-tree|cat-file|describe|shortlog)$/,
  docker: /^(?:ps|images|inspect|logs|info)$/,
  kubectl: /^(?:get|describe|logs|top|explain)$/,
  npm: /^(?:ls|list|view|outdated|root)$/,
};

/** A word that marks a command as one that takes long. */
export const SLOW_COMMAND =
  /(?:^|[\s/])(?:install|ci|build|compile|test|clone|pull|push|upgrade|deploy|download)(?:\s|$)/;

/** Programs that every system keeps, and files that no server writes. */
export const SYSTEM_PATH = /^(?:\/(?:proc|sys|usr|bin|snap|Applications|var\/run|run)\/|\/\.dockerenv|[A-Z]:\\Program)/;

/** The effect of one program with these words. Whatever is not known to be harmless may write. */
export function effectOfWords([path = '', first = '', ...rest]: readonly string[]): CommandEffect {
  const program = path.replace(/^.*[\\/]|\.exe$/g, '');
  if (INERT.test(program) || (program === 'command' && first === '-v')) return 'none';
  if (INERT_ARGUMENTS.test(first) && rest.length === 0 && (first !== 'version' || program !== 'npm')) return 'none';
  const subcommands = Object.hasOwn(READING_SUBCOMMANDS, program) ? READING_SUBCOMMANDS[program] : undefined;
  return READERS.test(program) || subcommands?.test(first) ? 'reads' : 'writes';
}
