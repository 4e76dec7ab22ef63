// Harkback for OpenClaw. Written by `harkback install`, which overwrites any changes.
import { ask } from "./harkback-hook.mjs";

function forward(name, event, ctx) {
  const { runId, sessionId, sessionKey, workspaceDir, trigger, inputProvenance } = ctx ?? {};
  return ask({
    hook_event_name: name,
    ctx: { runId, sessionId, sessionKey, workspaceDir, trigger, inputProvenance },
    event,
  });
}

export default {
  id: "harkback",
  register(api) {
    api.on("before_prompt_build", async ({ prompt, currentUserMessage }, ctx) => {
      const { context, notice } = await forward("before_prompt_build", { prompt, currentUserMessage }, ctx);
      if (notice) api.logger.warn(notice);
      return context ? { appendContext: context } : undefined;
    });
    api.on("agent_end", async ({ success, messages }, ctx) => {
      await forward("agent_end", { success, messages: messages?.slice(-1) }, ctx);
    });
    for (const name of ["before_reset", "before_compaction"]) {
      api.on(name, async (_event, ctx) => {
        await forward(name, {}, ctx);
      });
    }
  },
};
