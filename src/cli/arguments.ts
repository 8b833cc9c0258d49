import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { allRules, type Preset } from '../linter/levels.js';
import { NAMESPACE, version } from '../linter/package.js';
import { UserError } from './errors.js';

export interface Options {
  paths: string[];
  preset: Preset;
  /** Run only these. */
  rule?: string[];
  listTools?: true;
  explain?: string;
  allowNoHandlers?: true;
  fix?: true;
  /** Undefined follows the settings. */
  unsafeFixes?: boolean;
  interactive?: true;
  diff?: true;
  format: string;
  outputFile?: string;
  maxWarnings?: number;
  quiet?: true;
  verbose?: true;
  /** Undefined follows the terminal. */
  color?: boolean;
  /** False: use none. Undefined: use the project's, if it has one. */
  baseline?: string | false;
  writeBaseline?: true;
  pruneBaseline?: true;
}

const EXAMPLES = `
Examples:
  mcp-lint                              Lint the project in this folder
  mcp-lint src/tools                    Report only what lies in src/tools
  mcp-lint --list-tools                 See which handlers were found
  mcp-lint --diff                       Read the safe fixes as a patch
  mcp-lint --fix                        Make them
  mcp-lint --fix --interactive          Make them, and ask about each unsafe fix
  mcp-lint --write-baseline             From now on, fail only on new findings
  mcp-lint -f sarif -o mcp-lint.sarif   Write a report for code scanning
  mcp-lint --explain no-blocking-call   Read a rule's page

Exit status: 0 with no errors, 1 with errors, 2 where it could not do its job.`;

function ruleName(given: string): string {
  const name = given.replace(`${NAMESPACE}/`, '');
  const names = allRules.map((rule) => rule.name);
  if (names.includes(name)) return name;
  throw new UserError(`There is no rule "${given}"`, `The rules are ${names.join(', ')}.`);
}

function warningLimit(given: string): number {
  if (!/^(\d+|-1)$/.test(given)) throw new InvalidArgumentError('Give a whole number.');
  return given === '-1' ? Infinity : Number(given);
}

/** An empty path is most often a variable that was not set. */
function fileName(given: string): string {
  if (given === '') throw new InvalidArgumentError('Name a file.');
  return given;
}

function command(): Command {
  const changesFiles = ['fix', 'diff', 'writeBaseline', 'pruneBaseline'];
  return new Command('mcp-lint')
    .description('Follows each handler of an MCP server through the project, and finds what stalls or exposes it.')
    .argument('[paths...]', 'where to report; the project around them is always analysed')
    .optionsGroup('What to check:')
    .addOption(new Option('--preset <name>', 'which rules').choices(['recommended', 'strict']).default('recommended'))
    .option('--rule <name>', 'run only this rule; may be repeated', (name: string, names: string[] = []) => [
      ...names,
      ruleName(name),
    ])
    .option('--allow-no-handlers', 'succeed where the paths belong to no server')
    .optionsGroup('Fixes:')
    .option('--fix', 'make the safe fixes')
    .option('--diff', 'print the fixes as a patch, and write nothing')
    .option('--unsafe-fixes', 'with --fix or --diff: also the fixes that need reading')
    .option('--no-unsafe-fixes', 'only the safe fixes, whatever the settings say')
    .addOption(new Option('--interactive', 'with --fix: show each unsafe fix, and ask').conflicts('diff'))
    .optionsGroup('Report:')
    .option('-f, --format <name>', 'terminal, json, sarif, github or an ESLint formatter', 'terminal')
    .option('-o, --output-file <file>', 'write the report to a file', fileName)
    .option('--max-warnings <count>', 'fail above this many warnings', warningLimit)
    .option('--quiet', 'report errors only')
    .option('--verbose', 'show every finding and every call in full')
    .option('--color', 'use colour, even into a pipe')
    .option('--no-color', 'use no colour')
    .optionsGroup('Baseline:')
    .addOption(new Option('--write-baseline', "accept today's findings").conflicts(['fix', 'diff', 'pruneBaseline']))
    .addOption(new Option('--prune-baseline', 'drop the accepted findings that are gone').conflicts('diff'))
    .option('--baseline <file>', 'use this file instead of mcp-lint-baseline.json', fileName)
    .option('--no-baseline', 'report accepted findings too')
    .optionsGroup('Information:')
    .addOption(new Option('--list-tools', 'list the handlers, and what each does').conflicts(changesFiles))
    .addOption(new Option('--explain <rule>', "print a rule's page").argParser(ruleName).conflicts(changesFiles))
    .version(version, '-v, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .addHelpText('after', EXAMPLES)
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
}

function checkCombination(options: Options): void {
  if (options.unsafeFixes && !options.fix && !options.diff) {
    throw new UserError('--unsafe-fixes does nothing alone', 'Add --diff to read those fixes, or --fix to make them.');
  }
  if (options.interactive && !options.fix) throw new UserError('--interactive does nothing alone', 'Add --fix.');
  if (options.interactive && options.unsafeFixes === false) {
    throw new UserError('--no-unsafe-fixes leaves --interactive nothing to ask about', 'Leave one of them out.');
  }
  if (options.diff && options.format !== 'terminal' && options.outputFile === undefined) {
    throw new UserError('--diff and --format would both print', 'Send the report elsewhere with --output-file.');
  }
  if (options.listTools && !['terminal', 'json'].includes(options.format)) {
    throw new UserError(`--list-tools has no format "${options.format}"`, 'Use --format json, or leave it out.');
  }
  if (options.baseline === false && (options.writeBaseline || options.pruneBaseline)) {
    throw new UserError('--no-baseline leaves no baseline to change', 'Leave it out.');
  }
}

/** Undefined where the help or the version was asked for, and has been printed. */
export function parseArguments(argv: readonly string[]): Options | undefined {
  const program = command();
  try {
    program.parse(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const [, cause = '', guess] = /^(?:error: )?([^]*?)(?:\n\((Did you mean .*)\))?$/.exec(error.message) ?? [];
    throw new UserError(
      cause.charAt(0).toUpperCase() + cause.slice(1),
      guess ?? 'Run mcp-lint --help for the options.',
    );
  }
  const options = { ...program.opts<Omit<Options, 'paths'>>(), paths: program.args };
  checkCombination(options);
  return options;
}
