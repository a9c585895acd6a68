export type { AgentVolume, ConnectArgs, PrepareArgs } from "./args";
export { loaderText } from "./bundle";
export { type ConnectedAgent, connectAgent } from "./connect";
export { policyDocument, sessionManagerStatements } from "./policy";
export { type PreparedAgent, prepareAgent } from "./prepare";
export { logsProblems, mountPathProblems, secretsProblems } from "./validate";
