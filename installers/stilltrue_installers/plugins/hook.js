import { exec } from "node:child_process";
import { homedir } from "node:os";

const server = { ...settings.mcpServers.stilltrue };
server.command = server.command.replace(/^~/, homedir);

// Pass an event to its hook, and give back {context, message}. A hook that is missing, slow or broken gives {}.
// `marks` are the variables by which stilltrue knows an agent's shell, and a hook is not one.
function hook(name, payload, marks) {
  return new Promise((resolve) => {
    const [{ command, timeout }] = settings.hooks[name];
    const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !marks.includes(key)));
    const child = exec(command, { env, timeout: timeout * 1000, windowsHide: true }, (_, out) => resolve(out));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: name, ...payload }));
  })
    .then((out) => ({ ...JSON.parse(out) }))
    .catch(() => ({}));
}
