import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

/** `once` and `many` mark the calls that run a few times and any number of times a request. */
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
    'lazy set-up under a loop': fs(
      `args.names.map(open);`,
      `let log;\nconst prepare = () => fs.mkdirSync('logs');${once}
function open(name) { if (!log) { prepare(); log = fs.createWriteStream('logs/a'); }\nfs.statSync(name);${many}\n}`,
    ),
    recursion: fs(
      `up('a');`,
      `function up(name: string): string {\nreturn fs.existsSync(name) ? name : up(name + '/..');${once}\n}`,
    ),
    'a recursive walk': fs(
      `walk('a');`,
      `function walk(dir: string): void {\nif (!fs.statSync(dir).isDirectory()) return;${many}\nfs.promises.readdir(dir).then((names) => names.forEach(walk));\n}`,
    ),
    'a walk with a stack': fs(
      `const stack = ['a'];\nwhile (stack.length > 0) {\nconst dir = stack.pop();\nfs.statSync(dir);${many}\nstack.push(...(await fs.promises.readdir(dir)));\n}`,
    ),
    "a folder's entries": fs(
      `const all = (await fs.promises.readdir('a')).filter((it) => it !== 'b').map((it) => 'a/' + it);\nfor (const name of all) fs.statSync(name);${many}\nfor (const name of all.slice(0, 5)) fs.statSync(name);${once}`,
    ),
    'a few candidates': fs(
      `['a', 'b'].map((it) => it + '.json').find((it) => fs.existsSync(it));${once}\nfor (const dir of process.env.PATH.split(':')) fs.existsSync(dir);${once}\nfor (let i = 0; i < 3; i++) fs.unlinkSync('a');${once}`,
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
