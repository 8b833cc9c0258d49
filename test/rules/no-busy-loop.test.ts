import { SERVER, testSamples, tool } from '../support/marked.js';

const counting = (shape: string, body: string) => SERVER + tool(shape, body);
const N = 'n: z.number()';

testSamples('no-busy-loop', {
  'spinning on the clock': counting(
    '',
    `const end = Date.now() + 500;
while (Date.now() < end) {} // ! clock
const start = performance.now();
do { await null; } while (performance.now() - start < 5); // ! clock
for (;;) { if (new Date().getTime() > end) break; } // ! clock
let now = Date.now();
while (now < end) now = Date.now(); // ! clock
const time = () => Date.now();
while (time() < end) await Promise.resolve(); // ! clock`,
  ),
  'waiting for the clock with a real yield, or working within a budget': `import { setTimeout as sleep } from 'node:timers/promises';\n${counting(
    'items: z.array(z.string())',
    `const end = Date.now() + 500;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
while (Date.now() < end) await sleep(10);
while (Date.now() < end) await pause(10);
while (Date.now() < end) await new Promise(setImmediate);
while (Date.now() < end) { if ((await fetch('https://example.test')).ok) break; }
for (let i = 0; i < 100 && Date.now() < end; i++) args.items.push('a');
while (args.items.length > 0 && Date.now() < end) args.items.pop();`,
  )}`,
  'spinning on a flag': `import { existsSync } from 'node:fs';\nlet ready = false;\nconst lock = { held: false };\nsetTimeout(() => { ready = lock.held = true; }, 5);\n${counting(
    '',
    `while (!ready) {} // ! flag
while (lock.held) { await null; } // ! flag
while (!existsSync('done')); // ! flag`,
  )}`,
  'loops that advance by themselves': counting(
    'text: z.string(), items: z.array(z.string())',
    `let done = false;
while (!done) done = Math.random() > 0.5;
let match;
while ((match = /a/g.exec(args.text))) {}
for (let i = 0; i < args.items.length; i++) args.items[i].trim();
for (const item of args.items) item.trim();
let node = { next: undefined as any };
while (node) node = node.next;
const queue = [...args.items];
while (queue.length) queue.pop();
let name = 'a';
while (args.items.includes(name)) name += '_';`,
  ),
  'a count that an argument sets': counting(
    `${N}, text: z.string()`,
    `let sum = 0;
for (let i = 0; i < args.n; i++) sum += i; // ! count
for (let i = args.n; i > 0; i--) { await null; } // ! count
for (let i = 0; i <= parseInt(args.text, 10) * 2; i += 2) sum += i; // ! count
let left = args.n;
while (left--) sum++; // ! count
const primes = [];
for (let candidate = 2; primes.length < args.n; candidate++) primes.push(candidate); // ! count
Array.from({ length: args.n }, (_, i) => i * i); // ! count
for (let i = 0; i < Math.max(args.n, 1); i++) sum++; // ! count`,
  ),
  'a count whose remainder is tested': counting(
    N,
    `let sum = 0;
if (args.n % 2 === 0) for (let i = 0; i < args.n; i++) sum++; // ! count
if (args.n % 10 < 5) for (let i = 0; i < args.n; i++) sum++; // ! count
if (!(args.n & 1)) for (let i = 0; i < args.n; i++) sum++; // ! count`,
  ),
  'a count with a bound': counting(
    `${N}, small: z.number().int().max(100).optional(), size: z.enum(['1', '2']), items: z.array(z.string())`,
    `let sum = 0;
for (let i = 0; i < (args.small ?? 10); i++) sum++;
for (let i = 0; i < Number(args.size); i++) sum++;
for (let i = 0; i < Math.min(args.n, 1000); i++) sum++;
for (let i = 0; i < (args.n > 50 ? 50 : args.n); i++) sum++;
for (let i = 0; i < args.n % 10; i++) sum++;
for (let i = 0; i < args.n && i < args.items.length; i++) sum++;
for (let i = 0; i < Math.min(args.n, args.items.length); i++) sum++;
for (let i = args.n; i < args.items.length; i++) sum++;
for (let rest = args.n; rest > 0; rest = Math.floor(rest / 10)) sum++;
for (let i = 0; i < args.n; i++) await fetch('https://example.test');
let count = args.n;
if (count > 99) count = 99;
for (let i = 0; i < count; i++) sum++;
if (args.n > 1000) throw new Error('too many');
for (let i = 0; i < args.n; i++) sum++;`,
  ),
  'an argument that is clamped in place': counting(
    `${N}, m: z.number(), k: z.number().optional()`,
    `let sum = 0;
args.n = Math.min(args.n, 100);
for (let i = 0; i < args.n; i++) sum++;
if (args.m > 100) args.m = 100;
for (let i = 0; i < args.m; i++) sum++;
args.k ??= 10;
for (let i = 0; i < args.k; i++) sum++; // ! count`,
  ),
  recursion: `${SERVER}function fib(n: number): number {
  return n < 2 ? n : fib(n - 1) + fib(n - 2); // ! recursion
}
function fact(n: number): number { return n < 2 ? 1 : n * fact(n - 1); }
function walk(node: any, depth: number) { if (depth > 0) for (const child of node.children) walk(child, depth - 1); }
${tool(`${N}, small: z.number().max(20), tree: z.any()`, 'fib(args.n); fact(args.small); walk(args.tree, args.n);')}`,
});
