/** How a server meets its clients, and what keeps its process alive. */
export interface ServingFacts {
  /** It makes an MCP server, which talks to one transport at a time. */
  makesServer?: true;
  /** It ties its server to the transport in argument 0. */
  attaches?: true;
  /**
   * It makes the MCP end of HTTP requests. An `sse` transport is made for the request that opens its stream, and a
   * `handler` asks the function in argument 0 for a server at each request.
   */
  endpoint?: { kind: 'streamable' | 'sse' | 'handler'; options?: number };
  /** It hands an HTTP request to the endpoint that it is called on. */
  takesRequest?: true;
  /** With `servesStdio`: the transport closes, and so calls the `onclose` hooks, when stdin ends. */
  closesWithStdin?: true;
  /** With `servesStdio`: it ends the process when stdin ends. */
  exitsWithStdin?: true;

  /**
   * It adds what it is given to an HTTP application. A `route` answers some requests, `middleware` sees those of later
   * routes, and a `hook` those of all. A `plugin` is given the application, and a `server` hands it every request.
   */
  mounts?: 'route' | 'middleware' | 'hook' | 'plugin' | 'server';
  /** With `mounts`: only where argument 0 names this event. */
  mountsOn?: string;
  /** It gives the routes of its router, as middleware. */
  givesRoutes?: true;
  /** The server that it makes speaks only HTTPS. */
  usesTls?: true;
  /** What it gives lets every well-formed request through, unless this option is a function. */
  admitsAll?: true | { unless: string };
  /** It checks the credentials of the request that it is given, or gives what does. */
  authenticates?: true;
  /** It refuses a foreign Host or Origin, or gives what does. `onLoopback`: by its options, as the SDK's applications do. */
  checksHost?: true | 'onLoopback';

  /** What it starts keeps the process alive. A `timeout` does so only where it sets itself again. */
  keepsAlive?: 'interval' | 'timeout' | 'job' | 'listener' | 'watcher';
  /** With `keepsAlive`: only where argument 0 has this option. */
  keepsAliveWith?: string;
  /** It ends the timer or the watching that argument 0 stands for. */
  cancels?: true;
  /** It sends a signal, which may be meant to end this process. */
  signals?: true;
}
