// Harkback for OpenClaw. Written by `harkback install`, which overwrites any changes.
import { ask } from "./harkback-hook.mjs";

const RUNS_KEPT = 64;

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
    // A retry or a fallback model builds the same run's prompt anew, and the hook answers a prompt only once.
    const given = new Map();
    api.on("before_prompt_build", async ({ prompt, currentUserMessage }, ctx) => {
      const { context, notice } = await forward("before_prompt_build", { prompt, currentUserMessage }, ctx);
      if (notice) api.logger.warn(notice);
      if (context && ctx?.runId) given.set(ctx.runId, context);
      if (given.size > RUNS_KEPT) given.delete(given.keys().next().value);
      const appendContext = context ?? given.get(ctx?.runId);
      return appendContext ? { appendContext } : undefined;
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
