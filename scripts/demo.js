// Lints the demo server. Arguments go to the command, as in `npm run demo -- --diff`.
import { spawnSync } from 'node:child_process';

const { status } = spawnSync(process.execPath, ['dist/src/bundle/main.js', 'fixtures/demo', ...process.argv.slice(2)], {
  stdio: 'inherit',
});
// The demo is faulty on purpose, so finding its errors is success.
process.exitCode = status === 0 || status === 1 ? 0 : 2;
