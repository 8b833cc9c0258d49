// The values that are pasted into a query become its parameters.
import { expect, it, test } from 'vitest';
import { withServer } from '../support/client.js';
import { outcomesOf } from '../support/plans.js';
import { Scratch } from '../support/scratch.js';

const PG = "import pg from 'pg';\nconst db = new pg.Pool();";
const MYSQL = "import mysql from 'mysql2/promise';\nconst db = mysql.createPool({});";
const SQLITE = "import Database from 'better-sqlite3';\nconst db = new Database('x');";
const HELPER = `${PG}\nconst run = (text: string, values?: unknown[]) => db.query(text, values);`;

/** The code before, and after or why it stays. */
const FORMS: Record<string, [top: string, before: string, after: string]> = {
  'a string': [PG, "db.query(`SELECT 1 WHERE a = '${s}'`)", "db.query('SELECT 1 WHERE a = $1', [s])"],
  'a sum, with wildcards': [
    PG,
    `db.query("SELECT 'x' WHERE a LIKE '%" + s + "''s%' AND b = $1", [n])`,
    "db.query(`SELECT 'x' WHERE a LIKE $2 AND b = $1`, [n, `%${s}'s%`])",
  ],
  'between other parameters': [
    MYSQL,
    "db.query(`SELECT '?' WHERE a = ? AND b = '${s}' AND c = ? LIMIT ${s}`, [1, 2])",
    "db.query(`SELECT '?' WHERE a = ? AND b = ? AND c = ? LIMIT ${Number(s)}`, [1, s, 2])",
  ],
  'a value with no quotes': [PG, 'db.query(`SELECT 1 WHERE a = ${s}`)', "db.query('SELECT 1 WHERE a = $1', [s])"],
  'a value that would be compared as text': [
    SQLITE,
    'db.prepare(`SELECT a FROM t GROUP BY a HAVING count(*) >= ${s}`).all()',
    'blocked: the value has no quotes, and would be bound as text',
  ],
  'a trimmed value': [
    PG,
    "db.query(`SELECT 1 WHERE a = '${s.trim()}'`)",
    "db.query('SELECT 1 WHERE a = $1', [s.trim()])",
  ],
  'a joined list': [
    PG,
    `const list = s.split(',').join("','"); db.query(\`DELETE FROM t WHERE a NOT IN ('\${list}')\`)`,
    "blocked: the value may have some of the query's own text in it",
  ],
  'a list that a caller makes': [
    `${PG}\nconst keep = (list: string) => db.query(\`DELETE FROM t WHERE a NOT IN ('\${list}')\`);`,
    `keep(s.replaceAll(',', "','"))`,
    "blocked: the value may have some of the query's own text in it",
  ],
  'a number stays': [PG, "db.query(`SELECT ${n} WHERE a = '${s}'`)", 'db.query(`SELECT ${n} WHERE a = $1`, [s])'],
  'a prepared statement': [
    SQLITE,
    "const text = `SELECT 1 WHERE a = '${s}'`; const one = db.prepare(text); one.get()",
    "const text = 'SELECT 1 WHERE a = ?'; const one = db.prepare(text); one.get(s)",
  ],
  'a helper that hands parameters on': [
    HELPER,
    "run(`SELECT 1 WHERE a = '${s}'`)",
    "run('SELECT 1 WHERE a = $1', [s])",
  ],
  'a helper that does not': [
    `${PG}\nconst run = (text: string) => db.query(text);`,
    "run(`SELECT 1 WHERE a = '${s}'`)",
    'blocked: the helper that runs the query does not hand parameters on',
  ],
  'a name': [
    PG,
    "db.query(`SELECT 1 WHERE a = '${s}' ORDER BY ${s}`)",
    'blocked: the database takes no parameter in that place',
  ],
  'an interval': [PG, "db.query(`SELECT INTERVAL '${s}'`)", 'blocked: the database takes no parameter in that place'],
  'a definition': [
    PG,
    "db.query(`CREATE USER x PASSWORD '${s}'`)",
    'blocked: this kind of statement takes no parameters',
  ],
  'two statements': [
    PG,
    "db.query(`SELECT 1; SELECT 1 WHERE a = '${s}'`)",
    'blocked: this kind of statement takes no parameters',
  ],
  'a list from elsewhere': [
    PG,
    "const all = [n]; db.query(`SELECT $1 WHERE a = '${s}'`, all)",
    'blocked: its parameters are not listed in the call',
  ],
  'a text that grows': [
    PG,
    "let text = 'SELECT 1'; text += ` WHERE a = '${s}'`; db.query(text)",
    'blocked: the query is put together elsewhere',
  ],
  'a value that changes': [
    PG,
    "const text = `SELECT 1 WHERE a = '${s}'`; s = ''; db.query(text)",
    'blocked: a value may have changed by the time that the query runs',
  ],
};

const { outcomes } = outcomesOf(
  'no-sql-injection',
  Object.fromEntries(Object.entries(FORMS).map(([title, [top, body]]) => [title, { top, body: `${body};` }])),
);

it.each(Object.entries(FORMS))('%s', (title, [, , after]) => {
  const { verdict, text, left } = outcomes[title]!;
  if (after.startsWith('blocked')) expect(verdict).toBe(after);
  else expect([verdict, text, left]).toEqual(['unsafe', expect.stringContaining(`${after};`), 0]);
});

/** It answers with what it was sent. */
const DRIVER = `export default { Pool: class { query = async (text, values = []) => ({ text, values }); } };`;

const SERVER = `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import pg from 'pg';
const pool = new pg.Pool();
export function createServer() {
  const server = new Server({ name: 'case', version: '1.0.0' }, { capabilities: { tools: {} } });
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { arguments: args } }) => {
    const sent = await pool.query(\`SELECT id
      FROM people WHERE name = '\${args.name}' LIMIT \${args.limit}\`);
    return { content: [{ type: 'text', text: JSON.stringify(sent) }] };
  });
  return server;
}
`.replaceAll('\n', '\r\n');

test("a running server's query no longer depends on its arguments", async () => {
  const project = new Scratch({
    'src/server.js': SERVER,
    'src/node_modules/pg/package.json': { type: 'module', main: 'index.js' },
    'src/node_modules/pg/index.js': DRIVER,
  });
  const sent = () =>
    withServer(project.root, 'src/server.js', {}, async (server) =>
      JSON.parse(await server.text('find', { name: "O'Neil", limit: '5' })),
    );
  try {
    expect((await sent()).text).toContain("name = 'O'Neil'");
    expect(await project.lint('--fix', '--unsafe-fixes', '--rule', 'no-sql-injection')).toEqual([]);
    expect(await sent()).toEqual({ text: 'SELECT id\n      FROM people WHERE name = $1 LIMIT 5', values: ["O'Neil"] });
    expect(project.read('src/server.js')).not.toMatch(/[^\r]\n/);
  } finally {
    project.remove();
  }
});
