// Installs the dependencies of a fresh clone, so that `npm test` and `npm run demo` each work alone.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm writes this file last.
if (!existsSync('node_modules/.package-lock.json')) {
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { stdio: 'inherit' });
}
