// A statement that is known to be a write gives no rows.
import { SERVER, testSamples, tool } from '../support/marked.js';

const sample = (guard: string, mark = '') => `import mysql from 'mysql2/promise';
import { Parser } from 'node-sql-parser';
const pool = mysql.createPool({});
const execute = async (sql: string) => (await pool.execute(sql))[0];
const kindOf = (sql: string) => {
  const { ast } = new Parser().parse(sql);
  return { type: typeof ast?.type === 'string' ? ast.type.toLowerCase() : 'unknown' };
};
${SERVER}${tool(
  'sql: z.string()',
  `const upper = args.sql.trim().toUpperCase();
  if (${guard}) throw new Error('Refused');
  return { content: [{ type: 'text', text: JSON.stringify(await execute(args.sql)) }] };${mark}`,
)}`;

testSamples('no-unbounded-result', {
  'by its start': sample("!upper.startsWith('UPDATE') && !upper.startsWith('DELETE')"),
  'by a list of starts': sample("!['INSERT', 'UPDATE'].some((it) => upper.startsWith(it))"),
  'by its first word': sample("!['CREATE', 'DROP'].includes(upper.split(/\\s+/)[0])"),
  'by a pattern': sample('!/^\\s*(insert|update|delete)\\b/i.test(args.sql)'),
  'by a parser': sample("!new Set(['insert', 'update']).has(kindOf(args.sql).type)"),
  'by refusing a read': sample("upper.startsWith('SELECT')"),
  'a read': sample("!upper.startsWith('SELECT') && !upper.startsWith('WITH')", ' // ! rows'),
  'a read, by a parser': sample("!new Set(['select', 'show']).has(kindOf(args.sql).type)", ' // ! rows'),
  'a read or a write': sample('!/^(select|update)\\b/i.test(args.sql)', ' // ! rows'),
  'anything but a write': sample("upper.startsWith('DROP')", ' // ! rows'),
});
