// Database drivers. None is asked for a deadline: where one is set differs by driver, by server and by connection string.

import type { QueryApi } from '../operations.js';
import type { BlockingCost, Library } from '../types.js';
import { KEYWORDS, type PythonApi, type PythonLibrary, type PythonRows } from './types.js';

const QUERY: QueryApi = { sql: [[0]], deadline: {} };
const SQL = ['query'];

/** A driver of the DB-API, whose connections may run statements as its cursors do. */
function dbApi(root: string, makers: string, blocks: BlockingCost | undefined, connect: PythonApi = {}): PythonRows {
  const [connection, cursor] = [`${root}.Connection()`, `${root}.Cursor()`];
  return {
    // Opening a file is as quick as any other call on a directory entry.
    [makers]: { configures: KEYWORDS, returns: connection, blocks: blocks === 'file' ? undefined : blocks, ...connect },
    [`${connection}.cursor`]: { returns: cursor },
    [`${connection}.{connection,getconn,get_connection,acquire,connect}`]: { returns: connection },
    [`{${connection},${cursor}}.{execute,executemany,executescript,execute_async,execute_string,sql}`]: {
      parameters: SQL,
      blocks,
      query: QUERY,
      returns: cursor,
    },
    [`{${connection},${cursor}}.{fetchall,__iter__,df,fetchdf}`]: { readsLastQuery: true, yields: 'rows' },
  };
}

const driver = (name: string, docs: string, api: PythonRows, modules?: Library['modules']): PythonLibrary => ({
  name,
  docs,
  api,
  modules,
});

const redisCall: PythonApi = { blocks: 'network', vendor: { name: 'Redis', deadline: {} } };
const WHOLE_KEYS = 'hgetall,hkeys,hvals,smembers,sunion';

function mongoRows(root: string, makers: string, blocks?: BlockingCost): PythonRows {
  const [database, collection, cursor] = [`${root}.Database()`, `${root}.Collection()`, `${root}.Cursor()`];
  const query: QueryApi = { sql: [], deadline: {}, limits: ['limit', '$limit', '$group', '$count'], filters: ['find'] };
  return {
    [makers]: { configures: KEYWORDS, returns: `${root}.Client()` },
    [`${root}.Client()`]: { otherMembers: database, itemsAre: database },
    [`${root}.Client().{get_database,get_default_database}`]: { returns: database },
    [`${root}.Client().close`]: {},
    [database]: { otherMembers: collection, itemsAre: collection },
    [`${database}.get_collection`]: { returns: collection },
    [`{${root}.Client().list_database_names,${database}.{command,list_collection_names}}`]: { blocks },
    [`${collection}.{find,aggregate}`]: { blocks, query, returns: cursor, isLazy: true },
    [`${cursor}.{sort,skip,limit}`]: { buildsQuery: true, returns: cursor },
    [`${cursor}.__iter__`]: { yields: 'rows' },
    [`${collection}.{find_one,find_one_and_update,count_documents,distinct,{insert,update,delete}_{one,many},replace_one,bulk_write,create_index}`]:
      { blocks, query },
  };
}

const [ENGINE, SESSION, RESULT] = ['sqlalchemy.Engine()', 'sqlalchemy.Session()', 'sqlalchemy.Result()'];
const ORM_QUERY = 'sqlalchemy.Query()';

export const databases: readonly PythonLibrary[] = [
  driver(
    'sqlite3',
    'https://docs.python.org/3/library/sqlite3.html',
    dbApi('sqlite3', 'sqlite3.connect', 'file', { belongsToThread: { unless: 'check_same_thread' } }),
  ),
  driver('aiosqlite', 'https://aiosqlite.omnilib.dev', dbApi('aiosqlite', 'aiosqlite.connect', undefined)),
  driver('duckdb', 'https://duckdb.org/docs/stable/clients/python/overview', {
    ...dbApi('duckdb', 'duckdb.connect', 'file'),
    'duckdb.{sql,query,execute}': { parameters: SQL, blocks: 'file', query: QUERY, returns: 'duckdb.Cursor()' },
  }),
  driver(
    'psycopg',
    'https://www.psycopg.org',
    {
      ...dbApi(
        'psycopg',
        '{psycopg.{connect,Connection.connect,pool.{Simple,Threaded}ConnectionPool},psycopg_pool.ConnectionPool}',
        'network',
      ),
      'psycopg.sql.SQL': { returnsArgument: 0 },
      ...dbApi('psycopg.async', '{psycopg.AsyncConnection.connect,psycopg_pool.AsyncConnectionPool}', undefined),
    },
    { psycopg2: 'psycopg' },
  ),
  driver('asyncpg', 'https://magicstack.github.io/asyncpg/', {
    'asyncpg.{connect,create_pool,Pool,Connection().acquire}': { returns: 'asyncpg.Connection()' },
    'asyncpg.Connection().{execute,executemany,fetchrow,fetchval}': { parameters: SQL, query: QUERY },
    'asyncpg.Connection().fetch': { parameters: SQL, query: QUERY, yields: 'rows' },
  }),
  driver(
    'MySQL',
    'https://dev.mysql.com/doc/connector-python/en/',
    {
      ...dbApi('mysql', 'mysql.{connect,pooling.MySQLConnectionPool}', 'network'),
      '{mysql,aiomysql}.Cursor().{execute,executemany}': { sql: { hasBackslashEscapes: true } },
      ...dbApi('aiomysql', 'aiomysql.{connect,create_pool}', undefined),
    },
    { '{mysql.connector,pymysql,MySQLdb,mariadb}': 'mysql', asyncmy: 'aiomysql' },
  ),
  driver(
    'other drivers of the DB-API',
    'https://peps.python.org/pep-0249/',
    {
      ...dbApi('dbapi', 'dbapi.connect', 'network'),
      '{sqlite3,duckdb,psycopg,psycopg.Connection,mysql,dbapi}.connect': { oneAtATime: 'each' },
      'dbutils.{pooled_db.PooledDB,persistent_db.PersistentDB}': {
        configures: KEYWORDS,
        returns: 'dbapi.Connection()',
      },
    },
    {
      '{pyodbc,pymssql,oracledb,cx_Oracle,snowflake.connector,trino.dbapi,databricks.sql,redshift_connector,vertica_python}':
        'dbapi',
    },
  ),
  driver(
    'SQLAlchemy',
    'https://docs.sqlalchemy.org',
    {
      'sqlalchemy.{orm,engine,sql}': { is: 'sqlalchemy' },
      'sqlalchemy.create_engine': { configures: KEYWORDS, returns: ENGINE },
      [`{${ENGINE}.{connect,begin},sqlalchemy.{Connection,sessionmaker()}}`]: { returns: SESSION },
      'sqlalchemy.ext.asyncio.{create_async_engine,AsyncEngine}': { returns: 'sqlalchemy.AsyncEngine()' },
      'sqlalchemy.{AsyncEngine().{connect,begin},ext.asyncio.{AsyncSession,AsyncConnection,async_sessionmaker()}}': {
        returns: 'sqlalchemy.AsyncSession()',
      },
      'sqlalchemy.AsyncSession().{execute,exec_driver_sql,scalars,scalar}': {
        parameters: ['statement'],
        query: QUERY,
        returns: RESULT,
      },
      'sqlalchemy.text': { returnsArgument: 0 },
      [`${SESSION}.{execute,exec_driver_sql,exec,scalars,scalar}`]: {
        parameters: ['statement'],
        blocks: 'network',
        query: QUERY,
        returns: RESULT,
      },
      'sqlalchemy.{sessionmaker,Session}': { configures: KEYWORDS },
      [`{${SESSION}.query,${ORM_QUERY}.{filter,filter_by,where,join,outerjoin,options,order_by,group_by,having,distinct,limit,offset}}`]:
        { returns: ORM_QUERY },
      [`{${SESSION}.{commit,flush,get,refresh},${ORM_QUERY}.{all,first,one,one_or_none,scalar,count,update,delete}}`]: {
        blocks: 'network',
      },
      // These take SQL only through `text`.
      [`{${ORM_QUERY},sqlalchemy.{select,update,delete}()}.{filter,where,having,order_by,group_by}`]: {
        sql: { at: [[0]], isFragment: true },
      },
      [`${RESULT}.{mappings,scalars}`]: { returns: RESULT },
      [`${RESULT}.{fetchall,all,__iter__}`]: { yields: 'rows' },
    },
    { sqlmodel: 'sqlalchemy' },
  ),
  driver(
    'Redis',
    'https://redis.readthedocs.io',
    {
      'redis.{client,cluster}': { is: 'redis' },
      'redis.{Redis,StrictRedis,RedisCluster}{,.from_url}': { configures: KEYWORDS, returns: 'redis.Redis()' },
      'redis.from_url': { configures: KEYWORDS, returns: 'redis.Redis()' },
      'redis.Redis()': { otherMembers: 'redis.command' },
      'redis.command': redisCall,
      'redis.Redis().{json,ft,ts,bf}': { returns: 'redis.Redis()' },
      'redis.Redis().{close,pubsub,lock,connection_pool,pipeline,register_script,get_encoder}': {},
      'redis.Redis().pipeline().execute': redisCall,
      [`redis.Redis().{${WHOLE_KEYS}}`]: { ...redisCall, yields: 'rows' },
    },
    { valkey: 'redis' },
  ),
  driver('PyMongo', 'https://pymongo.readthedocs.io', {
    ...mongoRows('pymongo', 'pymongo.MongoClient', 'network'),
    ...mongoRows('motor', '{pymongo.AsyncMongoClient,motor.motor_asyncio.AsyncIOMotorClient}'),
  }),
];
