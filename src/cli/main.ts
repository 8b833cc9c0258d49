#!/usr/bin/env node
import { inspect } from 'node:util';
import { internalError, printable, sentence } from '../linter/text.js';
import { SettingsError } from '../project/settings.js';
import { parseArguments } from './arguments.js';
import { UserError, reasonOf } from './errors.js';
import { run } from './run.js';
import { progress } from './screen.js';

function explainFailure(error: unknown): string {
  if (error instanceof UserError) return `${sentence(error.message)}\n${printable(error.remedy)}`;
  if (error instanceof SettingsError) return `${sentence(error.message)}\nCorrect the settings file, or remove it.`;
  if (process.env.MCP_LINT_DEBUG) return inspect(error);
  return `${internalError(error)}\nSet MCP_LINT_DEBUG=1 to see where it happened.`;
}

function fail(error: unknown): void {
  progress.clear();
  process.stderr.write(`mcp-lint: ${explainFailure(error)}\n`);
  process.exitCode = 2;
}

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(new UserError(`Cannot print the report: ${reasonOf(error)}`, 'Try --output-file.'));
});
process.stderr.on('error', () => undefined);

try {
  const options = parseArguments(process.argv.slice(2));
  const status = options ? await run(options) : 0;
  process.exitCode ??= status;
} catch (error) {
  fail(error);
}
