import { expect, test } from 'vitest';
import { messagesOf, SERVER, testSamples, tool } from '../support/marked.js';
import { Scratch } from '../support/scratch.js';

const PG = `import pg from 'pg';\nconst pool = new pg.Pool();\n${SERVER}`;
const MYSQL = `import mysql from 'mysql2/promise';\nconst pool = mysql.createPool({});\n${SERVER}`;
const SQLITE = `import Database from 'better-sqlite3';\nconst db = new Database('x');\n${SERVER}`;
const A = 'a: z.string(), b: z.string(), n: z.number(), list: z.array(z.string())';
const lines = (...all: string[]) => tool(A, all.join('\n'));

const HELPER = {
  'db.ts': `import pg from 'pg';
const pool = new pg.Pool();
export const run = (text: string, values?: unknown[]) => pool.query(text, values); // ! helper`,
  'index.ts': `import { run } from './db.js';\n${SERVER}
${tool(A, "await run(`SELECT 1 FROM t WHERE a = '${args.a}'`); // ! quoted", 'first')}
${tool(A, 'await run(`SELECT 1 FROM t WHERE a = ${args.b}`); // ! unquoted', 'second')}
${tool(A, "await run('SELECT 1 FROM t WHERE a = $1', [args.b]);", 'third')}`,
};

testSamples('no-sql-injection', {
  'values, by template and by sum':
    PG +
    lines(
      "await pool.query(`SELECT 1 FROM t WHERE a = '${args.a}'`); // ! quoted",
      `await pool.query({ text: "SELECT 1 FROM t WHERE a LIKE '%" + args.a + "%'" }); // ! quoted`,
      'await pool.query(`SELECT 1 FROM t LIMIT ${args.a}`); // ! unquoted',
      "await pool.query(`SELECT 1 FROM t WHERE a IN (${args.list.map((it) => `'${it}'`).join()})`); // ! quoted",
      "await pool.query(`INSERT INTO t VALUES ('${JSON.stringify(args.a)}')`); // ! quoted",
    ),
  'parameters and numbers':
    PG +
    lines(
      "await pool.query('SELECT 1 FROM t WHERE a LIKE $1', [`%${args.a}%`]);",
      'await pool.query(`SELECT 1 FROM t LIMIT ${args.n} OFFSET ${parseInt(args.a)}`);',
      'await pool.query(`SELECT 1 FROM t WHERE a IN (${args.list.map((_, at) => `$${at + 1}`).join()})`, args.list);',
    ),
  'a query that is built step by step':
    PG +
    lines(
      `let text = "SELECT 1 FROM t -- it's all\\n WHERE true";`,
      'if (args.n) text += ` AND n = ${args.n}`;',
      "if (args.a) text += ` AND a = '${args.a}'`;",
      'await pool.query(text); // ! quoted',
    ),
  names:
    PG +
    lines(
      'await pool.query(`SELECT 1 FROM ${args.a}`); // ! name',
      'await pool.query(`SELECT 1 FROM "${args.a}"`); // ! name',
      'await pool.query(`SELECT 1 FROM t ORDER BY ${args.a}`); // ! name',
      'await pool.query(`SELECT 1 FROM t WHERE ${args.a} = $1`, [args.b]); // ! name',
      'await pool.query(`SELECT 1 FROM "${args.a.replace(/"/g, \'""\')}"`);',
      'await pool.query(`SELECT 1 FROM ${pg.escapeIdentifier(args.a)}`);',
      "await pool.query(`SELECT 1 FROM ${args.a.replace(/\\W/g, '')}`);",
    ),
  'names that were checked':
    PG +
    tool(A, 'if (!/^[a-z_][\\w$]*$/i.test(args.a)) return;\nawait pool.query(`SELECT 1 FROM ${args.a}`);', 'pattern') +
    tool(A, "if (!['x', 'y'].includes(args.a)) return;\nawait pool.query(`SELECT 1 FROM ${args.a}`);", 'list') +
    tool(A, "if (/^[^']+$/.test(args.a)) await pool.query(`SELECT 1 WHERE a = '${args.a}'`);", 'negation') +
    tool("a: z.enum(['x', 'y'])", 'await pool.query(`SELECT 1 FROM t ORDER BY ${args.a}`);', 'schema') +
    tool(
      A,
      "for (const part of args.a.split('.')) if (!/^\\w+$/.test(part)) throw new Error();\nawait pool.query(`SELECT 1 FROM ${args.a}`);",
      'parts',
    ) +
    tool(
      A,
      `const { rowCount } = await pool.query('SELECT 1 FROM information_schema.tables WHERE table_name = $1', [args.a]);
      if (rowCount) await pool.query(\`SELECT 1 FROM "\${args.a}"\`);`,
      'catalog',
    ),
  'escapes that hold, and one for the wrong quote':
    PG +
    `const literal = (it: unknown) => (typeof it === 'string' ? "'" + it.replaceAll("'", "''") + "'" : String(it));\n` +
    lines(
      'await pool.query(`SELECT 1 FROM t WHERE a = ${literal(args.a)}`);',
      `await pool.query(\`SELECT 1 FROM t WHERE a = '\${args.a.split("'").join("''")}'\`);`,
      `await pool.query(\`SELECT 1 FROM t WHERE a = '\${args.a.replace(/"/g, '""')}'\`); // ! quoted`,
      `await pool.query(\`SELECT 1 FROM t WHERE a = '\${args.a.replace("'", "''")}'\`); // ! quoted`,
    ),
  'a database where a backslash escapes':
    MYSQL +
    lines(
      `await pool.query(\`SELECT 1 FROM t WHERE a = '\${args.a.replace(/'/g, "''")}'\`); // ! backslash`,
      `await pool.query(\`SELECT 1 FROM t WHERE a = '\${args.a.replace(/['\\\\]/g, '\\\\$&')}'\`);`,
      'await pool.query(`SELECT 1 FROM t WHERE a = ${mysql.escape(args.a)}`);',
      "await pool.query('DESCRIBE `' + args.a.replace(/`/g, '``') + '`');",
      "await pool.query('DESCRIBE `' + args.a + '`'); // ! name",
    ),
  'prepared statements':
    SQLITE +
    'const find = (statement: Database.Statement, it: string) => statement.all(`%${it}%`);\n' +
    lines(
      "const statement = db.prepare(`SELECT 1 FROM t WHERE a = '${args.a}'`); // ! quoted",
      'statement.all(`%${args.b}%`);',
      "find(db.prepare('SELECT 1 FROM t WHERE a LIKE ?'), args.a);",
    ),
  'what the caller is meant to write':
    PG +
    lines(
      'await pool.query(args.a); // !strict statement',
      'await pool.query(`EXPLAIN (FORMAT JSON) ${args.a}`); // !strict statement',
      'await pool.query(`SELECT * FROM (${args.a}) q LIMIT ${args.b}`); // !strict statement',
      'await pool.query(`${args.a} LIMIT 10`); // !strict statement',
      'await pool.query(`CREATE TABLE t ("${args.a}" ${args.b})`); // !strict clause',
      'await pool.query(`EXPLAIN SELECT 1 FROM ${args.a}`); // ! name',
      'await pool.query(`SELECT 1 FROM ${args.b} WHERE ${args.a}`); // !strict clause',
    ),
  'templates that bind their values, and the ways around them': `import postgres from 'postgres';
import dedent from 'dedent';
import SQL from 'sql-template-strings';
import { drizzle } from 'drizzle-orm/node-postgres';
import { sql as raw } from 'drizzle-orm';
import knex from 'knex';
const [sql, db, builder] = [postgres(), drizzle(''), knex({})];
${PG}${lines(
    'await sql`SELECT 1 FROM ${sql(args.b)} WHERE a = ${args.a}`;',
    'await pool.query(SQL`SELECT 1 FROM t WHERE a = ${args.a}`);',
    'await db.execute(raw`SELECT 1 FROM t WHERE a = ${args.a}`);',
    "await pool.query(dedent`SELECT 1 FROM t WHERE a = '${args.a}'`); // ! quoted",
    "await sql.unsafe(`SELECT 1 FROM t WHERE a = '${args.a}'`); // ! quoted",
    'await db.execute(',
    "  raw.raw(`SELECT 1 FROM t WHERE a = '${args.a}'`), // ! quoted",
    ');',
    "await builder('t').whereRaw(`a = '${args.a}'`); // ! quoted",
    "await builder('t').where('a', args.a).whereRaw('b = ?', [args.b]);",
  )}`,
  "a database's own command": `import { execFile, exec } from 'node:child_process';\n${SERVER}${lines(
    "execFile('sqlite3', ['-json', 'x.db', `SELECT 1 FROM t WHERE a = '${args.a}'`]); // ! quoted",
    "execFile('sqlite3', ['-json', args.a, 'SELECT 1']);",
    'exec(`sqlite3 x.db "SELECT 1 FROM t WHERE a = \'${args.a}\'"`);',
  )}`,
  'a helper with one faulty caller': {
    ...HELPER,
    'db.ts': HELPER['db.ts'].replace('helper', 'quoted'),
    'index.ts': HELPER['index.ts'].replace('${args.b}`); // ! unquoted', '1`);').replace(' // ! quoted', ''),
  },
  'keys that the schema fixes': `${SQLITE}const sets = (fields) => Object.keys(fields).map((key) => key + ' = ?').join();
${tool(A, 'const { a, ...rest } = args;\ndb.prepare(`UPDATE t SET ${sets(rest)}`).run();', 'rest')}
${tool('patch: z.object({ a: z.string() }).partial()', 'for (const [key] of Object.entries(args.patch)) db.prepare(`UPDATE t SET ${key} = 1`).run();', 'nested')}`,
  'keys that are checked':
    SQLITE +
    tool(
      'a: z.record(z.string(), z.string())',
      'for (const key of Object.keys(args.a)) if (/^\\w+$/.test(key)) db.prepare(`SELECT 1 FROM t ORDER BY ${key}`).all();',
    ),
  'keys that the caller chooses':
    SQLITE +
    tool(
      'a: z.record(z.string(), z.string()), b: z.looseObject({ n: z.number() }), c: z.union([z.object({}), z.looseObject({})])',
      ['a', 'b', 'c']
        .map((it) => `db.prepare(\`SELECT 1 FROM t ORDER BY \${Object.keys(args.${it})[0]}\`).all(); // ! name`)
        .join('\n'),
    ),
});

test('the callers of one helper are one finding, with a place for each', async () => {
  const project = new Scratch(HELPER);
  try {
    const [{ file, message, related }, ...others] = await messagesOf(project.root, 'no-sql-injection');
    expect([file, related.length, others]).toEqual(['db.ts', 2, []]);
    expect(message).toContain('Arguments of tools "first" and "second" are pasted into the queries that 2 calls hand');
  } finally {
    project.remove();
  }
});

test("a record's key is named as a key", async () => {
  const body = 'db.prepare(`SELECT 1 FROM t ORDER BY ${Object.keys(args.a)[0]}`).all();';
  const project = new Scratch({ 'index.ts': SQLITE + tool('a: z.record(z.string(), z.string())', body) });
  try {
    const [{ message }] = await messagesOf(project.root, 'no-sql-injection');
    expect(message).toContain('The argument `Object.keys(a)` of');
  } finally {
    project.remove();
  }
});
