import type { Settings } from '../project/facts.js';
import type { Api, Library } from './types.js';

/** What a project says of its libraries, as catalog rows. */
export function libraryOfSettings({
  blocking,
  requests,
  plain,
}: Pick<Settings, 'blocking' | 'requests' | 'plain'>): Library {
  const api = new Map<string, Api>(blocking.map((call) => [call, { blocks: 'cpu' }]));
  for (const { call, urlArgument, optionsArgument, timeoutOption } of requests) {
    const deadline = timeoutOption === undefined ? { signal: 'signal' } : { options: [timeoutOption] };
    const request = { client: { name: call, deadline }, url: [[urlArgument] as const], options: [optionsArgument] };
    api.set(call, { ...api.get(call), request });
  }
  return { name: 'settings', docs: 'docs/settings.md', api: Object.fromEntries(api), plain };
}
