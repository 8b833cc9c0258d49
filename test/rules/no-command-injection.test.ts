import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `${SERVER}import cp, { exec, execFile, execSync, spawn, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { basename } from 'node:path';
import { execa, $ } from 'execa';
import shell from 'shelljs';
import { quote } from 'shell-quote';
const run = promisify(exec);
`;
const given = (shape: string, body: string) => IMPORTS + tool(shape, body.replaceAll('#{', '${').replaceAll('´', '`'));
const text = (body: string) => given('x: z.string(), list: z.array(z.string())', body);

testSamples('no-command-injection', {
  'a schema with `or` is as safe as its loosest side': given(
    `a: z.enum(['a']).or(z.string()), b: z.number().or(z.string()), c: z.string().or(z.literal('')),
     d: z.enum(['a']).or(z.null()).or(z.undefined()), e: z.number().or(z.string().uuid()), f: z.string().uuid().or(z.number()),
     g: z.string().or(z.number()).refine((it) => /^\\w+$/.test(it))`,
    `exec('ls ' + args.a); // ! unquoted
     exec('ls ' + args.b); // ! unquoted
     exec('ls ' + args.c); // ! unquoted
     exec(['ls', args.d, args.e, args.f, args.g].join(' '));`,
  ),
  'a side of `or` that converts, or lists fixed values': given(
    `a: z.number().or(z.string()).pipe(z.coerce.number()), b: z.number().or(z.string().transform(Number)),
     c: z.enum(['a']).or(z.array(z.enum(['a']))), d: z.union([z.literal('a').or(z.string()), z.null()])`,
    `exec('ls ' + args.a + args.b + args.c);
     exec('ls ' + args.d); // ! unquoted`,
  ),
  'a side of `or` that converts text to text': given(
    `a: z.string().transform((it) => it.trim()).or(z.literal('')), b: z.number().or(z.string().transform((it) => it.trim())),
     c: z.enum(['a']).transform((it) => it.toUpperCase()).or(z.literal('').transform(() => 'A')),
     d: z.number().int().or(z.array(z.number().int())), e: z.boolean().or(z.string().transform((it) => it === 'true')),
     f: z.array(z.number()), g: z.record(z.string(), z.number())`,
    `exec('ls ' + args.a); // ! unquoted
     exec('ls ' + args.b); // ! unquoted
     exec('ls ' + args.c + (Array.isArray(args.d) ? args.d : [args.d]).join(',') + args.e + args.f);
     exec('ls ' + JSON.stringify(args.g)); // ! doubleQuotes`,
  ),
  'a conversion that is not known, cleans, or follows a check': given(
    `a: z.string().transform((it) => tidy(it)).or(z.literal('')), b: z.array(z.string().transform((it) => tidy(it))),
     c: z.number().or(z.string().transform((it) => it.replace(/\\D/g, ''))),
     d: z.array(z.enum(['a']).transform((it) => exec('ls ' + it))), e: z.number().or(z.string().transform((it) => ms(it)))`,
    `exec('ls ' + args.a); // ! unquoted
     exec('ls ' + args.b); // ! unquoted
     exec('ls ' + args.c + args.d + args.e);`,
  ),
  'an option that is no string': given(
    'x: z.string(), shell: z.union([z.boolean(), z.string()])',
    `if (typeof args.shell === 'string') return;
     execFile('ls', [args.x], { shell: args.shell }); // ! unquoted`,
  ),
  'every way to a shell': text(String.raw`
    exec(´git log #{args.x}´); // ! unquoted
    cp.execSync('git log ' + args.x); // ! unquoted
    await run(['git', 'log', args.x].join(' ')); // ! unquoted
    await run(´rm #{args.list.join(' ')}´); // ! unquoted
    await promisify(cp.exec)(´ls #{basename(args.x)}´); // ! unquoted
    spawn('git', ['log', args.x], { shell: true }); // ! unquoted
    spawn('git', args.list, { shell: true }); // ! unquoted
    spawn('git', ['log', ...args.list], { shell: process.platform === 'win32' }); // ! unquoted
    spawnSync(´git log #{args.x}´, { shell: '/bin/bash' }); // ! unquoted
    execFile('sh', ['-c', ´ls #{args.x}´]); // ! unquoted
    spawn('/bin/bash', ['-lc', 'ls ' + args.x]); // ! unquoted
    spawn('cmd.exe', ['/c', 'start', args.x]); // ! unquoted
    await execa('git', ['log', args.x], { shell: true }); // ! unquoted
    Bun.spawn(['sh', '-c', ´ls #{args.x}´]); // ! unquoted
    shell.exec(´ls #{args.x}´); // ! unquoted
    execSync(´#{args.x} --version´); // ! unquoted
    execSync(´curl #{new URL(args.x).href}´); // ! unquoted`),
  'a command built in steps': text(String.raw`
    let command = 'git log';
    if (args.x) command += ´ --author=#{args.x.trim()}´;
    await run(command); // ! unquoted
    const parts = ['ls'];
    for (const one of args.list) parts.push(´"#{one}"´);
    await run(parts.join(' ')); // ! doubleQuotes`),
  'quoting that does not hold': text(String.raw`
    await run(´cat "#{args.x}"´); // ! doubleQuotes
    await run(´cat #{JSON.stringify(args.x)}´); // ! doubleQuotes
    await run(´cat "#{args.x.replace(/"/g, '\\"')}"´); // ! doubleQuotes
    await run(´cat "#{quote([args.x])}"´); // ! doubleQuotes
    await run(´cat '#{args.x}'´); // ! singleQuotes
    await run(´cat '#{args.x.replace("'", "'\\''")}'´); // ! singleQuotes
    await run(´cat '#{args.x.replace(/'/g, "\\'")}'´); // ! singleQuotes
    await run(´cat #{args.x.replace(/'/g, "'\\''")}´); // ! unquoted
    await run(´cat #{args.x.replace(/[;&|´$]/g, '')}´); // ! filter`),
  'quoting that holds': text(String.raw`
    const single = (word) => "'" + word.replace(/'/g, "'\\''") + "'";
    const maybe = (word) => (/^[\w./-]+$/.test(word) ? word : single(word));
    await run(´cat #{single(args.x)} #{args.list.map(single).join(' ')} #{maybe(args.x)}´);
    await run(´cat '#{args.x.replaceAll("'", ´'"'"'´)}'´);
    await run(´cat '#{args.x.split("'").join("'\\''")}'´);
    await run(´cat '#{args.x.replace(/'/g, '')}'´);
    await run(´cat "#{args.x.replace(/(["$´\\])/g, '\\$1')}"´);
    await run(´cat "#{args.x.replace(/\\/g, '\\\\').replace(/"/g, '\\"').replace(/\$/g, '\\$').replace(/´/g, '\\´')}"´);
    await run(´cat #{quote([args.x, ...args.list])}´);
    await run(´cat #{args.x.replace(/[^\w.-]/g, '_')}´);
    await run(´echo #{Buffer.from(args.x).toString('base64')} | base64 -d´);
    await run(´curl "https://example.org/?q=#{encodeURIComponent(args.x)}"´);`),
  'no shell': text(String.raw`
    execFile('git', ['log', '--', args.x]);
    spawn('git', ['-c', args.x, 'log'], { shell: false });
    spawn('grep', ['-c', args.x]);
    execFile('sh', ['-c', 'cat "$1"', 'sh', args.x]);
    await $´git log #{args.x}´;
    await run('git log', { cwd: args.x, env: { NAME: args.x } });
    /a(b)/.exec(args.x);
    const database = { exec(sql) { return sql; } };
    database.exec(args.x);`),
  'numbers, enums and patterns': given(
    `count: z.number(), all: z.boolean(), mode: z.enum(['a', 'b']), id: z.string().uuid(), name: z.string().regex(/^[a-z][\\w-]*$/), loose: z.string().regex(/^[a-z]+/), x: z.string()`,
    String.raw`
    await run(´git log -n #{args.count} --all=#{args.all} #{args.mode} #{args.id} #{args.name}´);
    await run(´kill #{Number(args.x)} #{parseInt(args.x, 10)} #{args.x.length} #{args.x ? '-v' : ''}´);
    await run(´git #{{ a: 'status', b: 'log' }[args.x]}´);
    await run(´git log #{args.loose}´); // ! unquoted`,
  ),
  'checks before the call': given(
    'a: z.string(), b: z.string(), c: z.string(), d: z.string(), e: z.string(), list: z.array(z.string()), more: z.array(z.string())',
    String.raw`
    const assertName = (name) => { if (!/^[\w.@/-]+$/.test(name)) throw new Error('bad'); };
    assertName(args.a);
    if (!['up', 'down'].includes(args.b)) return { content: [] };
    if (/[;&|´$()<>\n]/.test(args.c)) throw new Error('bad');
    if ([';', '&', '|', '´', '$', '\n'].some((character) => args.e.includes(character))) throw new Error('bad');
    args.list.forEach(assertName);
    for (const one of args.more) assertName(one);
    await run(´tool #{args.a} #{args.b} #{args.c}´);
    await run(´tool #{args.e}´);
    await run(´tool #{args.list.join(' ')}´);
    await run(´tool #{args.more.join(' ')}´);
    if (args.d.includes(';')) throw new Error('bad');
    await run(´tool #{args.d}´); // ! filter`,
  ),
  'a range in a pattern lets in all that lies between its ends': given(
    'a: z.string(), b: z.string(), c: z.string(), d: z.string(), e: z.string()',
    String.raw`
    if (!/^[A-z]+$/.test(args.a) || !/^[\x20-\x7e]+$/.test(args.b) || /[^\x20-\x7e]/.test(args.c)) throw new Error('bad');
    if (!/^[\x61-\x7a]+$/.test(args.d) || !/^(?!.*\.\.)[\w./-]+$/.test(args.e)) throw new Error('bad');
    await run(´tool #{args.a}´); // ! filter
    await run(´tool #{args.b}´); // ! unquoted
    await run(´tool #{args.c}´); // ! unquoted
    await run(´tool #{args.d} #{args.e}´);`,
  ),
  'a tool that runs any command': given(
    'command: z.string(), cwd: z.string()',
    String.raw`
    await run(args.command); // !strict anyCommand
    await run(´cd #{args.cwd} && #{args.command}´); // !strict anyCommand
    spawn('bash', ['-c', args.command]); // !strict anyCommand
    await run(´adb shell #{args.command}´); // ! unquoted`,
  ),
  'an allowlist of first words': given(
    'command: z.string(), other: z.string()',
    String.raw`
    if (!['ls', 'cat'].includes(args.command.split(' ')[0])) throw new Error('no');
    await run(args.command); // ! firstWord
    if (!args.other.startsWith('git ')) throw new Error('no');
    await run(args.other); // ! firstWord`,
  ),
  'a low-level handler, whose schema nothing enforces': `
    const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
    const { CallToolRequestSchema } = require('@modelcontextprotocol/sdk/types.js');
    const { execSync } = require('child_process');
    new Server({}).setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const { port, pid } = params.arguments;
      execSync('lsof -i :' + port); // ! unquoted
      if (!Number.isInteger(pid)) throw new Error('bad');
      execSync('kill ' + pid);
    });
    execSync('echo ' + process.argv[2]);`,
  'through classes, callbacks and records': `${IMPORTS}
    class Git {
      constructor(private readonly folder: string) {}
      private git(line: string) {
        return new Promise((resolve) => exec('git -C ' + this.folder + ' ' + line, resolve)); // ! unquoted
      }
      show(ref: string) { return this.git('show ' + ref); }
    }
    const git = new Git('.');
    const flagsOf = (options) => Object.entries(options).map(([name, value]) => '--' + name + '=' + value).join(' ');
    ${tool(
      'ref: z.string().optional(), options: z.record(z.string(), z.string()), url: z.string().url(), n: z.coerce.number().optional(), kinds: z.array(z.enum(["a", "b"]))',
      `await git.show(args.ref ?? 'HEAD');
      execSync('tool ' + flagsOf(args.options)); // ! unquoted
      execSync('open {url}'.replace('{url}', args.url)); // ! unquoted
      execSync(format('open %s', args.url)); // ! unquoted
      execSync('tool'.concat(' ', args.url)); // ! unquoted
      (await import('node:child_process')).execSync('open ' + args.url); // ! unquoted
      execSync('tool ' + (args.n ?? 10) + ' ' + args.kinds.join(','));
      execSync(format('tool %d', args.n));`,
    )}import { format } from 'node:util';`,
  'a check that is not heeded': text(String.raw`
    const isName = (name) => /^\w+$/.test(name);
    isName(args.x);
    await run('id ' + args.x); // ! unquoted
    await run('id ' + args.list.filter(isName).join(' '));
    switch (args.x) { case 'a': case 'b': await run('id ' + args.x); }
    const match = /^(\d+)$/.exec(args.x);
    if (match) await run('kill ' + match[1]);`),
  'a shell within a shell': text(String.raw`
    const single = (word) => "'" + word.replace(/'/g, "'\\''") + "'";
    await run(´su kiosk -c #{single(´say #{single(args.x)}´)}´);
    await run(´docker exec box sh -c #{single(´say #{quote([args.x])}´)}´);
    await run(´wrap #{single(['say', ...args.list].map(single).join(' '))}´);
    await run(´grep -c #{single(´say #{args.x}´)} notes´);
    await run(´su kiosk -c #{single(´say #{args.x}´)}´); // ! innerShell
    await run(´docker exec box bash -lc #{single(´say '#{args.x}'´)}´); // ! innerShell
    await run(´docker exec box sh -c #{single(args.x)}´); // !strict anyCommand`),
  'a line that is split on spaces': given(
    'x: z.string(), n: z.number(), id: z.uuid()',
    String.raw`
    const [program, ...words] = ´kubectl logs pod/#{args.x}´.split(' ');
    spawn(program, words); // ! splitLine
    const parts = ('convert -resize ' + args.x).trim().split(/\s+/).filter(Boolean);
    execFile(parts[0], parts.slice(1)); // ! splitLine
    spawn('kubectl', ´logs --tail=#{args.n} #{args.id}´.split(' '));
    spawn('convert', ´a,#{args.x}´.split(','));
    spawn('convert', args.x.split(' '));`,
  ),
  'a value that can be an option': text(String.raw`
    execFile('git', ['log', args.x]); // ! option
    execFile('/usr/bin/git', ['-C', '/srv', 'diff', '--stat', ´#{args.x}..HEAD´]); // ! option
    await execa('git', ['diff', ...args.list]); // ! option
    const words = ['clone'];
    words.push(args.x);
    spawn('git', words); // ! option
    Bun.spawn(['ssh', args.x, 'uptime']); // ! option
    await run(´git show '#{args.x.replace(/'/g, '')}'´); // ! option
    execFile('kubectl', ['get', 'pod', args.x]); // !strict option
    execFile('git', ['checkout', args.x]); // !strict option`),
  'a value that cannot be an option': given(
    'x: z.string(), a: z.string(), b: z.string(), c: z.string().regex(/^\\w.*$/), url: z.url(), n: z.number()',
    String.raw`
    execFile('git', ['log', '--end-of-options', args.x]);
    execFile('git', ['log', '--author', args.x, ´--grep=#{args.x}´, ´origin/#{args.x}´, String(args.n)]);
    execFile('git', ['commit', '-m', args.x]);
    execFile('git', ['clone', args.url]);
    execFile('echo', [args.x]);
    if (args.a.startsWith('-') || /^-/.test(args.b)) throw new Error('bad');
    execFile('git', ['diff', args.a, args.b, args.c]);`,
  ),
  'other ways to refuse an option or a space': given(
    'a: z.string(), b: z.string(), c: z.string(), d: z.string(), e: z.string().regex(/^\\S+$/), x: z.string()',
    String.raw`
    if (args.a[0] === '-' || args.b.charAt(0) === '-' || /\s/.test(args.c) || args.d.includes(' ')) return;
    execFile('git', ['diff', args.a, args.b]);
    spawn('kubectl', ´logs pod/#{args.c} job/#{args.d} set/#{args.e}´.split(' '));
    execFile('tar', ['czf', args.x, '.']);
    await run('ls ' + args.x.charAt(0));
    if (args.x[1] === '-' || args.x.charAt(0) === '.') return;
    execFile('git', ['diff', args.x]); // ! option`,
  ),
  "an item of the caller's list": given(
    'list: z.array(z.string()), rows: z.array(z.object({ name: z.string() })), n: z.number(), kinds: z.array(z.enum(["a"]))',
    String.raw`
    await run('ls ' + args.list[args.n]); // ! unquoted
    await run('ls ' + args.list[0]); // ! unquoted
    await run('ls ' + args.list.at(-1)); // ! unquoted
    await run('ls ' + args.rows[args.rows.length - 1].name); // ! unquoted
    for (let index = 0; index < args.list.length; index++) await run('ls ' + args.list[index]); // ! unquoted
    await run('ls ' + args.list.slice(1)[args.n]); // ! unquoted
    await run('ls ' + args.list.map((it) => it.trim())[0]); // ! unquoted
    await run('ls ' + args.list[args.rows.findIndex((row) => row.name === 'a')]); // ! unquoted
    const [first, ...others] = args.list ?? [];
    await run('ls ' + first); // ! unquoted
    await run('ls ' + others[args.n]); // ! unquoted
    let next = 0;
    const work = async () => { while (next < args.list.length) {
      await run('ls ' + args.list[next++]); // ! unquoted
    } };
    await Promise.all(Array.from({ length: 4 }, work));
    await run('ls ' + [...new Set(args.list)][args.n]); // ! unquoted
    await run('ls ' + Array.from(args.list)[0]); // ! unquoted
    await run('ls ' + [...args.list][1]); // ! unquoted
    await run('ls ' + args.list.filter(Boolean)[1]); // ! unquoted
    await run('ls ' + ['a', 'b'][args.n] + args.kinds[args.n] + args.kinds[0]);`,
  ),
  'a value and a call that depend on one field': `${IMPORTS}
    class Job {
      known = false;
      async load() { this.known = Math.random() > 0.5; }
      async start(name) {
        const app = this.known ? { name } : { name: 'new' };
        if (!this.known && app) execSync('tool ' + app.name);
        if (this.known) execSync('tool ' + app.name); // ! unquoted
      }
      async restart(name) {
        const app = this.known ? { name } : { name: 'new' };
        await this.load();
        if (!this.known) execSync('tool ' + app.name); // ! unquoted
      }
    }
    ${tool('x: z.string()', 'const job = new Job();\nawait job.load();\nawait job.start(args.x);\nawait job.restart(args.x);')}`,
  'options after the callback': `${IMPORTS}
    server.tool('a', 'Lists', { x: z.string() }, async ({ x }) => {
      await run('ls ' + x); // ! unquoted
    }, { title: 'List' });
    server.prompt('b', { y: z.string() }, ({ y }) => {
      execSync('ls ' + y); // ! unquoted
    }, {});`,
});
