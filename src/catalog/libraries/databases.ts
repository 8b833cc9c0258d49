import { givesRows, urlOrOption as textOrOption, type Rows } from '../rows.js';
import type { Api, Library, QueryApi } from '../types.js';

const STATEMENT_TIMEOUT = /\bstatement_timeout\s*(?:=|%3D|to\b)/i;

const PG = 'pg.Client()';

const pg: Library = {
  name: 'pg',
  docs: 'https://node-postgres.com/apis/client',
  api: {
    'pg.{Client,Pool}': { configures: 0, returns: PG },
    'pg.{PoolClient,ClientBase}': { returns: PG },
    [`${PG}.connect`]: { returns: PG, callbackReceives: ['Error()', PG] },
    [`${PG}.on`]: { callbackReceives: [PG] },
    [`${PG}.query`]: {
      query: {
        sql: textOrOption(0, 'text'),
        deadline: {
          options: ['query_timeout', 'statement_timeout'],
          onInstance: 'query_timeout',
          inText: STATEMENT_TIMEOUT,
        },
      },
      returns: 'pg.QueryResult()',
      callbackReceives: ['Error()', 'pg.QueryResult()'],
    },
    'pg.QueryResult().rows': { holds: 'rows' },
  },
};

const postgresQuery = givesRows({
  sql: [[0]],
  deadline: {
    options: ['connection.statement_timeout'],
    onInstance: 'connection.statement_timeout',
    ofDriver: ['query_timeout'],
    inText: STATEMENT_TIMEOUT,
  },
});

const postgres: Library = {
  name: 'postgres',
  docs: 'https://github.com/porsager/postgres',
  api: {
    postgres: { configures: -1, returns: 'postgres.Sql()' },
    'postgres.Sql(){,.unsafe}': postgresQuery,
    'postgres.Sql().begin': { callbackReceives: ['postgres.Sql()'], returnsCallback: true },
    'postgres.{Sql().reserve,TransactionSql,ReservedSql}': { returns: 'postgres.Sql()' },
  },
};

const MAX_TIME = /\bmax_(?:execution|statement)_time\s*[=(]/i;

function mysqlRows(root: string, differences: Partial<QueryApi> = {}): Rows {
  const query: QueryApi = {
    sql: textOrOption(0, 'sql'),
    deadline: { options: ['timeout'], perCall: true, inText: MAX_TIME },
    ...differences,
  };
  const sql: Api['sql'] = { hasBackslashEscapes: true, parameters: { mark: '?', given: 'list' } };
  const connection = `${root}.Connection()`;
  return {
    [`${root}.{createConnection,createPool,Pool,PoolConnection}`]: { configures: 0, returns: connection },
    [`${connection}.getConnection`]: { returns: connection, callbackReceives: ['Error()', connection] },
    // A callback is given the rows and the fields apart.
    [`${connection}.{query,execute}`]: {
      ...givesRows(query),
      sql,
      whenAsync: { ...givesRows({ ...query, pair: undefined }), sql },
    },
  };
}

const mysql: Library = {
  name: 'mysql2, mysql, mariadb',
  docs: 'https://sidorares.github.io/node-mysql2/docs',
  modules: { 'mysql2/promise{,.js}': 'mysql2' },
  api: {
    ...mysqlRows('mysql2', { pair: true }),
    ...mysqlRows('mysql'),
    ...mysqlRows('mariadb', {
      deadline: { options: ['timeout', 'queryTimeout'], onInstance: 'queryTimeout', inText: MAX_TIME },
    }),
    'mysql2.Connection().promise': { returns: 'mysql2.Connection()' },
  },
};

const MSSQL = 'mssql.ConnectionPool()';

const mssql: Library = {
  name: 'mssql',
  docs: 'https://github.com/tediousjs/node-mssql',
  api: {
    'mssql.{connect,ConnectionPool}': { configures: 0, returns: MSSQL },
    [`${MSSQL}.connect`]: { returns: MSSQL },
    [`{${MSSQL}.request,mssql.Transaction().request,mssql.Request().input,mssql.Request().output}`]: {
      returns: 'mssql.Request()',
    },
    [`{mssql.query,{${MSSQL},mssql.Request()}.{query,batch}}`]: {
      query: { sql: [[0]], deadline: { options: ['requestTimeout', 'options.requestTimeout'], defaultMs: 15_000 } },
      returns: 'mssql.IResult()',
    },
    'mssql.IResult().{recordset,recordsets}': { holds: 'rows' },
  },
};

const ORACLE = 'oracledb.Connection()';

const oracle: Library = {
  name: 'oracledb',
  docs: 'https://node-oracledb.readthedocs.io',
  api: {
    'oracledb.{createPool,getPool}': { returns: 'oracledb.Pool()' },
    'oracledb{,.Pool()}.getConnection': { returns: ORACLE },
    [`${ORACLE}.execute`]: {
      query: {
        sql: [[0]],
        deadline: { globals: [`${ORACLE}.callTimeout`], advice: 'Set `callTimeout` on each connection' },
        limits: ['maxRows'],
      },
      returns: 'oracledb.Result()',
    },
    'oracledb.Result().rows': { holds: 'rows' },
  },
};

const DUCKDB = '@duckdb/node-api.DuckDB';

const duckdb: Library = {
  name: '@duckdb/node-api',
  docs: 'https://duckdb.org/docs/stable/clients/node_neo/overview',
  api: {
    [`${DUCKDB}Instance.{create,fromCache}`]: { returns: `${DUCKDB}Instance()` },
    [`${DUCKDB}{Instance().connect,Connection.create}`]: { returns: `${DUCKDB}Connection()` },
    [`${DUCKDB}Connection().{run,runAndReadAll,streamAndReadAll}`]: {
      query: { sql: [[0]], deadline: {} },
      returns: `${DUCKDB}ResultReader()`,
    },
    [`${DUCKDB}ResultReader().get{Rows,RowObjects}{,JS,Json}`]: { yields: 'rows' },
  },
};

/** SQLite runs in this process and has no deadline to set. */
const local: QueryApi = { sql: [[0]], deadline: {} };

const sqlite3: Library = {
  name: 'sqlite3, sqlite',
  docs: 'https://github.com/TryGhost/node-sqlite3/wiki/API',
  api: {
    'sqlite3.verbose': { returns: 'sqlite3' },
    'sqlite.{open,Database}': { returns: 'sqlite3.Database()' },
    'sqlite3.Database().prepare': { prepares: true, returns: 'sqlite3.Statement()' },
    'sqlite3.{Database,Statement}().all': givesRows(local),
    'sqlite3.{Database,Statement}().{get,run,each}': { query: local },
    'sqlite3.Database().exec': { query: local },
  },
};

function syncSqliteRows(database: string, statement: string): Rows {
  const blocking: Api = { query: local, blocks: 'database' };
  return {
    [`${database}.prepare`]: { prepares: true, returns: statement },
    [`${database}.exec`]: blocking,
    [`${statement}.{get,run}`]: blocking,
    [`${statement}.{all,iterate}`]: { ...blocking, yields: 'rows' },
  };
}

const syncSqlite: Library = {
  name: 'better-sqlite3, node:sqlite, bun:sqlite',
  docs: 'https://github.com/WiseLibs/better-sqlite3/blob/master/docs/api.md',
  modules: { 'better-sqlite3-multiple-ciphers': 'better-sqlite3' },
  api: {
    ...syncSqliteRows('better-sqlite3()', 'better-sqlite3.Statement()'),
    'better-sqlite3': { configures: 1 },
    'better-sqlite3.Database': { returns: 'better-sqlite3()', configures: 1 },
    '{sqlite.DatabaseSync,bun:sqlite.Database}': { configures: 1 },
    'better-sqlite3().transaction': { returnsArgument: 0 },
    'better-sqlite3.Statement().{pluck,raw,expand,bind,safeIntegers}': { returns: 'better-sqlite3.Statement()' },
    // Specifiers lose `node:`, so Node's module shares its root with the `sqlite` package.
    ...syncSqliteRows('sqlite.DatabaseSync()', 'sqlite.StatementSync()'),
    ...syncSqliteRows('bun:sqlite.Database()', 'bun:sqlite.Statement()'),
    'bun:sqlite': { returns: 'bun:sqlite.Database()', configures: 1 },
    'bun:sqlite.Database().query': { is: 'bun:sqlite.Database().prepare' },
    'bun:sqlite.Database().run': { query: local, blocks: 'database' },
    'bun:sqlite.Database().transaction': { returnsArgument: 0 },
  },
};

export const databases: readonly Library[] = [pg, postgres, mysql, mssql, oracle, duckdb, sqlite3, syncSqlite];
