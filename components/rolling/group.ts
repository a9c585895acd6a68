/** What an update does to a member: take it out of service, or leave it as it is, serving or not. */
export type Effect = "interrupts" | "none";

export interface Membership {
  /** Resolves when the member may change, with the name of one that failed if it may not. Call it once, after planning. */
  waitForTurn(effect: Effect, onWait: (name: string) => void): Promise<string | undefined>;
  /** Call it however the member's update ends. */
  end(isReady: boolean): void;
}

interface Member {
  readonly name: string;
  readonly effect: Promise<Effect>;
  readonly isReady: Promise<boolean>;
}

/**
 * A member that serves is interrupted only when every other is ready: those that this update leaves alone, those that
 * are down already, and those whose turn came earlier. A member that does not serve never waits, so that a first deploy
 * can form a quorum, and a broken member can be mended.
 */
export class RollingGroup {
  private readonly members: Member[] = [];
  private readonly queue: Member[] = [];

  /** A host joins when its arguments are known. One that takes them from another member therefore comes after it. */
  join(name: string): Membership {
    const [effect, setEffect] = deferred<Effect>();
    const [isReady, setReady] = deferred<boolean>();
    const member = { name, effect, isReady };
    this.members.push(member);
    return {
      waitForTurn: async (own, onWait) => {
        setEffect(own);
        return own === "interrupts" ? this.waitForOthers(member, onWait) : undefined;
      },
      end(outcome) {
        setEffect("none");
        setReady(outcome);
      },
    };
  }

  private async waitForOthers(member: Member, onWait: (name: string) => void): Promise<string | undefined> {
    // Members that plan together take their turns by name, whichever plan ends first.
    await Promise.all(this.members.map(({ effect }) => effect));
    const effects = await Promise.all(this.members.map(async (each) => ({ each, effect: await each.effect })));
    const waiting = effects.filter(({ each, effect }) => effect === "interrupts" && !this.queue.includes(each));
    this.queue.push(
      ...waiting.map(({ each }) => each).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
    );

    // The list grows meanwhile, as hosts that depend on an earlier member join.
    for (const other of this.members) {
      const position = (await other.effect) === "interrupts" ? this.queue.indexOf(other) : undefined;
      if (position !== undefined && (position < 0 || position >= this.queue.indexOf(member))) continue;
      onWait(other.name);
      if (!(await other.isReady)) return other.name;
    }
    return undefined;
  }
}

function deferred<T>(): [Promise<T>, (value: T) => void] {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return [promise, resolve];
}
