import { SERVER, testSamples, tool } from '../support/marked.js';

const fields = Array.from(
  { length: 40 },
  (_, index) => `if (given.f${index} !== undefined) options.f${index} = given.f${index};`,
);

/** Enough tools that the builder's analyses are shared, and then the one that differs. */
function building(usual: string, odd: string): string {
  const request = (extra: string, index: number) =>
    tool(
      '',
      `await axios.get('https://example.com', optionsFor({ f${index}: 'x', ${extra} }));${extra ? '' : ' // ! none'}`,
      `tool${index}`,
    );
  return `import axios from 'axios';
    ${SERVER}function optionsFor(given) {
      const options = {};
      ${fields.join('\n')}
      if (given.timeout !== undefined) options.timeout = given.timeout;
      options.beforeRedirect = () => {};
      return options;
    }
    ${Array.from({ length: 30 }, (_, index) => request(usual, index)).join('')}${request(odd, 30)}`;
}

testSamples('require-timeout', {
  'one of many callers of a costly builder of options has a timeout': building('', 'timeout: 5000'),
  'one of many callers of a costly builder of options has none': building('timeout: 5000', ''),
});
