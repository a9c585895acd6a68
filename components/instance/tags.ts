import type { Values } from "../arguments/values";
import { mergeTags, type Tags } from "../tags";

export function instanceTags(
  name: string,
  { tags, spot }: Pick<Values, "tags" | "spot">,
  forcedReplacementOf = "",
): Tags {
  return mergeTags(
    { Name: name, "ec2-host:forced-replacement-of": forcedReplacementOf },
    spot && { "ec2-host:market": "spot" },
    tags,
  );
}

export function rootVolumeTags(name: string, tags: Tags | undefined, own: Tags | undefined): Tags {
  return mergeTags({ Name: name }, tags, own);
}
