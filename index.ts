export * from "./components/args";
export { Ec2Host } from "./components/ec2-host";
