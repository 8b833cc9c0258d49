// The command as a function, from its arguments to its exit status.
import { inspect } from 'node:util';
import { internalError, printable, sentence } from '../linter/text.js';
import { SettingsError } from '../project/settings.js';
import { parseArguments } from './arguments.js';
import { UserError } from './errors.js';
import { run } from './run.js';
import { progress } from './screen.js';

function explainFailure(error: unknown): string {
  if (error instanceof UserError) return `${sentence(error.message)}\n${printable(error.remedy)}`;
  if (error instanceof SettingsError) return `${sentence(error.message)}\nCorrect the settings file, or remove it.`;
  if (process.env.MCP_LINT_DEBUG) return inspect(error);
  return `${internalError(error)}\nSet MCP_LINT_DEBUG=1 to see where it happened.`;
}

/** Says what went wrong and what to try, and returns the exit status. */
export function fail(error: unknown): number {
  progress.clear();
  process.stderr.write(`mcp-lint: ${explainFailure(error)}\n`);
  return 2;
}

/** Works in the process's folder, and prints to its streams. */
export async function runCommand(argv: readonly string[]): Promise<number> {
  try {
    const options = parseArguments(argv);
    return options ? await run(options) : 0;
  } catch (error) {
    return fail(error);
  }
}
