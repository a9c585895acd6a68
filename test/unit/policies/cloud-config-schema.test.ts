import { CANARY, gzipped, HIDDEN_USER_DATA, multipart, ruleCases, SCRIPT, TABBED } from "./cases";

const MISSPELT = `#cloud-config\nhostname: web\npakages: [${CANARY}]\n`;

ruleCases("cloud-config-schema", {
  valid: [
    { why: "a script", props: { userData: SCRIPT } },
    { why: "a good cloud-config", props: { userData: "#cloud-config\npackages: [git]\n" } },
    { why: "broken YAML, which valid-user-data reports", props: { userData: TABBED } },
  ],
  invalid: [
    { why: "a misspelt key", props: { userData: MISSPELT }, path: "userData", says: /line 3.*packages/ },
    {
      why: "a misspelt key in gzipped multipart",
      props: { userDataBase64: gzipped(multipart(["text/cloud-config", MISSPELT])) },
      path: "userDataBase64",
    },
  ],
  unchecked: HIDDEN_USER_DATA,
});
