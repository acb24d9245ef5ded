import { createHash } from "node:crypto";

export default function (pi) {
  // What is to reach the model with the next prompt.
  const waiting = [];

  const pass = async (name, ctx, fields = {}) => {
    const payload = {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      headless: !ctx.hasUI,
    };
    const { context, message } = await hook(name, { ...payload, ...fields }, ["AI_AGENT", "PI_CODING_AGENT"]);
    if (message) ctx.ui.notify(message, "info");
    return context;
  };
  const hidden = (content) => ({ customType: "stilltrue", content, display: false });

  try {
    pi.registerMcpServer("stilltrue", { ...server, exposure: "direct" });
  } catch {
    // This pi has no MCP, or the project's copy of this file came first.
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    const context = await pass("start", ctx, { source: reason });
    if (context) pi.sendMessage(hidden(context), { triggerTurn: false });
  });

  // The session file shows a template or an extension's message as the person's. This entry tells them apart.
  pi.on("input", async ({ text, source, streamingBehavior }, ctx) => {
    const typed = source === "extension" ? "" : text;
    const sha256 = createHash("sha256").update(typed).digest("hex");
    pi.appendEntry("stilltrue-typed", { sha256, bytes: Buffer.byteLength(typed), headless: !ctx.hasUI });
    const context = typed && (await pass("prompt", ctx, { prompt: typed, prompt_id: ctx.sessionManager.getLeafId() }));
    if (context && streamingBehavior) pi.sendMessage(hidden(context), { deliverAs: streamingBehavior });
    else if (context) waiting.push(context);
  });

  pi.on("before_agent_start", () => (waiting.length ? { message: hidden(waiting.splice(0).join("\n")) } : undefined));

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, structuredContent }, ctx) => {
    if (!settings.hooks.tool || toolName.startsWith("mcp__")) return;
    const text = await pass("tool", ctx, { tool_name: toolName, tool_input: input, tool_use_id: toolCallId });
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  pi.on("agent_settled", async (_, ctx) => void (await pass("stop", ctx)));
  pi.on("session_compact", async (_, ctx) => void (await pass("compaction", ctx)));
  pi.on("session_tree", async (_, ctx) => void (await pass("compaction", ctx)));
}
