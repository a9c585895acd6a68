import { CANARY, gzipped, HIDDEN_USER_DATA, multipart, ruleCases, SCRIPT, TABBED } from "./cases";

const UNKNOWN_KEY = `#cloud-config\nhostname: web\nmonitoring_agents: [${CANARY}]\n`;

ruleCases("cloud-config-schema", {
  valid: [
    { why: "a script", props: { userData: SCRIPT } },
    { why: "a good cloud-config", props: { userData: "#cloud-config\npackages: [git]\n" } },
    { why: "broken YAML, which valid-user-data reports", props: { userData: TABBED } },
  ],
  invalid: [
    { why: "an unknown key", props: { userData: UNKNOWN_KEY }, path: "userData", says: /line 3/ },
    {
      why: "an unknown key in gzipped multipart",
      props: { userDataBase64: gzipped(multipart(["text/cloud-config", UNKNOWN_KEY])) },
      path: "userDataBase64",
    },
  ],
  unchecked: HIDDEN_USER_DATA,
});
