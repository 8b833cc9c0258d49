import { givesRows } from '../rows.js';
import type { Api, Deadline, Library } from '../types.js';
import { REPLY, vendor, vendorCall } from './vendors.js';

const milvusDeadline: Deadline = { options: ['timeout'], defaultMs: 15_000 };
const milvus = vendor(
  'Milvus',
  'https://github.com/milvus-io/milvus-sdk-node',
  '@zilliz/milvus2-sdk-node.MilvusClient',
  milvusDeadline,
  'value',
);

const ELASTIC = '@elastic/elasticsearch';
const elasticDeadline: Deadline = { options: ['requestTimeout'], signal: 'signal' };
const elasticCall = (deadline: Deadline): Api => vendorCall('Elasticsearch', deadline);

export const searchEngines: readonly Library[] = [
  {
    ...milvus,
    api: {
      ...milvus.api,
      // A search has a limit by default, and a query has none.
      'Milvus-client.query': {
        ...givesRows({ sql: [], deadline: milvusDeadline, limits: ['limit', 'ids'], filters: ['query'] }),
        returns: 'Milvus-rows',
      },
    },
  },
  vendor(
    'Qdrant',
    'https://github.com/qdrant/qdrant-js',
    '@qdrant/js-client-rest.QdrantClient',
    { defaultMs: 300_000 },
    'value',
  ),
  {
    name: 'Elasticsearch',
    docs: 'https://github.com/elastic/elasticsearch-js',
    everything: {
      'Elasticsearch-client': {
        ...elasticCall(elasticDeadline),
        before: { package: ELASTIC, major: 9, api: elasticCall({ ...elasticDeadline, defaultMs: 600_000 }) },
      },
    },
    api: {
      [`${ELASTIC}.Client`]: { configures: 0, returns: 'Elasticsearch-client' },
      'Elasticsearch-client.{child,close,diagnostic,connectionPool,serializer,helpers}': { is: REPLY },
    },
  },
];
