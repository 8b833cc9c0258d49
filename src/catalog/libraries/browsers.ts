import { verbRows, type Rows } from '../rows.js';
import type { Api, HttpClient, Library, RequestApi } from '../types.js';

const navigation = (name: string, globals: string[], signal?: string): Api => ({
  request: {
    client: { name, deadline: { options: ['timeout'], signal, defaultMs: 30_000, globals } },
    url: [[0]],
    options: [1],
    method: 'GET',
    navigates: true,
  },
});

const IN_BROWSER: Api = { callbacks: 'never' };
const PAGE_TEXT: Api = { yields: 'page', asText: true };
const SCREENSHOT: Api = { yields: 'picture', shrinks: { options: ['clip', 'quality'], despite: 'fullPage' } };
const PICTURE: Api = { yields: 'picture' };
const LOCATORS = 'locator,getByRole,getByText,getByLabel,getByTestId,getByPlaceholder,getByAltText,getByTitle';

/** A browser and what it leads to. One that was connected to runs elsewhere, so its pages have a root of their own. */
function playwrightRows(root: string): Rows {
  const [browser, context, page] = [`${root}.Browser()`, `${root}.BrowserContext()`, `${root}.Page()`];
  return {
    [`${browser}.newContext`]: { returns: context },
    [`${browser}.contexts()[]`]: { is: context },
    [`{${browser},${context}}.newPage`]: { returns: page },
    [`{${context}.pages,${page}.frames}()[]`]: { is: page },
    [`${context}.browser`]: { returns: browser },
    [`${page}.context`]: { returns: context },
    [`${page}.{mainFrame,frame}`]: { returns: page },
    [`{${context},${page}}.request`]: { is: 'playwright.APIRequestContext()' },
    [`{${context},${page}}.addInitScript`]: IN_BROWSER,
    [`${page}.{goto,reload,waitForResponse}`]: { returns: 'playwright.Response()' },
    [`${page}.{evaluate,$eval,$$eval}`]: { ...IN_BROWSER, yields: 'page' },
    [`${page}.{evaluateHandle,waitForFunction}`]: IN_BROWSER,
    [`${page}.{content,innerText,innerHTML,textContent,ariaSnapshot,accessibility.snapshot}`]: PAGE_TEXT,
    [`${page}.screenshot`]: SCREENSHOT,
    [`${page}.pdf`]: PICTURE,
    [`${page}.{${LOCATORS},frameLocator,$,waitForSelector}`]: { returns: 'playwright.Locator()' },
    [`${page}.$$()[]`]: { is: 'playwright.Locator()' },
  };
}

const apiClient: HttpClient = {
  name: 'Playwright',
  deadline: { options: ['timeout'], signal: 'signal', defaultMs: 30_000 },
};
const apiRequest: RequestApi = {
  client: { ...apiClient, bases: [{ option: 'baseURL', overridable: true }] },
  url: [[0]],
  options: [1],
};
const API_CONTEXT = 'playwright.APIRequestContext()';
const LOCATOR = 'playwright.Locator()';
const setters = (...owners: string[]): string[] =>
  owners.flatMap((owner) => [`${owner}.setDefaultNavigationTimeout`, `${owner}.setDefaultTimeout`]);

const playwright: Library = {
  name: 'Playwright',
  docs: 'https://playwright.dev/docs/api/class-page',
  modules: { '{playwright-core,playwright-extra,@playwright/test,patchright,patchright-core}': 'playwright' },
  api: {
    ...playwrightRows('playwright'),
    ...playwrightRows('remote-playwright'),
    'playwright.{chromium,firefox,webkit}': { is: 'playwright.BrowserType()' },
    'playwright.{addExtra,BrowserType().use}': { returns: 'playwright.BrowserType()' },
    'playwright.BrowserType().launch': { returns: 'playwright.Browser()' },
    'playwright.BrowserType().launchPersistentContext': { returns: 'playwright.BrowserContext()' },
    'playwright.BrowserType().{connect,connectOverCDP}': { returns: 'remote-playwright.Browser()' },
    'playwright.Frame': { returns: 'playwright.Page()' },
    'playwright.Page().goto': navigation(
      'Playwright',
      setters('playwright.Page()', 'playwright.BrowserContext()'),
      'signal',
    ),

    'playwright.{ElementHandle,FrameLocator}': { returns: LOCATOR },
    [`${LOCATOR}.{${LOCATORS},first,last,nth,filter,and,or}`]: { returns: LOCATOR },
    [`${LOCATOR}.all()[]`]: { is: LOCATOR },
    [`${LOCATOR}.{evaluate,evaluateAll}`]: { ...IN_BROWSER, yields: 'page' },
    [`${LOCATOR}.evaluateHandle`]: IN_BROWSER,
    [`${LOCATOR}.{innerText,innerHTML,textContent,allInnerTexts,allTextContents,ariaSnapshot}`]: {
      ...PAGE_TEXT,
      readsElement: true,
    },

    'playwright.request.newContext': { configures: 0, returns: API_CONTEXT },
    [`${API_CONTEXT}.fetch`]: { request: apiRequest, returns: 'playwright.Response()' },
    ...verbRows(API_CONTEXT, apiRequest, { returns: 'playwright.Response()' }, [
      'get',
      'head',
      'delete',
      'post',
      'put',
      'patch',
    ]),
    'playwright.APIResponse': { returns: 'playwright.Response()' },
    'playwright.Response().{body,json}': { yields: 'page' },
    'playwright.Response().text': PAGE_TEXT,
  },
};

function puppeteerRows(root: string): Rows {
  const [browser, page] = [`${root}.Browser()`, `${root}.Page()`];
  return {
    [`${browser}.{createBrowserContext,defaultBrowserContext}`]: { returns: browser },
    [`${browser}.newPage`]: { returns: page },
    [`{${browser}.pages,${page}.frames}()[]`]: { is: page },
    [`${page}.{browser,browserContext}`]: { returns: browser },
    [`${page}.mainFrame`]: { returns: page },
    [`${page}.{goto,reload,waitForResponse}`]: { returns: 'puppeteer.HTTPResponse()' },
    [`${page}.{evaluate,$eval,$$eval}`]: { ...IN_BROWSER, yields: 'page' },
    [`${page}.{evaluateHandle,evaluateOnNewDocument,waitForFunction}`]: IN_BROWSER,
    [`${page}.{content,accessibility.snapshot}`]: PAGE_TEXT,
    [`${page}.screenshot`]: SCREENSHOT,
    [`${page}.pdf`]: PICTURE,
    [`${page}.{$,waitForSelector}`]: { returns: 'puppeteer.ElementHandle()' },
    [`${page}.$$()[]`]: { is: 'puppeteer.ElementHandle()' },
  };
}

const puppeteer: Library = {
  name: 'Puppeteer',
  docs: 'https://pptr.dev/api/puppeteer.page',
  modules: { '{puppeteer-core,puppeteer-extra}': 'puppeteer', '@cloudflare/puppeteer': 'remote-puppeteer' },
  api: {
    ...puppeteerRows('puppeteer'),
    ...puppeteerRows('remote-puppeteer'),
    'puppeteer.{addExtra,use}': { returns: 'puppeteer' },
    'puppeteer.{launch,BrowserContext}': { returns: 'puppeteer.Browser()' },
    '{puppeteer.connect,remote-puppeteer.launch,remote-puppeteer.connect}': { returns: 'remote-puppeteer.Browser()' },
    'puppeteer.Frame': { returns: 'puppeteer.Page()' },
    // Its types offer a signal, which `goto` does not read.
    'puppeteer.Page().goto': navigation('Puppeteer', setters('puppeteer.Page()')),
    'puppeteer.ElementHandle().{evaluate,$eval,$$eval}': { ...IN_BROWSER, yields: 'page' },
    'puppeteer.ElementHandle().evaluateHandle': IN_BROWSER,
    'puppeteer.HTTPResponse().{buffer,content,json}': { yields: 'page' },
    'puppeteer.HTTPResponse().text': PAGE_TEXT,
  },
};

const DRIVER = 'selenium-webdriver.WebDriver()';

const selenium: Library = {
  name: 'Selenium',
  docs: 'https://www.selenium.dev/selenium/docs/api/javascript/WebDriver.html',
  api: {
    'selenium-webdriver.Builder().{forBrowser,withCapabilities,setChromeOptions,setFirefoxOptions,setEdgeOptions,setChromeService}':
      { returns: 'selenium-webdriver.Builder()' },
    'selenium-webdriver.{Builder().build,ThenableWebDriver}': { returns: DRIVER },
    [`${DRIVER}.{get,navigate().to}`]: {
      // WebDriver's own limit on a page load.
      request: {
        client: { name: 'Selenium', deadline: { defaultMs: 300_000 } },
        url: [[0]],
        options: [],
        method: 'GET',
        navigates: true,
      },
    },
    [`${DRIVER}.takeScreenshot`]: PICTURE,
    [`${DRIVER}.getPageSource`]: PAGE_TEXT,
    [`${DRIVER}.{executeScript,executeAsyncScript}`]: { ...IN_BROWSER, yields: 'page' },
  },
};

const screens: Library = {
  name: 'screenshot-desktop',
  docs: 'https://github.com/bencevans/screenshot-desktop',
  // With a file's name it gives that name back.
  api: { 'screenshot-desktop': { ...PICTURE, shrinks: { options: ['filename'] } } },
};

export const browsers: readonly Library[] = [playwright, puppeteer, selenium, screens];
