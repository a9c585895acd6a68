// The shortest sequences that show what once went wrong. Volume 0 is protected, and volume 1 has onDelete "delete".
import { scenario } from "../../support/engine";
import { play } from "./play";

const edit = (...words) => ({ edits: [words] });
const refused = (action, step) => ({ ...step, fail: [action] });
const unanswered = (action, step) => ({ ...refused(action, step), afterEffect: true });
const REVERT = edit("revert");
const ADD_UNPROTECTED = edit("add", 0, 3);
const RETAIN = edit("onDelete", 0, 0);
const RENAME = edit("rename", 0, 0);
const RENAME_WITH_PREVIOUS_KEY = edit("rename", 0, 1);
const OTHER_ZONE = edit("subnet", 0, 1);

const WITHOUT_AGENT = {
  "a refused change of type is not forgotten": [refused("ModifyInstanceAttribute", edit("instanceType"))],
  "a refused start is not forgotten": [refused("StartInstances", edit("instanceType")), { first: "refresh" }],
  "a change of type is taken back with the host stopped": [
    refused("ModifyInstanceAttribute", edit("instanceType")),
    REVERT,
  ],
  "the advice for another zone moves the data": [{ ...OTHER_ZONE, insists: true }],
  "a refused change of onDelete is not forgotten": [refused("PutParameter", edit("onDelete", 1))],
  "an image is taken back before it was recorded": [refused("PutParameter", edit("image")), REVERT],
  "a replacement is taken back once the instance is gone": [unanswered("TerminateInstances", edit("userData")), REVERT],
  "a record that Pulumi never heard of blocks no key": [unanswered("PutParameter", ADD_UNPROTECTED), REVERT, REVERT],
};

const WITH_AGENT = {
  "the advice for a renamed key keeps the data": [RETAIN, RENAME],
  "a rename is taken back half-way": [refused("DeleteParameter", RENAME_WITH_PREVIOUS_KEY), REVERT],
  "the advice for another KMS key moves the data": [RETAIN, { ...edit("rekey"), insists: true }],
  "the edit that protects a volume does not delete it": [
    {
      edits: [
        ["onDelete", 1],
        ["restore", 1],
      ],
    },
  ],
  "a removal is taken back once the volume is detached": [refused("DeleteParameter", edit("remove", 1)), REVERT],
  "a swap is taken back half-way": [refused("PutParameter", edit("restore", 1)), REVERT],
  "a replacement is taken back while the instance lives": [refused("TerminateInstances", edit("userData")), REVERT],
  "settings are stored but not published": [refused("UpdateDocumentDefaultVersion", ADD_UNPROTECTED), REVERT],
};

const HANDING_OVER = {
  "an instance that could not be recorded does not take over": [
    { ...refused("PutParameter", edit("userData", 0, 1)), continuesOnError: true },
    edit("userData", 0, 2),
  ],
  "a version of the secrets that a refresh saw as the previous one is let go": [
    edit("secret", 0, 1),
    {
      edits: [
        ["userData", 0, 1],
        ["secret", 0, 2],
      ],
      fate: { boot: "late" },
    },
    { first: "refresh", edits: [["secret", 0, 3]] },
  ],
};

describe("failures at the worst moment", () => {
  for (const [title, steps] of Object.entries({ ...WITHOUT_AGENT, ...WITH_AGENT })) {
    scenario(title, (sandbox) => play(sandbox, { title, agent: title in WITH_AGENT, steps }));
  }
  for (const [title, steps] of Object.entries(HANDING_OVER)) {
    scenario(title, (sandbox) => play(sandbox, { title, agent: true, handsOver: true, steps }));
  }
});
