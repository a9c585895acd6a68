export type Architecture = "x86_64" | "arm64";

const debianName = (architecture: Architecture): string => (architecture === "arm64" ? "arm64" : "amd64");
const ubuntu = (release: string, disk: string) => (architecture: Architecture) =>
  `canonical/ubuntu/server/${release}/stable/current/${debianName(architecture)}/hvm/${disk}/ami-id`;
const debian = (release: string) => (architecture: Architecture) =>
  `debian/release/${release}/latest/${debianName(architecture)}`;

const PARAMETERS = {
  "amazon-linux-2023": (architecture: Architecture) =>
    `ami-amazon-linux-latest/al2023-ami-kernel-default-${architecture}`,
  "ubuntu-22.04": ubuntu("22.04", "ebs-gp2"),
  "ubuntu-24.04": ubuntu("24.04", "ebs-gp3"),
  "debian-12": debian("12"),
  "debian-13": debian("13"),
};

export type Image = keyof typeof PARAMETERS;

export const IMAGES = Object.keys(PARAMETERS) as Image[];

/** The public SSM parameter in which the image's publisher keeps the id of its newest release. */
export function imageParameter(image: Image, architecture: Architecture): string {
  return `/aws/service/${PARAMETERS[image](architecture)}`;
}
