import { givesRows } from '../rows.js';
import type { Api, Deadline, Library, QueryApi } from '../types.js';

const AGGREGATES = ['count', 'countAll', 'countDistinct', 'sum', 'sumDistinct', 'avg', 'avgDistinct', 'min', 'max'];

const KYSELY = 'kysely.Kysely()';
const SELECT = 'kysely.SelectQueryBuilder()';
const KYSELY_CLAUSES =
  'select,selectAll,distinct,distinctOn,where,whereRef,{inner,left,right,full,cross}Join,groupBy,having,orderBy,' +
  'limit,offset,top,fetch,union,unionAll,forUpdate,$castTo,$narrowType,$if,$call';

const kysely: Library = {
  name: 'Kysely',
  docs: 'https://kysely-org.github.io/kysely-apidoc/',
  api: {
    'kysely.Transaction': { returns: KYSELY },
    [`${KYSELY}.{withSchema,withPlugin,with}`]: { returns: KYSELY },
    [`${KYSELY}.transaction().execute`]: { callbackReceives: [KYSELY], returnsCallback: true },
    [`{${KYSELY}.selectFrom,${SELECT}.{${KYSELY_CLAUSES}}}`]: { buildsQuery: true, returns: SELECT },
    [`${SELECT}.{$if,$call}`]: { callbackReceives: [SELECT] },
    [`${SELECT}.select`]: { callbackReceives: ['kysely.ExpressionBuilder()'] },
    [`${SELECT}.execute`]: givesRows({
      sql: [],
      deadline: {},
      limits: ['limit', 'top', 'fetch', ...AGGREGATES],
      filters: ['where'],
    }),
    [`${SELECT}.executeTakeFirst{,OrThrow}`]: { query: { sql: [], deadline: {} } },
  },
};

const KNEX = 'knex.Knex()';
const BUILDER = 'knex.Knex.QueryBuilder()';
const KNEX_REDUCERS = [...AGGREGATES.filter((name) => name !== 'countAll'), 'first'];
const KNEX_WRITES = ['insert', 'upsert', 'update', 'increment', 'decrement', 'del', 'delete', 'truncate'];
const KNEX_CLAUSES =
  'select,column,columns,distinct,distinctOn,pluck,from,table,into,with,withSchema,as,' +
  '{where,orWhere}{,Not,Raw,In,NotIn,Null,NotNull,Like,ILike,Between,NotBetween,Exists,NotExists},' +
  'andWhere{,Not,Raw,Like,ILike,Between},{join,joinRaw,{inner,left,leftOuter,right,fullOuter,cross}Join},' +
  '{groupBy,orderBy,having}{,Raw},union,unionAll,limit,offset,modify,returning';

const knexDeadline: Deadline = {
  methods: ['timeout'],
  ofDriver: ['connection.statement_timeout', 'connection.query_timeout', 'connection.requestTimeout'],
  // SQLite needs none, and the driver of SQL Server has a default.
  inText: /^(?:(?:better-)?sqlite3?|mssql)$|\b(?:statement_timeout|max_execution_time)\s*(?:=|to\b)/i,
};
const knexQuery: QueryApi = {
  sql: [],
  deadline: knexDeadline,
  limits: ['limit', 'columnInfo', ...KNEX_REDUCERS, ...KNEX_WRITES],
  filters: ['where', 'andWhere', 'whereIn', 'whereRaw'],
  lazy: true,
};
const knexStep: Api = { ...givesRows(knexQuery), returns: BUILDER };

const knex: Library = {
  name: 'Knex',
  docs: 'https://knexjs.org/guide/query-builder.html',
  api: {
    'knex{,.knex}': { configures: 0, returns: KNEX },
    'knex.Knex.Transaction': { returns: KNEX },
    [`${KNEX}.transaction`]: { returns: KNEX, callbackReceives: [KNEX], returnsCallback: true },
    [`${KNEX}.raw`]: givesRows({ sql: [[0]], deadline: knexDeadline, lazy: true }),
    [KNEX]: knexStep,
    [`{${KNEX},${BUILDER}}.{${KNEX_CLAUSES},${KNEX_REDUCERS.join()},${KNEX_WRITES.join()}}`]: knexStep,
    [`${BUILDER}.{forUpdate,transacting,timeout}`]: knexStep,
    [`${BUILDER}.onConflict`]: { buildsQuery: true },
    [`${BUILDER}.onConflict().{merge,ignore}`]: knexStep,
    [`${BUILDER}.modify`]: { callbackReceives: [BUILDER] },
  },
};

const DRIZZLE = 'drizzle-orm.PgDatabase()';
const DRIZZLE_SELECT = 'drizzle-orm.PgSelect()';
const DATABASES =
  '{NodePg,PostgresJs,Neon,NeonHttp,Pglite,VercelPg,MySql,MySql2,PlanetScale,BaseSQLite,BetterSQLite3,BunSQLite,LibSQL,DrizzleD1}Database';
const DRIZZLE_CLAUSES =
  'from,where,{inner,left,right,full,cross}Join,groupBy,having,orderBy,limit,offset,union,unionAll,for,$dynamic,' +
  'prepare,execute,all';

/** Its deadline is its driver's. */
const drizzleQuery: QueryApi = {
  sql: [],
  deadline: {},
  limits: ['limit', ...AGGREGATES],
  filters: ['where', 'findMany'],
  lazy: true,
};

/** Every dialect has the same builder, so PostgreSQL's names stand for all. */
const drizzle: Library = {
  name: 'Drizzle',
  docs: 'https://orm.drizzle.team/docs/select',
  modules: { 'drizzle-orm/*': 'drizzle-orm' },
  api: {
    [`{drizzle-orm.drizzle,drizzle-orm.${DATABASES},${DRIZZLE}.with}`]: { returns: DRIZZLE },
    'drizzle-orm.sql.raw': { returnsArgument: 0 },
    [`${DRIZZLE}.transaction`]: { callbackReceives: [DRIZZLE], returnsCallback: true },
    [`${DRIZZLE}.{execute,all}`]: givesRows({ sql: [[0]], deadline: {} }),
    [`${DRIZZLE}.{select,selectDistinct,selectDistinctOn}`]: { buildsQuery: true, returns: DRIZZLE_SELECT },
    [`${DRIZZLE_SELECT}.{${DRIZZLE_CLAUSES}}`]: { ...givesRows(drizzleQuery), returns: DRIZZLE_SELECT },
    [`${DRIZZLE}.query`]: { otherMembers: 'drizzle-table' },
    'drizzle-table.findMany': givesRows(drizzleQuery),
    [`{drizzle-table.findFirst,${DRIZZLE_SELECT}.get,${DRIZZLE}.{insert,update,delete,$count,run,get}}`]: {
      query: drizzleQuery,
    },
  },
};

export const queryBuilders: readonly Library[] = [kysely, knex, drizzle];
