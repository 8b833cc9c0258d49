import type { Api, Library } from '../types.js';

const SUPABASE = '@supabase/supabase-js';
const CLIENT = `${SUPABASE}.SupabaseClient()`;
const TABLE = `${SUPABASE}.PostgrestQueryBuilder()`;
/** Awaiting a builder gives its response, so one path stands for both. */
const BUILDER = `${SUPABASE}.PostgrestFilterBuilder()`;
const DOWNLOAD = `${CLIENT}.storage.from().download`;

const WRITES = ['insert', 'upsert', 'update', 'delete'];
const FILTERS =
  'eq,neq,gt,gte,lt,lte,{like,ilike}{,AllOf,AnyOf},regex{,I}Match,is,isDistinct,in,notIn,contains,containedBy,' +
  'range{Gt,Gte,Lt,Lte,Adjacent},overlaps,textSearch,match,not,or,filter';
const MODIFIERS =
  'select,order,limit,range,abortSignal,single,maybeSingle,csv,geojson,explain,rollback,returns,maxAffected,' +
  'throwOnError,stripNulls,setHeader,retry,overrideTypes';

const step: Api = {
  query: {
    sql: [],
    // A `fetch` of the project's own is how older versions are given a deadline.
    deadline: { signalMethod: 'abortSignal', ofDriver: ['db.timeout', 'global.fetch'] },
    // What a database function gives is not known.
    limits: ['limit', 'range', 'single', 'maybeSingle', 'head', 'explain', 'rpc', ...WRITES],
    filters: ['eq', 'in', 'match', 'filter'],
    lazy: true,
  },
  returns: BUILDER,
};

export const supabase: Library = {
  name: 'Supabase',
  docs: 'https://supabase.com/docs/reference/javascript/select',
  // The builders' types are imported from here.
  modules: { '@supabase/postgrest-js': SUPABASE },
  api: {
    [`${SUPABASE}.{createClient,SupabaseClient}`]: { configures: 2, returns: CLIENT },
    [`${CLIENT}.schema`]: { returns: CLIENT },
    [`${SUPABASE}.Postgrest{,Transform}Builder`]: { returns: BUILDER },
    [`${CLIENT}.from`]: { returns: TABLE },
    [`{${CLIENT}.rpc,${TABLE}.{select,${WRITES.join()}},${BUILDER}.{${FILTERS},${MODIFIERS}}}`]: step,
    [`${BUILDER}.data`]: { holds: 'rows' },
    [DOWNLOAD]: { vendor: { name: 'Supabase', deadline: {} } },
    [`${DOWNLOAD}().data`]: { holds: 'file' },
  },
};
