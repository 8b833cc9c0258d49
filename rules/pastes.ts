// What the rules about pasted arguments share: one finding for each call that parses the text.
import { describeCallee, describeNames, describePlace, describeReach } from '../src/analysis/describe.js';
import type { Model } from '../src/analysis/model.js';
import type { Call, InputTaint, LibraryCall, Place } from '../src/analysis/types.js';
import type { FixPlan, FixScope } from '../src/fix/types.js';
import { inputNamesAt } from '../src/queries/input-names.js';
import { handOversOf } from '../src/queries/paste-sites.js';
import { byNode, sitesOf } from '../src/queries/sites.js';
import type { Cause, Finding } from './rule.js';

export interface PasteFault<MessageId extends string> {
  input: InputTaint;
  messageId: MessageId;
  data?: Record<string, string>;
  /** The caller is meant to write the text, so that only `strict` reports it. */
  isByDesign: boolean;
  fix?: (giver: Call | LibraryCall, scope: FixScope) => FixPlan;
}

/**
 * Where several callers hand their texts to one helper, each has a finding, and the helper's call is their cause, with
 * the message `helper`. Messages may use `input`, `call`, `reach` and `via`.
 */
export function pasteFindings<MessageId extends string>(
  { model, strict }: { model: Model; strict: boolean },
  faultOf: (call: LibraryCall) => PasteFault<MessageId> | undefined,
): Finding<MessageId | 'helper'>[] {
  const faults = new Map<LibraryCall, PasteFault<MessageId>>();
  for (const call of model.libraryCalls) {
    const fault = faultOf(call);
    if (fault && (strict || !fault.isByDesign)) faults.set(call, fault);
  }
  // A helper may hand one text to any of several drivers.
  const reported = new Set<Place>();
  return [...byNode(faults.keys())].flatMap(([sinkNode, calls]) => {
    const pasted = calls.filter((call) => !faults.get(call)!.isByDesign);
    const sinks = new Map<Call | LibraryCall, LibraryCall>(
      pasted.length > 0
        ? pasted.flatMap((call) => handOversOf(model, call, faults.get(call)!.input).map((it) => [it, call] as const))
        : calls.map((call) => [call, call]),
    );
    const sites = sitesOf(model, sinks.keys()).filter(({ node }) => !reported.has(node) && reported.add(node));
    const call = describeCallee(calls[0]);
    const cause: Cause<'helper'> | undefined =
      sites.length > 1 ? { node: sinkNode, messageId: 'helper', data: { call }, noun: 'call' } : undefined;
    return sites.map(({ node, events, events: [giver], reach }): Finding<MessageId | 'helper'> => {
      const sink = sinks.get(giver)!;
      const { messageId, data, isByDesign, fix } = faults.get(sink)!;
      const via = cause || node === sinkNode ? '' : ` (from ${describePlace(node)})`;
      return {
        node: cause ? node : sinkNode,
        reach,
        messageId,
        data: {
          ...data,
          input: describeNames(inputNamesAt(model, events, (event) => faults.get(sinks.get(event)!)!.input)),
          call,
          via,
          reach: describeReach(reach),
        },
        cost: isByDesign ? 50 : 95,
        cause,
        fix: fix && ((scope) => fix(giver, scope)),
      };
    });
  });
}
