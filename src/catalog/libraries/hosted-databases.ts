import { givesRows, urlOrOption as textOrOption } from '../rows.js';
import type { Library } from '../types.js';

const libsql: Library = {
  name: '@libsql/client',
  docs: 'https://github.com/tursodatabase/libsql-client-ts',
  api: {
    '@libsql/client.createClient': { returns: '@libsql/client.Client()' },
    '@libsql/client.Client().execute': {
      query: { sql: textOrOption(0, 'sql'), deadline: {} },
      returns: '@libsql/client.ResultSet()',
    },
    '@libsql/client.ResultSet().rows': { holds: 'rows' },
  },
};

const NEON = '@neondatabase/serverless';

const neon: Library = {
  name: NEON,
  docs: 'https://neon.com/docs/serverless/serverless-driver',
  api: {
    [`${NEON}.Client`]: { is: 'pg.Client' },
    [`${NEON}.Pool`]: { is: 'pg.Pool' },
    [`${NEON}.neon`]: { configures: 1, returns: `${NEON}.NeonQueryFunction()` },
    [`${NEON}.NeonQueryFunction(){,.query}`]: givesRows({
      sql: [[0]],
      deadline: {
        signal: 'fetchOptions.signal',
        globals: [`${NEON}.neonConfig.fetchFunction`],
        advice: 'Set `neonConfig.fetchFunction` to a function that adds `AbortSignal.timeout(…)` to each request',
      },
    }),
  },
};

const CLICKHOUSE = '@clickhouse/client';

const clickhouse: Library = {
  name: CLICKHOUSE,
  docs: 'https://clickhouse.com/docs/integrations/javascript',
  api: {
    [`${CLICKHOUSE}.createClient`]: { configures: 0, returns: `${CLICKHOUSE}.ClickHouseClient()` },
    [`${CLICKHOUSE}.ClickHouseClient().query`]: {
      query: {
        sql: [[0, 'query']],
        deadline: { options: ['request_timeout'], signal: 'abort_signal', defaultMs: 30_000 },
        limits: ['clickhouse_settings.max_result_rows'],
      },
      returns: `${CLICKHOUSE}.ResultSet()`,
    },
    [`${CLICKHOUSE}.ResultSet().{json,text}`]: { yields: 'rows' },
    [`${CLICKHOUSE}.ResultSet().text`]: { asText: true },
  },
};

const SESSION = 'neo4j-driver.Session()';

const neo4j: Library = {
  name: 'neo4j-driver',
  docs: 'https://neo4j.com/docs/javascript-manual/current/',
  api: {
    'neo4j-driver.driver': { returns: 'neo4j-driver.Driver()' },
    'neo4j-driver.Driver().session': { returns: SESSION },
    [`${SESSION}.execute{Read,Write}`]: { callbackReceives: [SESSION], returnsCallback: true },
    [`{${SESSION}.run,neo4j-driver.Driver().executeQuery}`]: {
      query: { sql: textOrOption(0, 'text'), deadline: { options: ['timeout', 'transactionConfig.timeout'] } },
      returns: 'neo4j-driver.QueryResult()',
    },
    'neo4j-driver.QueryResult().records': { holds: 'rows' },
  },
};

export const hostedDatabases: readonly Library[] = [libsql, neon, clickhouse, neo4j];
