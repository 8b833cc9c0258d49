import { expect, test } from 'vitest';
import { revisionsOf, tool, type Case } from './marked-edits.js';

const JOBS = 'class Jobs {}\nconst jobs = new Jobs();';
const GETTER = `class Holder { constructor(work) { this.work = work; } }
let one;
const get = (work) => (one ??= new Holder(work));`;

test.each<Case>([
  ['a mixin', `${JOBS}\nObject.assign(Jobs.prototype, { run: «quick|slow» });\n${tool('run', 'jobs.run();')}`],
  ['a new patch', `${JOBS}\n«|Jobs.prototype.run = slow;»\n${tool('run', 'jobs.run?.();')}`],
  [
    'a patch that start-up reads',
    `${JOBS}\nJobs.prototype.pick = () => «quick|slow»;\nconst job = jobs.pick();\n${tool('run', 'job();')}`,
  ],
  [
    'a new patch that start-up tests for',
    `${JOBS}\n«|Jobs.prototype.run = quick;»\nconst job = jobs.run ? slow : quick;\n${tool('run', 'job();')}`,
  ],
  [
    'a patch behind super',
    `${JOBS}\nJobs.prototype.run = «quick|slow»;\nclass More extends Jobs { run() { super.run(); } }\n${tool('run', 'new More().run();')}`,
  ],
  [
    "a singleton's first user",
    `${GETTER}\nget(«quick|slow»);\nconst held = get(quick);\n${tool('run', 'held.work();')}`,
  ],
  [
    "a singleton's last user",
    `${GETTER}\n${'get(quick);\n'.repeat(4)}const held = get(«quick|slow»);\n${tool('run', 'held.work();')}`,
  ],
  [
    'a tool that reads a map before others fill it, first by an open key',
    `class Busy { run() { slow(); } }\nclass Idle { run() {} }\nconst cache = new Map();
${tool('read', `«|cache.get('b').run();»`)}${tool('open', 'cache.set(args.key, new Busy());')}
${tool('keep', `cache.set('a', new Idle());`)}`,
  ],
  [
    'a hook that reads an argument which one caller checks',
    `const hooks = [];
const send = (all) => hooks.forEach((hook) => hook(all));
const run = (all) => send(all);
server.registerTool('get', { inputSchema: { url: z.string() } }, (args) => {
  if (args.url === 'https://a.example/') run(args); else «quick()|run(args)»;
});
${tool('connect', 'hooks.push((all) => fetch(all.url));')}`,
  ],
])('an edit to %s gives what a new model would', (_, code) => void revisionsOf(code));

test('later edits at one place revise the model as the first did, though a costly helper is shared more loosely', () => {
  const filler = Array.from({ length: 30 }, (_, index) => `const part${index} = Math.max(${index}, 1);`).join(' ');
  const shared = `const history = [];\nfunction record(entry, label) { ${filler} label(); return entry; }\n`;
  const tools = Array.from({ length: 10 }, (_, index) => {
    const label = `function label${index}() { ${index === 8 ? '«quick|slow»();' : ''} }\n`;
    return label + tool(`tool${index}`, `history.push(record({ kind: 'kind${index}', on: args.on }, label${index}));`);
  });
  expect(revisionsOf(shared + tools.join(''))).toEqual([true, true, true]);
});
