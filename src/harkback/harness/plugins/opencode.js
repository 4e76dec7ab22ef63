// Harkback for OpenCode. Written by `harkback install`, which overwrites any changes.
import { ask, tell } from "./harkback-hook.mjs";

export const Harkback = async ({ client, directory }) => {
  const turns = new Map(); // by session: the prompt's id, the latest text, and the id of a compaction summary
  const payload = (name, sessionID, fields) => ({ hook_event_name: name, cwd: directory, sessionID, ...fields });

  async function isSubagent(id) {
    const session = await client.session.get({ path: { id } }).catch(() => undefined);
    return Boolean(session?.data?.parentID);
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (await isSubagent(sessionID)) return;
      const messageID = message.id;
      turns.set(sessionID, { messageID });
      const texts = parts.filter((part) => part.type === "text");
      const { context, notice } = await ask(payload("chat.message", sessionID, { messageID, parts: texts }));
      if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {});
      if (context) {
        const id = `${parts.at(-1).id}harkback`; // parts are ordered by id
        parts.push({ id, sessionID, messageID, type: "text", text: context, synthetic: true });
      }
    },

    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      const turn = turns.get(sessionID);
      if (turn && turn.summaryID !== messageID) turn.text = text;
    },

    event: async ({ event: { type, properties } }) => {
      const sessionID = properties?.sessionID ?? properties?.info?.sessionID;
      const turn = turns.get(sessionID);
      if (type === "session.compacted") {
        tell(payload(type, sessionID));
      } else if (turn && type === "message.updated" && properties.info.summary === true) {
        turn.summaryID = properties.info.id;
      } else if (turn && type === "session.idle") {
        turns.delete(sessionID);
        tell(payload(type, sessionID, { messageID: turn.messageID, text: turn.text }));
      }
    },
  };
};
