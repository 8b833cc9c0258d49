/** What the agents of `node:http` and the dispatchers of undici have in common, whichever client is given one. */
export const AGENTS = {
  /** The option that takes an undici dispatcher. A client that has it also obeys the global one. */
  dispatcherOption: 'dispatcher',
  setsGlobalDispatcher: 'undici.setGlobalDispatcher',
  /** A dispatcher's own deadline. */
  deadlineOption: 'headersTimeout',
  /** Options that cap the open connections, so that further requests wait. */
  connectionLimits: ['maxSockets', 'maxTotalSockets', 'connections', 'max_connections', 'limit', 'limit_per_host'],
  /** Dotted options that take a function to resolve names with. */
  lookups: ['lookup', 'connect.lookup'],
  /** A package whose agents are usually picked by a function, for each address. */
  filterPickedLater: 'request-filtering-agent',
} as const;
