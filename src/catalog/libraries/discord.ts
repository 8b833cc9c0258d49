import type { Deadline, Library } from '../types.js';
import { clientOf, rootFor, vendor } from './vendor-rows.js';

const [ROOT, CLIENT] = [rootFor('Discord'), clientOf('Discord')];

const deadline: Deadline = { defaultMs: 15_000 };

const FETCHES =
  ',Active,ActiveThreads,Archived,AuditLogs,Invite,Invites,Me,Message,Owner,Pinned,Pins,Reference,Reply,' +
  'StarterMessage,Webhook,Webhooks';
const SETTERS =
  'AppliedTags,Archived,AvailableTags,Channel,Color,Deaf,Icon,Locked,Mute,Name,Nickname,Parent,Permissions,Position,' +
  'RateLimitPerUser,Topic';
const SENDS =
  `fetch{${FETCHES}},set{${SETTERS}},create{,DM,Invite,Webhook},{edit,delete}{,Message,Reply},bulkDelete,send{,Typing},` +
  'reply,followUp,react,removeAll,pin,unpin,crosspost,startThread,ban,unban,kick,timeout,leave,login,members.{list,search},' +
  '{roles,members}.{add,remove},users.remove,{roles,permissionOverwrites}.set,rest.{get,post,put,patch}';

/** What a call gives back has calls of its own, as a guild has its channels'. */
export const discord: Library = vendor({
  name: 'Discord',
  docs: 'https://discord.js.org/docs/packages/rest/main',
  modules: { 'discord.js': 'discord' },
  makers: 'discord.{Client,WebhookClient}',
  deadline,
  sends: SENDS,
  everything: {
    [`${ROOT}.{${SENDS}}`]: { vendor: { name: 'Discord', deadline }, returns: CLIENT },
    [`${ROOT}.cache.delete`]: {},
  },
  api: {
    'discord.{Guild,GuildMember,Message,Role,User,Webhook,{Text,Forum,Thread,Voice,Category,Guild}Channel}': {
      returns: CLIENT,
    },
    'discord.REST': { configures: 0, returns: `${CLIENT}.rest` },
    [`${CLIENT}.rest.setToken`]: { returns: `${CLIENT}.rest` },
  },
});
