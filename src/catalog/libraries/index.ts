import type { Library } from '../types.js';
import { addresses } from './addresses.js';
import { aiServices } from './ai-services.js';
import { axios, openapiClientAxios } from './axios.js';
import { blocking } from './blocking.js';
import { browsers } from './browsers.js';
import { childProcess } from './child-process.js';
import { converters } from './converters.js';
import { databases } from './databases.js';
import { deadlineSupport } from './deadline-support.js';
import { devtools } from './devtools.js';
import { discord } from './discord.js';
import { emitters } from './emitters.js';
import { fetchClients } from './fetch.js';
import { fsExtra } from './fs-extra.js';
import { fs } from './fs.js';
import { generatedClients } from './generated-clients.js';
import { got } from './got.js';
import { guards } from './guards.js';
import { helpers } from './helpers.js';
import { holders } from './holders.js';
import { hostedDatabases } from './hosted-databases.js';
import { httpClients } from './http-clients.js';
import { serving } from './serving.js';
import { contracts } from './contracts.js';
import { inputs } from './inputs.js';
import { mcpClient } from './mcp-client.js';
import { mongo } from './mongo.js';
import { node } from './node.js';
import { orms } from './orms.js';
import { processRunners } from './process-runners.js';
import { queryBuilders } from './query-builders.js';
import { runtimes } from './runtimes.js';
import { scheduling } from './scheduling.js';
import { schemas } from './schemas.js';
import { searchEngines } from './search-engines.js';
import { sentry } from './sentry.js';
import { ssh } from './ssh.js';
import { stdout } from './stdout.js';
import { supabase } from './supabase.js';
import { support } from './support.js';
import { vendors } from './vendors.js';

export const LIBRARIES: readonly Library[] = [
  addresses,
  aiServices,
  axios,
  blocking,
  browsers,
  childProcess,
  converters,
  databases,
  deadlineSupport,
  devtools,
  discord,
  emitters,
  fetchClients,
  fs,
  fsExtra,
  generatedClients,
  got,
  guards,
  helpers,
  holders,
  hostedDatabases,
  httpClients,
  mcpClient,
  mongo,
  node,
  openapiClientAxios,
  orms,
  processRunners,
  queryBuilders,
  runtimes,
  scheduling,
  schemas,
  searchEngines,
  ssh,
  stdout,
  supabase,
  support,
  sentry,
  vendors,
  serving,
  contracts,
  inputs,
].flat();
