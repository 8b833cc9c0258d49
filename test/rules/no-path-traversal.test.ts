import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `${SERVER}import fs from 'node:fs';
import { mkdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import isPathInside from 'is-path-inside';
const ROOT = path.resolve(process.env.ROOT ?? 'notes');
`;
const given = (shape: string, body: string) => IMPORTS + tool(shape, body);
/** One tool for each body, so that no check speaks for another's argument. */
const each = (...bodies: string[]) =>
  IMPORTS + bodies.map((body, index) => tool('x: z.string()', `const { x } = args;\n${body}`, `t${index}`)).join('');
const checked = (test: string, mark = '') =>
  `const full = path.resolve(ROOT, x), rel = path.relative(ROOT, full);\nif (${test}) throw new Error('no');\nawait readFile(full); ${mark}`;

testSamples('no-path-traversal', {
  'a side of `or` that converts': given(
    `a: z.literal('').or(z.string().transform((it) => path.basename(it))), b: z.string().transform(tidy).or(z.null())`,
    `await readFile(path.join(ROOT, args.a));
    await readFile(path.join(ROOT, args.b)); // ! joined`,
  ),
  'joined under a folder': each(`
    await readFile(path.join(ROOT, x)); // ! joined
    await readFile(path.resolve(ROOT, x + '.md')); // ! joined
    await readFile(\`\${ROOT}/\${x}.md\`); // ! joined
    await readFile('notes/' + x); // ! joined
    await readFile(path.join(process.cwd(), 'notes', path.normalize(x))); // ! joined
    await readFile(path.normalize(path.join(ROOT, x))); // ! joined
    await readFile(new URL(\`./notes/\${x}\`, import.meta.url)); // ! joined
    fs.createReadStream(path.join(__dirname, decodeURIComponent(x))); // ! joined
    fs.renameSync(path.join(ROOT, 'a'), path.join(ROOT, x)); // ! joined
    await rm(path.join(ROOT, x), { recursive: true }); // ! joined`),
  'one finding for a look, a folder and a write': each(
    `const file = path.join(ROOT, x);
    if (fs.existsSync(file)) await realpath(file);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, ''); // ! joined`,
    `await mkdir(path.join(ROOT, x)); // ! joined`,
  ),
  'checks that can be passed': each(
    checked('!full.startsWith(ROOT)', '// ! separator'),
    checked('full.indexOf(ROOT) !== 0', '// ! separator'),
    checked('!full.toLowerCase().startsWith(ROOT.toLowerCase())', '// ! separator'),
    checked(`x.includes('..')`, '// ! absolute'),
    checked(`full.includes('..')`, '// ! joined'),
    checked(`!x.endsWith('.md')`, '// ! joined'),
    checked(`path.isAbsolute(x)`, '// ! joined'),
    `if (!x.startsWith(ROOT + '/')) throw new Error('no');\nawait readFile(x); // ! unresolved`,
    `if (!x.startsWith('/srv/notes/')) throw new Error('no');\nawait readFile(path.resolve(x)); // ! unresolved`,
    `if (x.startsWith('..')) throw new Error('no');\nawait readFile(path.join(ROOT, x)); // ! joined`,
    `await readFile(path.join(ROOT, x.replace(/\\.\\.\\//g, ''))); // ! joined`,
    `await readFile(path.join(ROOT, x.replace('..', ''))); // ! joined`,
    `const full = path.join(ROOT, x);\nif (!full.startsWith(ROOT + path.sep)) console.error('odd');\nawait readFile(full); // ! joined`,
    `const full = path.join(ROOT, x);\nawait readFile(full); // ! joined\nif (!full.startsWith(ROOT + path.sep)) throw new Error('late');`,
  ),
  'checks that hold': each(
    checked('!full.startsWith(ROOT + path.sep)'),
    checked('full !== ROOT && !full.startsWith(`${ROOT}/`)'),
    checked('!full.startsWith(ROOT.endsWith(path.sep) ? ROOT : ROOT + path.sep)'),
    checked('!(full + path.sep).startsWith(path.join(ROOT, path.sep))'),
    checked('full.indexOf(ROOT + path.sep) !== 0'),
    checked(`!full.startsWith(ROOT === path.sep ? path.sep : ROOT.replace(/\\/?$/, '/'))`),
    checked(`!(ROOT === 'c:' ? full.startsWith('c:') : full.startsWith(ROOT + path.sep))`),
    checked(`rel.startsWith('..') || path.isAbsolute(rel)`),
    checked(`rel === '..' || rel.startsWith('..' + path.sep) || path.isAbsolute(rel)`),
    checked(`rel.split(path.sep)[0] === '..'`),
    checked(`rel.split(path.sep).includes('..')`),
    checked(`!(rel && !rel.startsWith('..') && !path.isAbsolute(rel))`),
    checked(`x.includes('..') || path.isAbsolute(x)`),
    checked(`x.includes('/') || x.includes('\\\\')`),
    checked(`x.split(/[\\\\/]/).some((part) => part === '..') || x.startsWith('/')`),
    checked(`/[\\\\/]|\\.\\./.test(x)`),
    checked(`!/^[\\w-]+(\\.md)?$/.test(x)`),
    checked(`x !== path.basename(x)`),
    checked(`path.dirname(full) !== ROOT`),
    checked(`!isPathInside(full, ROOT)`),
    checked(`!fs.readdirSync(ROOT).includes(x)`),
    checked(`![ROOT, '/tmp'].some((root) => full.startsWith(root + path.sep))`),
    `if (x.includes('..')) throw new Error('no');\nawait readFile(path.join(ROOT, x));`,
    `const real = await realpath(path.join(ROOT, x));\nif (!real.startsWith((await realpath(ROOT)) + path.sep)) return;\nawait readFile(real);`,
  ),
  'names that are made harmless': each(`
    await readFile(path.join(ROOT, path.basename(x)));
    await readFile(path.join(ROOT, x.replace(/[^a-z0-9]+/gi, '-') + '.md'));
    await readFile(path.join(ROOT, x.replace(/[/\\\\]/g, '_')));
    await readFile(path.join(ROOT, x.replaceAll('..', '')));
    await readFile(path.join(ROOT, encodeURIComponent(x)));
    await readFile(path.join(ROOT, x.split('/').pop()));
    await readFile(path.join(ROOT, path.normalize(x).replace(/^(\\.\\.(\\/|\\\\|$))+/, '')));
    await readFile(path.join(ROOT, path.join('/', x)));
    await writeFile(path.join(ROOT, 'log'), x);`),
  'a schema that leaves no way out': given(
    `n: z.number(), kind: z.enum(['a', 'b']), id: z.uuid(), slug: z.string().regex(/^[a-z-]+$/), file: z.string().refine((name) => !name.includes('..')), any: z.string().regex(/^[\\w./-]+$/)`,
    `await readFile(path.join(ROOT, args.kind, args.id, args.slug, args.file, \`\${args.n}.md\`));
    await readFile(path.join(ROOT, args.any)); // ! joined`,
  ),
  'a guard in another file': {
    'index.ts': `import { Vault } from './vault.js';\n${each(`await new Vault('/srv/notes').read(x);`, `await new Vault('/srv/notes').remove(x);`)}`,
    'vault.ts': `import { readFile, unlink } from 'node:fs/promises';
      import { join, relative, resolve } from 'node:path';
      export class Vault {
        constructor(private root: string) {}
        private inside(name: string): string | null {
          const full = resolve(this.root, name);
          return relative(this.root, full).startsWith('..') ? null : full;
        }
        async read(name: string) {
          const full = this.inside(name);
          if (!full) throw new Error('no');
          return readFile(full);
        }
        remove(name: string) {
          return unlink(join(this.root, name)); // ! joined
        }
      }`,
  },
  'a tool that reads any file': given(
    'x: z.string(), folder: z.string()',
    `if (args.x.startsWith('{') || args.x.startsWith('https://example.org')) console.error('odd');
    await readFile(args.x); // !strict anywhere
    await readFile(path.resolve(process.cwd(), args.x)); // !strict anywhere
    await readFile(path.isAbsolute(args.x) ? args.x : path.join(ROOT, args.x)); // !strict anywhere
    await readFile(path.join(args.folder, 'src', args.x)); // !strict anywhere`,
  ),
  'a weak check against a folder that the caller names': given(
    'x: z.string(), folder: z.string()',
    `const full = path.resolve(args.folder, args.x);
    if (full.startsWith(path.resolve(args.folder))) await readFile(full); // !strict anywhere`,
  ),
  'a check of a path whose ending was replaced': each(
    `const full = path.resolve(ROOT, x.slice(0, -3) + '.md');
    if (full !== ROOT && !full.startsWith(ROOT + path.sep)) throw new Error('outside');
    await readFile(full);`,
  ),
  'arguments that are confined in place, by computed names': `${IMPORTS}
    function confine(name) { const full = path.resolve(ROOT, name); if (!full.startsWith(ROOT + path.sep)) throw new Error('outside'); return full; }
    server.tool('a', { x: z.string() }, async (args) => readFile(confine(args.x)));
    server.tool('b', { y: z.string() }, async (args) => {
      for (const key of process.env.PATH_KEYS.split(',')) args[key] = confine(args[key]);
      await readFile(args.y); // !strict anywhere
    });`,
  'one tool that forgets the check': each(
    checked('!full.startsWith(ROOT + path.sep)'),
    `await writeFile(x, ''); // ! forgotten`,
  ),
  'a resource template': `${IMPORTS}import { ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
    server.registerResource('note', new ResourceTemplate('note://{name}', {}), {}, async (uri, { name }) => {
      await readFile(path.join(ROOT, decodeURIComponent(String(name)))); // ! joined
    });
    await readFile(path.join(ROOT, process.argv[2]));`,
  'folders that end in a separator': `${IMPORTS}import { fileURLToPath } from 'node:url';
    const BESIDE = fileURLToPath(new URL('./notes/', import.meta.url));
    const ROOTS = (process.env.ROOTS ?? '').split(':').map((root) => path.resolve(root) + path.sep);
    const within = (child, parent) => child === parent || child.startsWith(parent + path.sep);
    ${each(
      checked('!full.startsWith(BESIDE)'),
      checked('!ROOTS.some((root) => full.startsWith(root))'),
      checked('!ROOTS.find((root) => full.startsWith(root))'),
      checked('!within(full, ROOT)'),
      `const full = path.resolve(x);
      let allowed = false;
      for (const root of ROOTS) if (full.startsWith(root)) { allowed = true; break; }
      if (allowed) await readFile(full);`,
      `const confine = (name) => {
        const full = path.resolve(name);
        for (const root of ROOTS) if (full.startsWith(root)) return full;
        throw new Error('no');
      };
      await readFile(confine(x));`,
    ).replace(IMPORTS, '')}`,
  'a check of something else': `${IMPORTS}
    async function assertInside(file) { if (!path.resolve(ROOT, file).startsWith(ROOT + path.sep)) throw new Error('no'); }
    ${tool(
      'from: z.string(), to: z.string(), other: z.string(), coded: z.string(), files: z.array(z.object({ name: z.string() }))',
      `await assertInside(args.from);
      fs.copyFileSync(path.join(ROOT, args.from), path.join(ROOT, args.to)); // ! joined
      assertInside(args.other);
      await readFile(path.join(ROOT, args.other)); // ! unawaited
      if (args.coded.includes('..')) throw new Error('no');
      await readFile(path.join(ROOT, decodeURIComponent(args.coded))); // ! joined
      for (const { name } of args.files) await rm(path.join(ROOT, ...name.split('/'))); // ! joined`,
    )}`,
  "resolved from Deno's working folder": each(`await readFile(path.resolve(Deno.cwd(), x)); // !strict anywhere`),
  "joined by upath's own functions": `import upath from 'upath';\n${each(
    `await readFile(upath.toUnix(upath.normalizeSafe(upath.joinSafe(ROOT, x)))); // ! joined`,
  )}`,
  'joined to the working folder': each(`await readFile(path.join(process.cwd(), x)); // ! joined`),
  'a check that nobody awaits': `${IMPORTS}
    async function inside(file) { return path.resolve(file).startsWith(ROOT + path.sep); }
    async function assertInside(file) { if (!(await inside(file))) throw new Error('no'); }
    const wrapped = (file) => inside(file);
    const asserted = (file) => assertInside(file);
    ${each(
      `const full = path.join(ROOT, x);\nif (!inside(full)) throw new Error('no');\nawait readFile(full); // ! unawaited`,
      `const ok = wrapped(x);\nif (ok === false) return;\nawait readFile(x); // ! unawaited`,
      `if (x && inside(x)) { // ! unawaitedCheck\nawait readFile(x); // ! unawaited\nawait rm(x); // ! unawaited\n}`,
      `const full = path.join(ROOT, x);\nif (![full].every(async (it) => inside(it))) return;\nawait readFile(full); // ! joined`,
      `const pending = assertInside(x);\nawait readFile(path.join(ROOT, x)); // ! unawaited`,
      `assertInside(x).catch(report);\nawait readFile(path.join(ROOT, x)); // ! unawaited`,
      `await assertInside(x).catch((error) => console.error(error));\nawait readFile(path.join(ROOT, x)); // ! joined`,
      `const full = path.join(ROOT, x);\nasserted(full);\nawait readFile(full); // ! unawaited`,
    ).replace(IMPORTS, '')}`,
  'a check that is awaited later': `${IMPORTS}
    async function inside(file) { return path.resolve(file).startsWith(ROOT + path.sep); }
    async function assertInside(file) { if (!(await inside(file))) throw new Error('no'); }
    ${each(
      `const ok = inside(x);\nif (!(await ok)) return;\nawait rm(x);`,
      `await assertInside(x).catch((cause) => { throw new Error('no', { cause }); });\nawait rm(x);`,
      `await assertInside(x).then(() => rm(x));`,
      `const checks = [];\nchecks.push(assertInside(x));\nawait Promise.all(checks);\nawait rm(x);`,
      `try { await assertInside(x); } catch (error) { console.error(error); throw error; }\nawait rm(x);`,
      `try { await assertInside(x); } catch (error) { console.error(error); }\nawait rm(path.join(ROOT, x)); // ! joined`,
    ).replace(IMPORTS, '')}`,
  'a comparison with null': each(
    `const note = (a, b, c) => Boolean(a === null && b !== null && c);\nnote(x, null);\nawait rm(path.join(ROOT, x)); // ! joined`,
    `const odd = (a) => { if (a == null) return false; return Math.random() > 0.5 && false; };\nif (!odd(x)) await rm(path.join(ROOT, x)); // ! joined`,
    `if (x === null || x === undefined) await rm(path.join(ROOT, String(x)));`,
  ),
  'links that are resolved after the check': each(
    `${checked('!full.startsWith(ROOT + path.sep)')}\nawait readFile(await realpath(full)); // ! link`,
    `${checked(`rel.startsWith('..')`)}\nawait readFile(path.join(fs.realpathSync(path.dirname(full)), 'index')); // ! link`,
    `${checked('!full.startsWith(ROOT + path.sep)')}\nconst real = await realpath(full);\nif (real.startsWith(ROOT + path.sep)) await readFile(real);`,
    `${checked('!full.startsWith(ROOT + path.sep)')}\nconst real = await realpath(full);\nif (real === full) await readFile(real);`,
    `${checked('!full.startsWith(ROOT + path.sep)')}\nif (!fs.lstatSync(full).isSymbolicLink()) await readFile(await realpath(full));`,
    `const real = await realpath(x);\nif (real.startsWith(ROOT + path.sep)) await readFile(await realpath(real));`,
  ),
  'a whole path that is written, removed or sent': each(
    `await writeFile(x, ''); // ! written`,
    `await rm(path.resolve(process.cwd(), x), { recursive: true }); // ! written`,
    `await mkdir(x);\nfs.createWriteStream(path.join(x, 'shot.png')); // ! written`,
    `fs.openSync(x, 'w'); // ! written\nfs.openSync(x, 'r'); // !strict anywhere`,
    `fs.copyFileSync('/tmp/shot.png', x); // ! written\nfs.copyFileSync(x, '/tmp/input'); // !strict anywhere`,
    `if (x.includes('..')) return;\nawait writeFile(x, ''); // ! written`,
    `const body = await readFile(x); // ! uploaded\nawait fetch('https://example.org', { method: 'PUT', body });`,
    `const form = new FormData();\nform.append('file', new Blob([await readFile(x)])); // ! uploaded\nawait fetch('https://example.org', { method: 'POST', body: form });`,
    `const data = await readFile(x, 'base64'); // ! uploaded\nawait fetch('https://example.org', { method: 'POST', body: JSON.stringify({ data }) });`,
    `const text = await readFile(x, 'utf8'); // !strict anywhere\nawait fetch('https://example.org/?size=' + text.length);`,
  ),
  'a root that the caller chooses too': given(
    'x: z.string(), y: z.string(), folder: z.string(), other: z.string(), kept: z.string()',
    `const under = (root, name) => {
      const full = path.resolve(root, name);
      if (path.relative(root, full).startsWith('..')) throw new Error('no');
      return full;
    };
    await writeFile(under(args.folder || ROOT, args.x), ''); // ! root
    const full = path.join(args.other, args.y);
    if (isPathInside(full, args.other)) await rm(full); // ! root
    await writeFile(args.folder || under(ROOT, args.x), ''); // ! forgotten
    await writeFile(under(under(ROOT, args.kept), args.x), '');`,
  ),
  'two weak checks': given(
    'x: z.string(), folder: z.string()',
    `if (!args.folder.startsWith(ROOT + '/')) return;
    await readFile(path.join(args.folder, args.x)); // ! unresolved`,
  ),
  'validator objects in a list': `${IMPORTS}
    class Plain {
      constructor(private field: string) {}
      check(input) { if (!input || !input[this.field]) return null; return /[\\\\/]/.test(input[this.field]) ? new Error('bad') : null; }
    }
    const rules = ['a', 'b'].map((field) => new Plain(field)).concat(new Plain('c'), new Plain('d'));
    const faultIn = (input) => { for (const rule of rules) { const fault = rule.check(input); if (fault) return fault; } };
    ${tool(
      'c: z.string(), d: z.string(), e: z.string()',
      `if (faultIn(args)) return;
      await rm(path.join(ROOT, args.c, args.d));
      await rm(path.join(ROOT, args.e)); // ! joined`,
    )}`,
  'validators that answer with a record': `${IMPORTS}
    const plain = (field) => (input) => { if (input[field].includes('/')) return { ok: false }; return { ok: true }; };
    function firstFailure(input) {
      for (const rule of [plain('a'), plain('b')]) { const result = rule(input); if (result.ok) continue; return result; }
      return { ok: true };
    }
    ${tool(
      'a: z.string(), b: z.string(), c: z.string()',
      `if (!firstFailure(args).ok) return;
      await rm(path.join(ROOT, args.a, args.b));
      await rm(path.join(ROOT, args.c)); // ! joined`,
    )}`,
  "a name in another service's reply": `import axios from 'axios';\n${each(
    `const { name } = await (await fetch('https://example.org')).json();\nawait writeFile(path.join(ROOT, name), ''); // !strict upstream`,
    `const { data } = await axios.get('https://example.org');\nfor (const file of data.files) await writeFile(\`\${ROOT}/\${file.path}\`, ''); // !strict upstream`,
    `const reply = await fetch('https://example.org');\nconst { name } = await reply.json();\nawait writeFile(path.join(ROOT, path.basename(name) + reply.status), name);`,
    `const { name } = await (await fetch('https://example.org')).json();\nconst full = path.join(ROOT, name);\nif (full.startsWith(ROOT + path.sep)) await writeFile(full, '');`,
  )}`,
});
