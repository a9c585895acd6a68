import fc from "fast-check";
import { EDITS } from "./edits";

const ACTIONS = [
  ...["RunInstances", "TerminateInstances", "StopInstances", "StartInstances", "ModifyInstanceAttribute"],
  ...["CreateVolume", "ModifyVolume", "AttachVolume", "CreateSnapshot", "DeleteVolume"],
  ...["DescribeInstances", "DescribeVolumes", "PutParameter", "DeleteParameter"],
  ...["CreateDocument", "UpdateDocument", "UpdateDocumentDefaultVersion", "DeleteDocument", "PutRolePolicy"],
];

const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const edit = fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.nat(11), fc.nat(11));
const trouble = weighted(
  [4, fc.constant({})],
  // A run makes few of these calls, so many must be set to fail for one to be hit.
  [3, fc.record({ fail: fc.shuffledSubarray(ACTIONS, { minLength: 6, maxLength: 9 }), afterEffect: fc.boolean() })],
  [3, fc.record({ killAtEvent: fc.integer({ min: 1, max: 8 }), killDelayMs: fc.nat(150) })],
);
const step = fc.record({
  first: weighted([7, fc.constant(undefined)], [3, fc.constantFrom("refresh", "stop", "start")]),
  edits: fc.array(edit, { minLength: 1, maxLength: 3 }),
  preview: weighted([3, fc.constant(false)], [1, fc.constant(true)]),
  insists: fc.boolean(),
  trouble,
  takesItBack: fc.boolean(),
});

const isTrouble = (trouble = {}) => Object.keys(trouble).length > 0;

/** The same seed gives the same steps, and a longer run starts with those of a shorter one. */
export function randomSteps(seed, length) {
  const drawn = fc.sample(step, { seed, numRuns: length, unbiased: true });
  return drawn.map(({ trouble, takesItBack, ...rest }, index) => {
    // Going back is what people most often do after a run that went wrong.
    const goesBack = takesItBack && isTrouble(drawn[index - 1]?.trouble);
    if (goesBack) return { ...rest, edits: [["revert"]] };
    // Trouble is wasted on an edit that is refused at once.
    return isTrouble(trouble) ? { ...rest, ...trouble, sparesProtected: true } : rest;
  });
}
