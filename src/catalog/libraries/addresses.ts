import type { Library } from '../types.js';
import { RESPONSE } from './fetch.js';

const classifiers: Library = {
  name: 'ipaddr.js, net.BlockList, ip, private-ip, ssrfcheck',
  docs: 'https://github.com/whitequark/ipaddr.js',
  modules: { 'ipaddr.js': 'ipaddr' },
  api: {
    'ipaddr{,.IPv4,.IPv6}.parse': { classifiesAddress: true, passes: 'converted' },
    'ipaddr.process': { classifiesAddress: true, passes: 'converted' },
    '{net.BlockList().check,netmask.Netmask().contains}': { classifiesAddress: true },
    '{net.isIP,net.isIPv4,net.isIPv6,ipaddr.isValid}': { recognisesAddress: true },
    'ip.{isPrivate,isPublic,isLoopback}': { classifiesAddress: true },
    '{private-ip,ip-range-check,ssrfcheck.isSSRFSafeURL}': { classifiesAddress: true },
  },
};

const filters: Library = {
  name: 'request-filtering-agent, ssrf-req-filter, @atproto-labs/fetch-node',
  docs: 'https://github.com/azu/request-filtering-agent',
  everything: { '{request-filtering-agent,ssrf-req-filter}': { filtersAddresses: true } },
  api: {
    '@atproto-labs/fetch-node.{safeFetchWrap,unicastFetchWrap}()': { filtersAddresses: true, returns: RESPONSE },
  },
};

/** Clients that take their server's address by position, where no option's name gives it away. */
const clients: Library = {
  name: '@hackmd/api',
  docs: 'https://github.com/hackmdio/api-client',
  api: { '@hackmd/api{,.API}': { connects: [1] } },
};

export const addresses: readonly Library[] = [classifiers, filters, clients];
