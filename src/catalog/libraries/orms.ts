import { givesRows } from '../rows.js';
import type { Api, Library, QueryApi } from '../types.js';

// Each takes its deadline from its driver's connection, so none has one of its own.
const raw: QueryApi = { sql: [[0]], deadline: {} };
const small: Api = { query: { sql: [], deadline: {} } };

const PRISMA = '@prisma/client.PrismaClient()';

const prisma: Library = {
  name: 'Prisma',
  docs: 'https://www.prisma.io/docs/orm/reference/prisma-client-reference',
  modules: { '@prisma/client/*': '@prisma/client' },
  api: {
    // A client that is generated into the project gets its class from here.
    '@prisma/client.getPrismaClient': { returns: '@prisma/client.PrismaClient' },
    '@prisma/client.Prisma.TransactionClient': { returns: PRISMA },
    '@prisma/client{,.Prisma}.raw': { returnsArgument: 0 },
    [PRISMA]: { otherMembers: 'prisma-model' },
    [`${PRISMA}.$extends`]: { returns: PRISMA },
    [`${PRISMA}.$queryRaw{,Unsafe}`]: givesRows(raw),
    [`${PRISMA}.$executeRaw{,Unsafe}`]: { query: raw },
    [`${PRISMA}.$transaction`]: {
      returnsArgument: 0,
      whenAsync: { callbackReceives: [PRISMA], returnsCallback: true },
    },
    'prisma-model.findMany': givesRows({ sql: [], deadline: {}, limits: ['take'], filters: ['findMany'] }),
    'prisma-model.{find{Unique,First}{,OrThrow},count,aggregate,groupBy}': small,
    'prisma-model.{{create,update}{,Many,ManyAndReturn},upsert,delete,deleteMany}': small,
  },
};

const MODEL = 'sequelize.Model';

const sequelize: Library = {
  name: 'Sequelize',
  docs: 'https://sequelize.org/api/v6/',
  api: {
    'sequelize.Sequelize': { is: 'sequelize' },
    'sequelize().query': givesRows({ ...raw, pair: { unless: 'type' }, limits: ['plain'] }),
    '{sequelize().define,sequelize().model,sequelize.ModelStatic}': { returns: MODEL },
    'sequelize().models': { otherMembers: MODEL },
    [`${MODEL}.{init,scope,unscoped,schema}`]: { returns: MODEL },
    [`${MODEL}.{findAll,findAndCountAll}`]: givesRows({
      sql: [],
      deadline: {},
      // A scope may hold the limit.
      limits: ['limit', 'scope'],
      filters: ['findAll', 'findAndCountAll'],
    }),
    [`${MODEL}.{findOne,findByPk,findOrCreate,count,sum,min,max,create,bulkCreate,update,upsert,destroy}`]: small,
  },
};

const SOURCE = 'typeorm.DataSource()';
const REPOSITORY = 'typeorm.Repository()';
const BUILDER = 'typeorm.SelectQueryBuilder()';
const FINDERS = 'find,findBy,findAndCount,findAndCountBy';
const CLAUSES =
  '{select,addSelect,distinct,from,where,andWhere,orWhere,whereInIds,{inner,left}Join{,AndSelect},groupBy,addGroupBy,' +
  'having,orderBy,addOrderBy,limit,offset,take,skip,setParameter,setParameters,withDeleted,cache}';
const typeormRows = givesRows({
  sql: [],
  deadline: {},
  limits: ['take', 'limit', 'whereInIds'],
  filters: [...FINDERS.split(','), 'where', 'andWhere'],
});

const typeorm: Library = {
  name: 'TypeORM',
  docs: 'https://typeorm.io/docs/working-with-entity-manager/repository-api',
  api: {
    [`${SOURCE}.initialize`]: { returns: SOURCE },
    [`${SOURCE}.getRepository`]: { returns: REPOSITORY },
    [`{${SOURCE},${REPOSITORY}}.query`]: givesRows(raw),
    [`${REPOSITORY}.{${FINDERS}}`]: typeormRows,
    [`${REPOSITORY}.{findOne{,By}{,OrFail},count,countBy,save,insert,upsert,update,delete,remove}`]: small,
    [`{{${SOURCE},${REPOSITORY}}.createQueryBuilder,${BUILDER}.${CLAUSES}}`]: { buildsQuery: true, returns: BUILDER },
    [`${BUILDER}.{getMany,getManyAndCount,getRawMany}`]: typeormRows,
    [`${BUILDER}.{getOne,getOneOrFail,getRawOne,getCount}`]: small,
  },
};

export const orms: readonly Library[] = [prisma, sequelize, typeorm];
