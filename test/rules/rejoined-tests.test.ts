import { describe } from 'vitest';
import { SERVER, testSamples, tool } from '../support/marked.js';

const page = (before: string, mark: string): string =>
  SERVER + tool('url: z.string()', `${before}\nawait fetch(args.url); // ! ${mark}`);

describe('a test that refuses nothing is no weak guard', () =>
  testSamples('no-unvalidated-url', {
    'a substring that only logs': page(`if (args.url.includes('example.org')) console.error('ours');`, 'unchecked'),
    'a host that only logs': page(`if (new URL(args.url).hostname === 'a.org') console.error('ours');`, 'unchecked'),
    'a substring that refuses': page(`if (!args.url.includes('example.org')) throw new Error();`, 'substring'),
  }));
