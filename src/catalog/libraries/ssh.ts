import type { Deadline, Library, ProcessApi } from '../types.js';
import { UPLOADS, writes } from './fs.js';

const CLIENT = 'ssh2.Client()';
const CHANNEL = 'ssh2.ClientChannel()';
const FAILURE = 'ssh2-error';
const SFTP = 'ssh2.SFTPWrapper()';

/** SSH has no deadline for a command: `readyTimeout` covers only the handshake. */
const command = (deadline: Deadline): ProcessApi => ({
  shell: 'always',
  remote: true,
  options: [1],
  deadline: { ...deadline, advice: 'Race it against a timer that closes its channel' },
});

const ssh2: Library = {
  name: 'ssh2',
  docs: 'https://github.com/mscdex/ssh2#client-methods',
  api: {
    [`${CLIENT}.{on,once,connect}`]: { returns: CLIENT },
    [`${CLIENT}.exec`]: {
      process: {
        ...command({ stops: ['close', 'destroy', 'signal'], clientStops: ['end', 'destroy'] }),
        streams: true,
      },
      callbackReceives: [FAILURE, CHANNEL],
    },
    [`${CHANNEL}{,.stdout,.stderr}`]: { holds: 'output' },
    [`${CHANNEL}.{on,once}`]: { returns: CHANNEL },
    [`${CLIENT}.sftp`]: { callbackReceives: [FAILURE, SFTP] },
    [`${SFTP}.{readFile,createReadStream}`]: { yields: 'file' },
    [`${SFTP}.fastPut`]: UPLOADS,
    [`${SFTP}.fastGet`]: writes(1),
  },
};

const SESSION = 'node-ssh.NodeSSH()';
const sessionCommand = command({ clientStops: ['dispose'], stopOption: 'onChannel' });

const nodeSsh: Library = {
  name: 'node-ssh',
  docs: 'https://github.com/steelbrain/node-ssh#api',
  api: {
    [`${SESSION}.connect`]: { returns: SESSION },
    [`${SESSION}.connection`]: { is: CLIENT },
    [`${SESSION}.execCommand`]: { process: sessionCommand, yields: 'output' },
    // It quotes the list in argument 1, and not the command before it.
    [`${SESSION}.exec`]: { process: { ...sessionCommand, options: [2] }, yields: 'output', asText: true },
    [`${SESSION}.requestSFTP`]: { returns: SFTP },
    [`${SESSION}.{putFile,putDirectory}`]: UPLOADS,
    [`${SESSION}.{getFile,getDirectory}`]: writes(0),
  },
};

export const ssh: readonly Library[] = [ssh2, nodeSsh];
