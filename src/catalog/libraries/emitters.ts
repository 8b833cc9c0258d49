import type { Library } from '../types.js';

/** Children are known by their `process` rows. */
export const emitters: Library = {
  name: 'streams, sockets, watchers and workers',
  docs: 'https://nodejs.org/api/events.html#error-events',
  api: {
    '{fs,fs-extra}.{createReadStream,createWriteStream,watch}': { emits: true },
    'fs.promises.FileHandle().{createReadStream,createWriteStream,readLines}': { emits: true },
    '{readline,readline/promises,readline.promises}.createInterface': { emits: true },
    '{net.connect,net.createConnection,net.Socket().connect,tls.connect,http2.connect}': { emits: true },
    '{http,https}.{get,request}': { emits: true },
    '{worker_threads.Worker,WebSocket,ws,ws.WebSocket,EventSource,chokidar.watch}': { emits: true },
  },
};
