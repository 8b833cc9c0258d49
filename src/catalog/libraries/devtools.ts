import type { Library } from '../types.js';
import { BY_RACE, vendor } from './vendor-rows.js';

export const devtools: Library = vendor({
  name: 'chrome-remote-interface',
  docs: 'https://github.com/cyrus-and/chrome-remote-interface',
  makers: 'chrome-remote-interface',
  // A page with an open dialog or a busy script never answers, so this is wanted though it takes a race.
  deadline: { advice: BY_RACE.advice },
  // Its events are methods too, and only take a listener. These commands wait for the page itself.
  sends:
    'send,evaluate,callFunctionOn,awaitPromise,navigate,reload,captureScreenshot,printToPDF,getDocument,getOuterHTML,getFullAXTree',
});
