import { generateKeyPairSync } from "node:crypto";
import { base64, gzipped, HIDDEN_USER_DATA, multipart, ruleCases, SCRIPT, shownSecret } from "./cases";

// Made up, and put together here so that no scanner takes this file for a leak.
const ACCESS_KEY = ["AKIA", "CANARY", "Q7X2M4P9ZT"].join("");
const LEAK = `#!/bin/bash\nset -e\nexport AWS_ACCESS_KEY_ID=${ACCESS_KEY}\n`;
const PEM = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const script = (line) => ({ why: line, props: { userData: `#!/bin/bash\n${line}\n` } });
const leak = (why, line, says) => ({ ...script(line), why, path: "userData", says });

ruleCases("no-secrets-in-user-data", {
  valid: [
    "DB_PASSWORD=$(aws secretsmanager get-secret-value --secret-id prod/db1 --query SecretString --output text)",
    'DB_PASSWORD="$(cat /run/ec2-host/secrets/dbPassword)"',
    "TOKEN=`curl -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 21600' $METADATA/latest/api/token`",
    'curl -H "X-aws-ec2-metadata-token: $TOKEN" "$METADATA/latest/meta-data/instance-id"',
    'psql "postgres://app:$db_password@db.internal/app"',
    'git clone "https://${token}:x-oauth-basic@github.com/shop/app"',
    "password: {{ ds.meta_data.password1 }}",
    "DB_SECRET=arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-Ab3dEf",
    "DB_SECRET=prod/db2/password",
    "DB_SECRET=prod-db-password-2",
    "PASSWORD=/run/secrets/db1",
    "sed -i 's/x/password=REPLACE_ME_1/' app.conf",
    "lock_passwd: false",
    "AWS_ACCOUNT_ID=123456789012",
    "ROLE_ID=AROAQ7X2M4P9ZTABCDEF",
    `echo ${base64("an ordinary configuration file with nothing to hide")} | base64 -d`,
    `echo H4sI${"A".repeat(40)}`,
  ].map(script),
  invalid: [
    { why: "an access key", props: { userData: LEAK }, path: "userData", says: /line 3: .*AWS access key/ },
    { why: "an access key in base64", props: { userDataBase64: base64(LEAK) }, path: "userDataBase64", says: /line 3/ },
    { why: "an access key in a Pulumi secret", props: { userData: shownSecret(LEAK) }, path: "userData" },
    {
      why: "an access key in an encoded part of gzipped multipart",
      props: {
        userDataBase64: gzipped(
          multipart(
            ["text/x-shellscript", SCRIPT],
            ["text/x-shellscript", base64(LEAK), "Content-Transfer-Encoding: base64\n"],
          ),
        ),
      },
      path: "userDataBase64",
      says: /part 2, line 3/,
    },
    {
      why: "an access key in a compressed file of write_files",
      props: {
        userData: `#cloud-config\nwrite_files:\n  - path: /a\n    encoding: gz+b64\n    content: |\n${gzipped(LEAK).replace(/.{1,60}/g, "      $&\n")}`,
      },
      path: "userData",
      says: /line 6: .*in base64/,
    },
    {
      why: "an access key in text that cloud-init ignores",
      props: { userData: `key ${ACCESS_KEY}` },
      path: "userData",
    },
    leak("an access key piped through base64", `echo ${base64(LEAK)} | base64 -d | sh`, /line 2/),
    {
      why: "an indented private key",
      props: {
        userData: `#cloud-config\nwrite_files:\n  - path: /key\n    content: |\n${PEM.replace(/^/gm, "      ")}`,
      },
      path: "userData",
      says: /line 5: .*private key/,
    },
    leak("a GitHub token", `gh auth login <<< ${["ghp", "canary".repeat(6)].join("_")}`, /GitHub token/),
    leak("a connection string", "psql postgres://app:canary9Z@$DB_HOST/app", /connection string/),
    leak("a password", "export DB_PASSWORD='Canary#2931'", /line 2: .*password/),
    {
      why: "a password in a cloud-config",
      props: { userData: "#cloud-config\npassword: canary77x\n" },
      path: "userData",
    },
    {
      ...script(`A=${ACCESS_KEY} B=${ACCESS_KEY}\nC=${ACCESS_KEY}`),
      why: "each line once",
      path: ["userData", "userData"],
    },
  ],
  unchecked: HIDDEN_USER_DATA,
});
