import { describeCallee, describePlace, describeReach } from '../src/analysis/describe.js';
import { rawRepliesIn } from '../src/queries/raw-replies.js';
import { resultSitesOf } from '../src/queries/results.js';
import type { Rule } from './rule.js';

const messages = {
  raw: "The reply of `{{call}}` ({{place}}) goes into the result of {{reach}} with all its fields, which wastes the model's context. Pick the fields that it needs.",
};

type MessageId = keyof typeof messages;

export const noRawApiResult: Rule<MessageId> = {
  name: 'no-raw-api-result',
  description: 'Disallow passing an upstream JSON reply into an MCP result with no fields picked',
  severity: 'warn',
  preset: 'strict',
  messages,
  check({ model }) {
    const limit = model.project.settings.limits.resultBytes;
    return resultSitesOf(model, (value) => rawRepliesIn(model, value, limit)[0]).map(({ payload, taint, reach }) => ({
      node: payload.node,
      reach,
      messageId: 'raw',
      data: {
        call: describeCallee(taint.source),
        place: describePlace(taint.source.node),
        reach: describeReach(reach),
      },
      cost: 20,
    }));
  },
};
