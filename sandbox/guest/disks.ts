import { existsSync } from "node:fs";
import { truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import execa from "execa";
import type { Snapshot, Volume } from "./account";
import type { Disk } from "./guest";

/** The contents of volumes and snapshots, as sparse files named by their ids. They outlive guests. */
export class DiskStore {
  /** The volumes that a guest may have written to. */
  readonly used = new Set<string>();

  constructor(private readonly folder: string) {}

  describe({ id, bytes }: Volume): Disk {
    return { volumeId: id, file: this.file(id), bytes };
  }

  /** Readies the file of a volume that no guest has plugged in. */
  async prepare(volume: Volume): Promise<Disk> {
    const { id, bytes, snapshotId } = volume;
    if (!this.used.has(id)) {
      if (snapshotId && existsSync(this.file(snapshotId))) await this.copy(snapshotId, id);
      else await writeFile(this.file(id), "");
      this.used.add(id);
    }
    await truncate(this.file(id), bytes);
    return this.describe(volume);
  }

  async capture({ id, volumeId }: Snapshot): Promise<void> {
    if (!existsSync(this.file(id))) await this.copy(volumeId, id);
  }

  private async copy(from: string, to: string): Promise<void> {
    await execa("cp", ["--sparse=always", this.file(from), this.file(to)]);
  }

  private file(id: string): string {
    return path.join(this.folder, id);
  }
}
