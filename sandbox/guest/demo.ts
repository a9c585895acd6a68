import { startGuestSandbox } from ".";
import { destroyStory, STORY_PROGRAM, tellStory } from "./story";
import { terminal } from "./story/terminal";

export async function bootDemo(): Promise<void> {
  console.log("AWS is pretend here, but each instance boots for real: Debian 13 and cloud-init on an emulated CPU.");
  const { sandbox, stop } = await startGuestSandbox("trixie");
  try {
    const stack = await sandbox.stack({ program: STORY_PROGRAM, name: "demo" });
    await tellStory(stack, terminal);
    await destroyStory(stack, terminal);
  } finally {
    await stop();
  }
}
