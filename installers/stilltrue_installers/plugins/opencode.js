export const Stilltrue = async ({ client, directory }) => {
  // By session, the source of the start that its next prompt owes. OpenCode has no event for a resumed one.
  const starts = new Map();
  // OpenCode does not wait for `event`, so the next hook does.
  let earlier = Promise.resolve();

  const pass = async (name, id, fields = {}) => {
    const session = (await client.session.get({ path: { id } }).catch(() => null))?.data;
    if (!session) return {};
    const asksNobody = session.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
    const payload = {
      session_id: session.parentID ?? id,
      agent_id: session.parentID && id,
      cwd: directory,
      headless: process.argv.includes("run") || asksNobody,
    };
    return hook(name, { ...payload, ...fields }, ["OPENCODE", "OPENCODE_PID"]);
  };

  const notify = ({ message }) =>
    message && client.tui.showToast({ body: { title: "stilltrue", message, variant: "info", duration: 20000 } });

  return {
    config: async (config) => {
      const { command, args, env } = server;
      config.mcp = { stilltrue: { type: "local", command: [command, ...args], environment: env }, ...config.mcp };
      const rules = (own) => (typeof own === "string" ? { "*": own } : own);
      const denied = Object.fromEntries(settings.permissions.deny.map((pattern) => [pattern, "deny"]));
      config.permission = { ...rules(config.permission), bash: { ...rules(config.permission?.bash), ...denied } };
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },

    // A command's template, with the files and output in it, would be saved as if the person had typed it.
    "command.execute.before": async (_, { parts }) => {
      for (const part of parts) if (part.type === "text") part.metadata = { ...part.metadata, expanded: true };
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await earlier;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const prompt = typed.map((part) => (part.metadata?.expanded ? "" : part.text)).join("\n");
      const source = starts.get(sessionID) ?? "resume";
      starts.set(sessionID, "");
      const replies = [
        source ? await pass("start", sessionID, { source }) : {},
        await pass("prompt", sessionID, { prompt, prompt_id: message.id }),
      ];
      // Parts are ordered by id. The model reads a synthetic one, and the person an ignored one.
      const add = (text, flags) => {
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}z`;
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, ...flags });
      };
      for (const reply of replies) add(reply.context, { synthetic: true });
      for (const reply of replies) add(reply.message, { ignored: true });
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      if (!settings.hooks.tool || typeof output?.output !== "string") return;
      await earlier;
      const { context } = await pass("tool", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (context) output.output += `\n\n${context}`;
    },

    event: async ({ event: { type, properties } }) => {
      const name = { "session.idle": "stop", "session.compacted": "compaction" }[type];
      if (name) earlier = earlier.then(() => pass(name, properties.sessionID)).then(notify).catch(() => {});
      if (type === "session.created") starts.set(properties.info.id, "startup");
      // An undo takes with it what the hooks had given.
      if (type === "message.removed") starts.set(properties.sessionID, "clear");
    },

    dispose: () => earlier,
  };
};
