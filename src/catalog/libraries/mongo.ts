import { givesRows } from '../rows.js';
import type { Deadline, Library, QueryApi } from '../types.js';

/** A pipeline that ends in `$out` or `$merge` writes its documents, and gives none back. */
const LIMITS = ['limit', 'out', '$limit', '$sample', '$count', '$out', '$merge'];
const WRITES = 'insertOne,insertMany,updateOne,updateMany,replaceOne,deleteOne,deleteMany,bulkWrite';
const SINGLE = 'findOne,findOneAndUpdate,findOneAndReplace,findOneAndDelete,countDocuments,estimatedDocumentCount';

const deadline: Deadline = {
  options: ['maxTimeMS', 'timeoutMS', 'socketTimeoutMS'],
  signal: 'signal',
  methods: ['maxTimeMS'],
  // Version 7.10 ignores `timeoutMS`.
  onInstance: 'socketTimeoutMS',
  inText: /[?&](?:socket)?timeoutMS=/i,
};
const CURSOR = 'mongodb.FindCursor()';
const CURSOR_STEPS =
  'limit,skip,sort,project,filter,hint,collation,batchSize,maxTimeMS,allowDiskUse,comment,map,' +
  'match,group,lookup,unwind,out,addStage';

const mongodb: Library = {
  name: 'mongodb',
  docs: 'https://mongodb.github.io/node-mongodb-native/',
  api: {
    'mongodb.MongoClient{,.connect}': { configures: 1, returns: 'mongodb.MongoClient()' },
    'mongodb.MongoClient().connect': { returns: 'mongodb.MongoClient()' },
    'mongodb.MongoClient().db': { returns: 'mongodb.Db()' },
    'mongodb.Db().collection': { returns: 'mongodb.Collection()' },
    'mongodb.{Collection().find,Collection().aggregate,Db().aggregate,AggregationCursor}': {
      buildsQuery: true,
      configures: 1,
      returns: CURSOR,
    },
    [`${CURSOR}.{${CURSOR_STEPS}}`]: { buildsQuery: true, returns: CURSOR },
    [`${CURSOR}.toArray`]: givesRows({ sql: [], deadline, limits: LIMITS, filters: ['find', 'filter'] }),
    [`mongodb.Collection().{${SINGLE},${WRITES},distinct}`]: { query: { sql: [], deadline } },
  },
};

const MODEL = 'mongoose.Model()';
const QUERY = 'mongoose.Query()';
const BY_ID = 'findById,findByIdAndUpdate,findByIdAndDelete';
const REDUCERS = `${SINGLE},${BY_ID},updateOne,updateMany,replaceOne,deleteOne,deleteMany`;
/** `find` and `slice` are left out: an awaited query is a list, which has methods of those names. */
const QUERY_STEPS =
  'where,equals,in,nin,ne,gt,gte,lt,lte,and,or,nor,regex,exists,elemMatch,select,populate,lean,sort,skip,limit,' +
  'collation,hint,session,read,maxTimeMS,setOptions,orFail,allowDiskUse,exec';
const STAGES = 'match,group,project,addFields,lookup,unwind,append,facet,option,count,sample,out';

/** Its deadline is set on a connection or a schema, which a query does not lead back to. */
const mongooseQuery: QueryApi = {
  sql: [],
  deadline: {},
  limits: [...LIMITS, 'count', 'sample', ...REDUCERS.split(',')],
  filters: ['find', 'where'],
  lazy: true,
};

const mongoose: Library = {
  name: 'Mongoose',
  docs: 'https://mongoosejs.com/docs/api/model.html',
  api: {
    'mongoose.connection': { is: 'mongoose.Connection()' },
    'mongoose.{createConnection,Connection().useDb,Connection().asPromise}': { returns: 'mongoose.Connection()' },
    'mongoose.Connection().db': { is: 'mongodb.Db()' },
    'mongoose.Connection().collection': { returns: 'mongodb.Collection()' },
    'mongoose{,.Connection()}.model': { returns: MODEL },
    'mongoose.models': { otherMembers: MODEL },
    [`${MODEL}.{find,where,aggregate}`]: { ...givesRows(mongooseQuery), returns: QUERY },
    [`${QUERY}.{${QUERY_STEPS},${STAGES}}`]: { ...givesRows(mongooseQuery), returns: QUERY },
    [`{${MODEL},${QUERY}}.{${REDUCERS},distinct}`]: { query: mongooseQuery },
    [`${MODEL}.{create,insertMany,bulkWrite,exists}`]: { query: mongooseQuery },
  },
};

export const mongo: readonly Library[] = [mongodb, mongoose];
