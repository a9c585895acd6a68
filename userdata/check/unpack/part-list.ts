import { ARCHIVE, INCLUDE, INCLUDE_ONCE, PLAIN_TEXT } from "../../part-types";
import { LimitExceeded, PART_LIMIT } from "../limits";
import type { Part } from "../part";
import type { Source } from "../source";
import { readArchive } from "./archive";
import { Inflater } from "./encodings";

/** The leaves found so far, numbered as cloud-init numbers them. */
export class PartList {
  readonly all: Part[] = [];
  readonly inflater = new Inflater();
  nextNumber = 1;

  /** Adds a part or, for an archive, its entries. */
  add(part: Omit<Part, "number">): void {
    if (part.type !== ARCHIVE) {
      this.push(part);
      return;
    }
    const { isRawMime } = part;
    for (const entry of readArchive(part.source)) this.push({ ...entry, isRawMime });
  }

  addLost(source: Source): void {
    this.push({ type: PLAIN_TEXT, source, isLost: true });
  }

  private push(part: Omit<Part, "number">): void {
    if (this.all.length === PART_LIMIT) throw new LimitExceeded(`It has more than ${PART_LIMIT} parts.`);
    this.all.push({ ...part, number: this.nextNumber });
    if (!part.isLost && part.type !== INCLUDE && part.type !== INCLUDE_ONCE) this.nextNumber++;
  }
}
