// Libraries that drive a browser.

import { KEYWORDS, type PythonApi, type PythonLibrary } from './types.js';

const DRIVER = 'selenium.Driver()';
const viaDriver: PythonApi = { blocks: 'network', vendor: { name: 'Selenium', deadline: {} } };

export const browsers: readonly PythonLibrary[] = [
  {
    name: 'playwright',
    docs: 'https://playwright.dev/python/',
    modules: { '{playwright,patchright}.{async,sync}_api': 'playwright' },
    api: {
      // The synchronous form refuses to start on a running loop, and so never blocks one.
      'playwright.{async,sync}_playwright': { returns: 'playwright.Playwright()' },
      'playwright.Playwright().{chromium,firefox,webkit}.{launch,connect,connect_over_cdp,launch_persistent_context}': {
        returns: 'playwright.Browser()',
      },
      'playwright.Playwright().start': { returns: 'playwright.Playwright()' },
      'playwright.BrowserContext': { is: 'playwright.Browser' },
      'playwright.Browser().new_context': { returns: 'playwright.Browser()' },
      'playwright.Browser().new_page': { returns: 'playwright.Page()' },
      'playwright.Page().goto': {
        parameters: ['url'],
        request: {
          client: { name: 'playwright', deadline: { options: ['timeout'], defaultMs: 30_000 } },
          url: [[0]],
          options: [KEYWORDS],
          navigates: true,
        },
      },
      'playwright.Page().{evaluate,evaluate_handle,wait_for_function,add_init_script}': {
        evaluates: { language: 'javascript', at: [[0]] },
      },
      'playwright.Page().content': { yields: 'page', asText: true },
    },
  },
  {
    name: 'Selenium',
    docs: 'https://www.selenium.dev/selenium/docs/api/py/',
    api: {
      'selenium.webdriver.{Chrome,Firefox,Edge,Safari,Remote}': {
        oneAtATime: 'each',
        blocks: 'process',
        configures: KEYWORDS,
        returns: DRIVER,
      },
      'selenium.webdriver.remote.webdriver.WebDriver': { returns: DRIVER },
      [`{${DRIVER},selenium.command}`]: { otherMembers: 'selenium.command' },
      'selenium.command': { ...viaDriver, returns: 'selenium.Reply()' },
      // An element's methods are commands too, and a string's are not.
      'selenium.Reply()': { otherMembers: 'selenium.element', itemsAre: 'selenium.Reply()' },
      'selenium.element': {
        ...viaDriver,
        onlyNamed:
          /^(?:click|submit|send_keys|find_elements?|get_(?:dom_)?attribute|get_property|is_(?:displayed|enabled|selected)|screenshot)$/,
        returns: 'selenium.Reply()',
      },
      [`${DRIVER}.{title,current_url,page_source,current_window_handle,window_handles,capabilities}`]: {
        holdsOwn: true,
      },
      [`${DRIVER}.get`]: {
        parameters: ['url'],
        blocks: 'network',
        request: {
          client: { name: 'Selenium', deadline: { defaultMs: 300_000 } },
          url: [[0]],
          options: [],
          navigates: true,
        },
      },
      [`${DRIVER}.execute_{,async_}script`]: {
        ...viaDriver,
        evaluates: { language: 'javascript', at: [[0]] },
        givesOwn: true,
      },
      'selenium.webdriver.support.{ui,wait}.WebDriverWait().until{,_not}': {
        ...viaDriver,
        returns: 'selenium.Reply()',
      },
    },
  },
];
