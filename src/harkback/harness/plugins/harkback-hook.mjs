// Runs harkback-hook for a plugin. Written by `harkback install`, which overwrites any changes.
// Memory never breaks a turn: whatever goes wrong, the answer is {}.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

function launch() {
  const file = new URL("./harkback-launch.json", import.meta.url);
  const { command, env, timeout } = JSON.parse(readFileSync(file, "utf8"));
  const options = { env: { ...process.env, ...env }, timeout: timeout * 1000, windowsHide: true };
  return { program: command[0], args: command.slice(1), options };
}

/** Resolves to { context?, notice? }. */
export async function ask(payload) {
  try {
    const { program, args, options } = launch();
    const input = JSON.stringify(payload);
    const printed = await new Promise((resolve) => {
      const child = execFile(program, args, options, (_error, stdout) => resolve(stdout));
      child.stdin.on("error", () => {}).end(input);
    });
    return JSON.parse(printed || "{}");
  } catch {
    return {};
  }
}

/** Blocks until the hook has the payload, for events after which the client may exit without waiting. */
export function tell(payload) {
  try {
    const { program, args, options } = launch();
    execFileSync(program, args, { ...options, input: JSON.stringify(payload), stdio: ["pipe", "ignore", "ignore"] });
  } catch {
    // `harkback doctor` reports a hook that cannot be started.
  }
}
