import fc from "fast-check";
import { EDITS, HAND_OVER_EDITS } from "./edits";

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

/** With two volumes and an address, a hand-over has seven steps, and its take-back six more. */
const STEPS = Array.from({ length: 13 }, (_, step) => step);
const [THERE, BACK] = [STEPS.slice(0, 7), STEPS.slice(7)];
const at = (steps) => fc.constantFrom(...steps);
const death = fc.constantFrom("stop", "terminate");
const boot = fc.constantFrom("good", "late");
const fate = weighted(
  [2, fc.constant(undefined)],
  [1, fc.constant({ boot: "early" })],
  [1, fc.constant({ boot: "late" })],
  [1, fc.record({ failsAt: at(THERE) })],
  [2, fc.record({ boot, killsAt: at(STEPS) })],
  [2, fc.record({ boot, diesAt: at(STEPS), death })],
  [1, fc.record({ boot, killsAt: at(THERE), diesAt: at(STEPS), death })],
);
const HAND_OVER_ACTIONS = ["RunInstances", "TerminateInstances", "AssociateAddress", "PutRolePolicy", "PutParameter"];
const sideEdit = fc.tuple(
  fc.constantFrom("add", "remove", "grow", "rename", "restore", "image", ...Object.keys(HAND_OVER_EDITS)),
  fc.nat(11),
  fc.nat(11),
);
const handOverStep = fc.record({
  first: weighted([10, fc.constant(undefined)], [2, fc.constant("refresh")], [1, fc.constantFrom("stop", "start")]),
  main: weighted(
    [6, fc.nat(999).map((n) => [["userData", 0, n]])],
    [2, fc.constant([["revert"]])],
    [1, fc.constant([])],
  ),
  side: fc.array(sideEdit, { maxLength: 1 }),
  preview: weighted([5, fc.constant(false)], [1, fc.constant(true)]),
  continuesOnError: fc.boolean(),
  followsCommands: fc.boolean(),
  fate,
  trouble: weighted(
    [6, fc.constant({})],
    [
      1,
      fc.record({
        fail: fc.tuple(at([...HAND_OVER_ACTIONS, "CreateDocument", "DeleteDocument"])),
        afterEffect: fc.boolean(),
      }),
    ],
    [1, fc.record({ killAtEvent: fc.integer({ min: 1, max: 16 }), killDelayMs: fc.nat(150) })],
  ),
});

export function randomHandOvers(seed, length) {
  const drawn = fc.sample(handOverStep, { seed, numRuns: length, unbiased: true });
  return drawn.map(({ main, side, trouble, ...rest }) => ({ ...rest, ...trouble, edits: [...main, ...side] }));
}

/** By title, series that have one kind of trouble at each step in turn. */
export function sweep() {
  const troubles = {
    "a call fails": THERE.map((failsAt) => ({ fate: { failsAt } })),
    "the deployer is killed": STEPS.map((killsAt) => ({ fate: { killsAt, boot: BACK.includes(killsAt) && "late" } })),
    "the instance dies": STEPS.map((diesAt) => ({
      fate: { diesAt, boot: "late", death: diesAt % 2 ? "stop" : "terminate" },
      followsCommands: true,
    })),
    "the provider fails": [...HAND_OVER_ACTIONS, "CreateDocument"].map((action) => ({ fail: [action] })),
  };
  const series = [false, true].flatMap((continuesOnError) =>
    Object.entries(troubles).map(([title, steps]) => [
      `${title} at each step${continuesOnError ? ", with --continue-on-error" : ""}`,
      steps.map((step, index) => ({ ...step, continuesOnError, edits: [["userData", 0, index]] })),
    ]),
  );
  return Object.fromEntries(series);
}
