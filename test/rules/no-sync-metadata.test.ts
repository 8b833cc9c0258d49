import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

/** `once` and `many` mark the calls that run once and many times a request. */
const samples = (once: string, many: string) => {
  const fs = (body: string, before = '') =>
    `import fs from 'node:fs';\n${before}\n${SERVER}${tool('names: z.array(z.string())', body)}`;
  return {
    'single calls': fs(`fs.existsSync('a');${once}\nfs.mkdirSync('a', { recursive: true });${once}`),
    loops: fs(`for (const name of args.names) fs.statSync(name);${many}\nargs.names.filter(fs.existsSync);${many}`),
    "a caller's loop": fs(
      `isFolder('a'); args.names.map(isFolder);`,
      `const isFolder = (name: string) => fs.statSync(name).isDirectory();${many}`,
    ),
    recursion: fs(
      `up('a');`,
      `function up(name: string): string {\nreturn fs.existsSync(name) ? name : up(name + '/..');${many}\n}`,
    ),
    'a loop that only picks what to run': fs(
      `for (const step of steps) if (args.names.includes(step.name)) return step.run();`,
      `const steps = [{ name: 'a', run: () => fs.existsSync('a') }];${once}`,
    ),
    'start-up code': fs('', `fs.mkdirSync('data');`),
  };
};

describe('no-sync-metadata takes single calls', () => testSamples('no-sync-metadata', samples(' // ! metadata', '')));
describe('no-blocking-call takes repeated ones', () => testSamples('no-blocking-call', samples('', ' // ! metadata')));
