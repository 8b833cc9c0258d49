import { SERVER, testSamples, tool } from '../support/marked.js';

const A = 'a: z.string(), n: z.number()';
const sample = (top: string, ...lines: string[]) => `${top}\n${SERVER}${tool(A, lines.join('\n'))}`;
const CHILD = "import { exec, execFile, spawn } from 'node:child_process';";
const PAGE = "import { chromium } from 'playwright';\nconst page = await (await chromium.launch()).newPage();";

testSamples('no-code-injection', {
  'code in this process': sample(
    "import vm from 'node:vm';",
    'eval(`settings.${args.a}`); // ! bare',
    "new Function('row', `return row.name === '${args.a}'`); // ! quote",
    'vm.runInNewContext(`greet("${args.a}")`, {}); // ! quote',
    "vm.runInNewContext('greet(name)', { name: args.a });",
    'eval(`total * ${args.n}`);',
  ),
  "a browser's script": sample(
    PAGE,
    "await page.evaluate(`document.querySelector('${args.a}').click()`); // ! quote",
    'await page.evaluate(`window.scrollTo(0, ${args.a})`); // ! bare',
    "await page.evaluate(`JSON.parse('${JSON.stringify(args.a)}')`); // ! quote",
    'await page.evaluate(`find(${JSON.stringify(args.a)}, ${JSON.stringify({ a: args.a })}, ${args.n})`);',
    'await page.evaluate((selector) => document.querySelector(selector), args.a);',
    'await page.$eval(`#${args.a}`, (it) => it.id);',
    "await page.evaluate(`// it's fine\\nfind('${args.a.replace(/[\\\\']/g, '\\\\$&')}')`);",
  ),
  'the protocol of the developer tools': sample(
    "import CDP from 'chrome-remote-interface';",
    'const { Runtime } = await CDP();',
    "await Runtime.evaluate({ expression: `find('${args.a}')` }); // ! quote",
  ),
  interpreters: sample(
    CHILD,
    "execFile('osascript', ['-e', `say \"${args.a}\"`]); // ! quote",
    "spawn(process.env.PYTHON ?? '/usr/bin/python3', ['-u', '-c', `print('''it's ${args.a}''')`]); // ! quote",
    "execFile(process.execPath, ['-e', `require('${args.a}')`]); // ! quote",
    "execFile('python3', ['-c', 'import sys; print(sys.argv[1])', args.a]);",
    "execFile('python3', ['tool.py', '-c', `name='${args.a}'`]);",
    "execFile('grep', ['-e', `\"${args.a}\"`]);",
  ),
  'a script on stdin': sample(
    CHILD.replace('exec,', 'execSync,'),
    "spawn('python3', ['-']).stdin.end(`print('${args.a}')`); // ! quote",
    'execSync(\'osascript\', { input: `say "${args.a}"` }); // ! quote',
    "spawn('python3', ['tool.py']).stdin.end(`name='${args.a}'`);",
  ),
  'a line that is safe from its shell, and one that is not': sample(
    CHILD,
    'const script = `say "${args.a}"`;',
    `exec(\`osascript -e '\${script.replace(/'/g, "'\\\\''")}'\`); // ! quote`,
    "exec(`osascript -e '${script}'`);",
  ),
  escapes: sample(
    `import { runAppleScript } from 'run-applescript';
const half = (it: string) => it.replace(/"/g, '\\\\"');
const whole = (it: string) => half(it.replace(/\\\\/g, '\\\\\\\\'));`,
    'await runAppleScript(`say "${half(args.a)}"`); // ! backslash',
    'await runAppleScript(`say "${whole(args.a)}"`);',
    `await runAppleScript(\`say "\${args.a.replace(/"/g, '')}"\`);`,
    `await runAppleScript(\`say "\${args.a.replace(/["\\\\]/g, (it) => '\\\\' + it)}"\`);`,
    'await runAppleScript(`say ${JSON.stringify(args.a)}`);',
  ),
  'what the caller is meant to write': sample(
    `${CHILD}\n${PAGE}`,
    'eval(args.a); // !strict whole',
    'await page.evaluate(`(async () => { ${args.a} })()`); // !strict whole',
    'await page.evaluate(`(${args.a})()`); // !strict whole',
    'new Function(`"use strict"; return (${args.a})`); // !strict whole',
    "execFile('python3', ['-c', `import math\\n${args.a}`]); // !strict whole",
  ),
  "a function of the project's with the same name": sample(
    'const vm = { runInNewContext: (it: string) => it };',
    'vm.runInNewContext(`greet("${args.a}")`);',
  ),
});
