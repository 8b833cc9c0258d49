import { givesRows } from '../rows.js';
import type { Deadline, Library } from '../types.js';
import { clientOf, REPLY, rootFor, vendor, vendorCall } from './vendor-rows.js';

const milvusDeadline: Deadline = { options: ['timeout'], defaultMs: 15_000 };

const ELASTIC = '@elastic/elasticsearch';
const elasticDeadline: Deadline = { options: ['requestTimeout'], signal: 'signal' };

export const searchEngines: readonly Library[] = [
  vendor({
    name: 'Milvus',
    docs: 'https://github.com/milvus-io/milvus-sdk-node',
    makers: '@zilliz/milvus2-sdk-node.MilvusClient',
    deadline: milvusDeadline,
    api: {
      // A search has a limit by default, and a query has none.
      [`${clientOf('Milvus')}.query`]: {
        ...givesRows({ sql: [], deadline: milvusDeadline, limits: ['limit', 'ids'], filters: ['query'] }),
        returns: 'Milvus-rows',
      },
    },
  }),
  vendor({
    name: 'Qdrant',
    docs: 'https://github.com/qdrant/qdrant-js',
    makers: '@qdrant/js-client-rest.QdrantClient',
    deadline: { defaultMs: 300_000 },
  }),
  vendor({
    name: 'Elasticsearch',
    docs: 'https://github.com/elastic/elasticsearch-js',
    makers: `${ELASTIC}.Client`,
    deadline: elasticDeadline,
    everything: {
      [rootFor('Elasticsearch')]: {
        ...vendorCall('Elasticsearch', elasticDeadline),
        before: {
          package: ELASTIC,
          major: 9,
          api: vendorCall('Elasticsearch', { ...elasticDeadline, defaultMs: 600_000 }),
        },
      },
    },
    api: { [`${clientOf('Elasticsearch')}.{child,close,diagnostic,connectionPool,serializer,helpers}`]: { is: REPLY } },
  }),
];
