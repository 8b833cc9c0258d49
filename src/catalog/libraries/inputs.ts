// The calls that read a string as SQL, as source code or as a pattern, and the clients that buffer a body.
import type { SourceLanguage, SqlApi } from '../inputs.js';
import type { ArgumentPath } from '../registration.js';
import type { Api, Library } from '../types.js';
import { clientOf } from './vendor-rows.js';

const NUMBERED: SqlApi = { parameters: { mark: '$', given: 'list' } };
const IN_ORDER: SqlApi = { parameters: { mark: '?', given: 'list' } };
const ON_RUN: SqlApi = { parameters: { mark: '?', given: 'run' } };
const fragment = (argument = 0): Api => ({ sql: { at: [[argument]], isFragment: true } });

const sql: Library = {
  name: 'SQL text',
  docs: 'https://cheatsheetseries.owasp.org/cheatsheets/SQL_Injection_Prevention_Cheat_Sheet.html',
  api: {
    '{pg.Client().query,postgres.Sql().unsafe,@neondatabase/serverless.NeonQueryFunction(){,.query}}': {
      sql: NUMBERED,
    },
    'sqlite3.Database().{all,get,run,each}': { sql: IN_ORDER },
    '{better-sqlite3(),sqlite.DatabaseSync(),bun:sqlite.Database()}.prepare': { sql: ON_RUN },
    // Called as a function, `sql(name)` escapes a name.
    '{postgres.Sql(),{sqlite3.Statement,better-sqlite3.Statement,sqlite.StatementSync,bun:sqlite.Statement}().{all,get,run,each,iterate}}':
      { sql: { at: [] } },
    'D1Database().{prepare,exec}': { sql: { at: [[0]] } },
    '@clickhouse/client.ClickHouseClient().{query,command,exec}': {
      sql: { at: [[0, 'query']], hasBackslashEscapes: true },
    },
    'neo4j-driver.{Session().run,Driver().executeQuery}': { sql: { hasBackslashEscapes: true } },
    'knex.Knex{,.QueryBuilder}().{{where,orWhere,andWhere,having,groupBy,orderBy,join}Raw}': fragment(),
    'knex.Knex().raw': fragment(),
    'typeorm.SelectQueryBuilder().{where,andWhere,orWhere,having}': fragment(),
    '{sequelize{,()}.literal,drizzle-orm.sql.raw,kysely.sql.raw,@prisma/client{,.Prisma}.raw}': fragment(),
  },
};

const sqlParsers: Library = {
  name: 'node-sql-parser, pgsql-ast-parser, sql-query-identifier',
  docs: 'https://github.com/taozhi8833998/node-sql-parser',
  modules: { 'node-sql-parser/*': 'node-sql-parser' },
  api: {
    '{node-sql-parser.Parser().{parse,astify},pgsql-ast-parser.{parse,parseFirst},sql-query-identifier.identify}': {
      passes: 'picked',
    },
  },
};

const runs = (language: SourceLanguage, ...at: ArgumentPath[]): Api => ({ evaluates: { language, at } });
const PAGES = '{,remote-}{playwright,puppeteer}';
const DEVTOOLS = clientOf('chrome-remote-interface');

const code: Library = {
  name: 'source code',
  docs: 'https://nodejs.org/api/vm.html',
  api: {
    '{eval,vm.{runInThisContext,runInNewContext,runInContext,compileFunction,Script,SourceTextModule}}': runs(
      'javascript',
      [0],
    ),
    'process.execPath': { namesProgram: 'node' },
    Function: runs('javascript', [-1]),
    [`${PAGES}.Page().{evaluate,evaluateHandle,waitForFunction}`]: runs('javascript', [0]),
    [`${PAGES}.Page().{$eval,$$eval}`]: runs('javascript', [1]),
    [`${PAGES}.Page().addScriptTag`]: runs('javascript', [0, 'content']),
    '{,remote-}playwright.{Page,BrowserContext}().addInitScript': runs('javascript', [0], [0, 'content']),
    '{,remote-}puppeteer.Page().evaluateOnNewDocument': runs('javascript', [0]),
    '{playwright.Locator,puppeteer.ElementHandle}().{evaluate,evaluateHandle}': runs('javascript', [0]),
    'selenium-webdriver.WebDriver().{executeScript,executeAsyncScript}': runs('javascript', [0]),
    [`${DEVTOOLS}.Runtime.evaluate`]: runs('javascript', [0, 'expression']),
    [`{${DEVTOOLS},{,remote-}puppeteer.Page().createCDPSession(),{,remote-}playwright.BrowserContext().newCDPSession()}.send`]:
      runs('javascript', [1, 'expression']),
    'run-applescript{,.runAppleScript,.runAppleScriptAsync,.runAppleScriptSync}': runs('applescript', [0]),
    '{String.raw,dedent,ts-dedent{,.dedent},common-tags.{stripIndent,stripIndents,oneLine}}': { pastesValues: true },
  },
};

const patterns: Library = {
  name: 'RegExp, safe-regex, recheck, redos-detector',
  docs: 'https://github.com/makenowjust-labs/recheck',
  api: {
    RegExp: { compilesPattern: true },
    '{safe-regex,safe-regex2{,.safeRegex},recheck.{check,checkSync},redos-detector.{isSafe,isSafePattern}}': {
      vetsPattern: true,
    },
  },
};

// superagent is left out, since it stops at 200 MB by itself.
const bodies: Library = {
  name: 'buffered bodies',
  docs: 'https://axios-http.com/docs/req_config',
  api: {
    '{axios.AxiosResponse(),got.Response(),gaxios.GaxiosResponse(),needle.NeedleResponse(),ofetch,ofetch.raw}': {
      isBuffered: true,
    },
  },
};

export const inputs: readonly Library[] = [sql, sqlParsers, code, patterns, bodies];
