#!/usr/bin/env node
import { fail, runCommand } from './command.js';
import { UserError, reasonOf } from './errors.js';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, as `head` has, is no failure.
  if (error.code === 'EPIPE') return;
  process.exitCode = fail(new UserError(`Cannot print the report: ${reasonOf(error)}`, 'Try --output-file.'));
});
process.stderr.on('error', () => undefined);

const status = await runCommand(process.argv.slice(2));
process.exitCode ??= status;
