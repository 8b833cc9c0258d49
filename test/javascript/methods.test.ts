import { SERVER, testSamples, tool } from '../support/marked.js';

/** `reached` names the methods that must be reported. */
const sample = (shape: string, body: string, reached: string) => {
  const method = (name: string) =>
    `${name}() { execSync('ls'); }${reached.split(' ').includes(name) ? ' // ! process' : ''}\n`;
  return `import { execSync } from 'node:child_process';\n${SERVER}
    class Base { ${method('do_stop')} }
    class Jobs extends Base { ${['do_start', 'list', 'wipe'].map(method).join('')} }
    const jobs = new Jobs();\n${tool(`op: ${shape}`, body)}`;
};

testSamples('no-blocking-call', {
  'a name with a fixed start': sample('z.string()', 'jobs[`do_${args.op}`]();', 'do_start do_stop'),
  'a method that is looked up first': sample(
    'z.string()',
    `const run = jobs['do_' + process.env.JOB]; run.call(jobs);`,
    'do_start do_stop',
  ),
  'any name that the caller likes': sample('z.string()', 'jobs[args.op]();', 'do_start do_stop list wipe'),
  'a name from a fixed set': sample(`z.enum(['list', 'do_stop'])`, 'jobs[args.op]();', 'list do_stop'),
  'a name that a guard has passed': sample(
    'z.string()',
    `if (!['list'].includes(args.op)) return; jobs[args.op]();`,
    'list',
  ),
  'a method that is only read': sample('z.string()', 'String(jobs[args.op]);', ''),
  'a name of which nothing is known': sample('z.string()', 'jobs[odd()]();', ''),
});
