import type { Library } from '../types.js';
import { rows } from './databases.js';

const PRISMA = '@prisma/client.PrismaClient()';

const prisma: Library = {
  name: 'Prisma',
  docs: 'https://www.prisma.io/docs/orm/reference/prisma-client-reference',
  api: {
    [PRISMA]: { otherMembers: 'prisma-model' },
    [`${PRISMA}.$queryRaw{,Unsafe}`]: rows({ sql: [[0]], deadline: {} }),
    [`${PRISMA}.$transaction`]: { callbackReceives: [PRISMA] },
    'prisma-model.findMany': rows({ sql: [], deadline: {}, limits: ['take'] }),
    'prisma-model.{findUnique,findFirst,count,create,createMany,update,updateMany,upsert,delete,deleteMany}': {
      query: { sql: [], deadline: {} },
    },
  },
};

const KYSELY = 'kysely.Kysely()';
const SELECT = 'kysely.SelectQueryBuilder()';
const CLAUSES =
  'select,selectAll,distinct,where,whereRef,innerJoin,leftJoin,rightJoin,groupBy,having,orderBy,limit,offset,top,fetch,$if';

const kysely: Library = {
  name: 'Kysely',
  docs: 'https://kysely-org.github.io/kysely-apidoc/',
  api: {
    'kysely.Transaction': { returns: KYSELY },
    [`${KYSELY}.selectFrom`]: { returns: SELECT },
    [`${SELECT}.{${CLAUSES}}`]: { returns: SELECT },
    [`${SELECT}.execute`]: rows({ sql: [], deadline: {}, limits: ['limit', 'top', 'fetch'] }),
    [`${SELECT}.executeTakeFirst{,OrThrow}`]: { query: { sql: [], deadline: {} } },
  },
};

const knex: Library = {
  name: 'Knex (raw queries)',
  docs: 'https://knexjs.org/guide/raw.html',
  api: {
    'knex{,.knex}': { returns: 'knex.Knex()' },
    'knex.Knex().raw': rows({ sql: [[0]], deadline: { methods: ['timeout'] } }),
  },
};

export const queryBuilders: readonly Library[] = [prisma, kysely, knex];
