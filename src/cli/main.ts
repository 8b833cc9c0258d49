#!/usr/bin/env node
import module from 'node:module';
import { restrainOptimiser } from '../project/tuning.js';

// V8 takes cached code only under the flags that it was made with, so those come first. Node 20 has no cache.
restrainOptimiser();
(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();

const { fail, runCommand } = await import('./command.js');
const { UserError, reasonOf } = await import('./errors.js');

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that has seen enough, as `head` has, is no failure.
  if (error.code === 'EPIPE') return;
  process.exitCode = fail(new UserError(`Cannot print the report: ${reasonOf(error)}`, 'Try --output-file.'));
});
process.stderr.on('error', () => undefined);

const status = await runCommand(process.argv.slice(2));
process.exitCode ??= status;
