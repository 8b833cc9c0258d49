/**
 * Small tools, and ways to write each of them differently. A tool is a list of steps, each either `@name = expression`
 * or a statement. Every `@name` is a variable or an import, and may be renamed.
 */
interface Tool {
  steps: string[];
  rules: string[];
}

const IMPORTS: Record<string, (local: string) => string> = {
  fs: (local) => `import ${local} from 'node:fs';`,
  path: (local) => `import * as ${local} from 'node:path';`,
  readFile: (local) => `import { readFile as ${local} } from 'node:fs/promises';`,
  writeFile: (local) => `import { writeFile as ${local} } from 'node:fs/promises';`,
  exec: (local) => `import { exec as ${local} } from 'node:child_process';`,
};

const DONE = `@result = { content: [] }`;
const READ = `@text = await @readFile('build.log', 'utf8')`;
const REPLY = (text: string) => `@result = { content: [{ type: 'text', text: ${text} }] }`;
const PARSE = `@target = new URL(@input)`;
const TIMED = `@options = { signal: AbortSignal.timeout(1000) }`;
const FETCH = `await fetch(@target, @options);`;
const JOIN = (name: string) => `@file = @path.join('/srv/notes', ${name})`;
const WRITE = `await @writeFile(@file, 'text');`;

export const TOOLS: Tool[] = [
  { rules: ['no-blocking-call'], steps: [`@data = @fs.readFileSync('data.json', 'utf8')`, DONE] },
  { rules: ['no-sync-metadata'], steps: [`@found = @fs.existsSync('data.json')`, DONE] },
  { rules: ['no-busy-loop'], steps: [`@end = Date.now() + 500`, `while (Date.now() < @end) {}`, DONE] },
  { rules: ['no-unbounded-result'], steps: [READ, `@shown = 'Log: ' + @text`, REPLY('@shown')] },
  { rules: [], steps: [READ, `@shown = @text.slice(0, 1000)`, REPLY('@shown')] },
  { rules: [], steps: [READ, `if (@text.length > 1000) throw new Error('Too long');`, REPLY('@text')] },
  { rules: ['no-unvalidated-url'], steps: [PARSE, TIMED, FETCH, DONE] },
  {
    rules: [],
    steps: [
      PARSE,
      `@allowed = ['example.com'].includes(@target.hostname)`,
      `if (!@allowed) throw new Error('Not allowed');`,
      TIMED,
      FETCH,
      DONE,
    ],
  },
  {
    rules: ['require-timeout'],
    steps: [
      `@target = 'https://example.com/' + encodeURIComponent(@input)`,
      `@options = { method: 'GET' }`,
      FETCH,
      DONE,
    ],
  },
  {
    rules: ['no-command-injection'],
    steps: ['@command = `git log ${@input}`', `@exec(@command, { timeout: 1000 });`, DONE],
  },
  {
    rules: [],
    steps: [
      `if (!/^[a-z]+$/.test(@input)) throw new Error('Not a branch');`,
      '@command = `git log ${@input}`',
      `@exec(@command, { timeout: 1000 });`,
      DONE,
    ],
  },
  { rules: ['no-path-traversal'], steps: [JOIN('@input'), WRITE, DONE] },
  { rules: [], steps: [`@base = @path.basename(@input)`, JOIN('@base'), WRITE, DONE] },
  {
    rules: [],
    steps: [JOIN('@input'), `if (!@file.startsWith('/srv/notes/')) throw new Error('Outside');`, WRITE, DONE],
  },
  { rules: ['no-stdout-in-stdio'], steps: [`console.log('Working');`, DONE] },
];

/** A function's declaration, and what to call. `async` is that word or nothing. */
type Home = (name: string, async: string, parameters: string, body: string) => [declaration: string, callee: string];

export const HOMES = {
  function: (name, async, parameters, body) => [`${async} function ${name}(${parameters}) { ${body} }`, name],
  arrow: (name, async, parameters, body) => [`const ${name} = ${async} (${parameters}) => { ${body} };`, name],
  method: (name, async, parameters, body) => [
    `const ${name} = { ${async} run(${parameters}) { ${body} } };`,
    `${name}.run`,
  ],
  class: (name, async, parameters, body) => [
    `class ${name} { ${async} run(${parameters}) { ${body} } }`,
    `new ${name}().run`,
  ],
  static: (name, async, parameters, body) => [
    `class ${name} { static ${async} run(${parameters}) { ${body} } }`,
    `${name}.run`,
  ],
  factory: (name, async, parameters, body) => [
    `function ${name}() { return ${async} (${parameters}) => { ${body} }; }`,
    `${name}()`,
  ],
} satisfies Record<string, Home>;

export const ROUTES = ['same file', 'named', 'default', 'namespace', 'barrel'] as const;

/** Moves a step into a function, and perhaps that into another file. */
export interface Move {
  home: keyof typeof HOMES;
  route: (typeof ROUTES)[number];
  /** The parameters travel in one object. */
  packed: boolean;
}

const namesIn = (code: string) => [...new Set(code.match(/@\w+/g))];

function moduleOf(code: string) {
  const imports = namesIn(code).flatMap((name) => IMPORTS[name.slice(1)]?.(name) ?? []);
  return [...imports, code].join('\n');
}

/** The files of a tool. `moves` has, for each step, the moves to make, from the handler outwards. */
export function write(name: string, { steps }: Tool, moves: Move[][]): Record<string, string> {
  const files: Record<string, string> = {};
  let count = 0;

  /** Gives code to stand for `code`, and adds what that needs to `top`, the top level of its file. */
  function moved(code: string, isValue: boolean, [move, ...further]: Move[], top: string[]): string {
    if (!move) return code;
    const [id, file] = [`@step${++count}`, `${name}-${count}`];
    const variables = namesIn(code).filter((it) => !(it.slice(1) in IMPORTS));
    const list = move.packed ? `{ ${variables.join(', ')} }` : variables.join(', ');
    const isAsync = code.includes('await ');
    const there = move.route === 'same file' ? top : [];
    const inner = moved(code, isValue, further, there);
    const [declaration, callee] = HOMES[move.home](
      id,
      isAsync ? 'async' : '',
      list,
      isValue ? `return ${inner};` : inner,
    );
    there.push(declaration);
    if (there !== top) {
      there.push(move.route === 'default' ? `export default ${id};` : `export { ${id} };`);
      files[`${file}.ts`] = moduleOf(there.join('\n'));
      if (move.route === 'barrel') files[`${file}-all.ts`] = `export * from './${file}.js';`;
      const clause = { default: id, namespace: `* as ${id}s` }[move.route as string] ?? `{ ${id} }`;
      top.unshift(`import ${clause} from './${file}${move.route === 'barrel' ? '-all' : ''}.js';`);
    }
    const reached = move.route === 'namespace' ? callee.replace(id, `${id}s.${id}`) : callee;
    return `${isAsync ? 'await ' : ''}${reached}(${list})${isValue ? '' : ';'}`;
  }

  const top: string[] = [];
  const body = steps.map((step, index) => {
    const [, variable, value] = /^(@\w+) = (.*)$/.exec(step) ?? [];
    const code = moved(value ?? step, value !== undefined, moves[index] ?? [], top);
    return variable ? `const ${variable} = ${code};` : code;
  });
  const handler = `export async function handle({ input: @input }) {\n${body.join('\n')}\nreturn @result;\n}`;
  files[`${name}.ts`] = moduleOf([...top, handler].join('\n'));
  return files;
}

/** Gives the variables these names, in the order in which they appear. Any left over keep their own. */
export function rename(files: Record<string, string>, names: string[]) {
  const variables = namesIn(Object.values(files).join('\n'));
  const named = (text: string) => text.replace(/@\w+/g, (it) => names[variables.indexOf(it)] ?? it.slice(1));
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [file, named(text)]));
}
