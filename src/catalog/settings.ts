import type { Settings } from '../project/facts.js';
import type { Api, Library } from './types.js';

/** The blocking and requesting APIs that a project declares, as catalog rows. */
export function libraryOfSettings({ blocking, requests }: Pick<Settings, 'blocking' | 'requests'>): Library {
  const api = new Map<string, Api>(blocking.map((call) => [call, { blocks: 'cpu' }]));
  for (const { call, urlArgument, optionsArgument, timeoutOption } of requests) {
    const deadline = timeoutOption === undefined ? { signal: 'signal' } : { options: [timeoutOption] };
    const request = { client: { name: call, deadline }, url: [[urlArgument] as const], options: [optionsArgument] };
    api.set(call, { ...api.get(call), request });
  }
  return { name: 'settings', docs: 'docs/settings.md', api: Object.fromEntries(api) };
}
