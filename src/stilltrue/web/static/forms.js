// Sends forms one after another without leaving the page.
// Events: "sent" and "accepted" on a form. On the document: "replacing" and "shown" around a new <main>, and
// "answered" once nothing is on its way, with whether the last form succeeded.

const messages = document.getElementById("messages");
const queue = [];
const announce = (target, name, detail) => target.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));

function complain(text) {
  const message = Object.assign(document.createElement("div"), { className: "message danger", textContent: text });
  message.setAttribute("role", "alert");
  messages.prepend(message);
}

async function send({ form, action, body }) {
  let response, text;
  try {
    response = await fetch(action, { method: "POST", body });
    text = await response.text();
  } catch {
    return complain("No answer from stilltrue ui, so this may not have been done. Is it still running?");
  }
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!page.querySelector("main")) return complain(text);
  if (response.redirected) announce(form, "accepted");
  const succeeded = response.ok && !page.querySelector("#messages :is(.danger, .warning)");
  form.closest(".message")?.remove();
  messages.prepend(...page.getElementById("messages").children);
  return { page, response, succeeded, undone: Boolean(form.closest(".message")) };
}

function show({ page, response, succeeded, undone }) {
  const url = new URL(response.redirected ? response.url : location);
  const moved = url.pathname !== location.pathname;
  const main = page.querySelector("main");
  const { name, value, selectionStart, selectionEnd } = document.activeElement;
  const detail = { main, succeeded, undone, focus: main.querySelector("[autofocus]") };
  detail.focus?.removeAttribute("autofocus");
  // A form that is refused, or that stays on its page, keeps the cursor in the field that had it.
  if (!moved && selectionStart != null) {
    detail.focus = detail.focus?.form?.elements[name] ?? detail.focus ?? main.querySelector(`[name="${name}"]`);
  }
  announce(document, "replacing", detail);
  for (const part of ["main", ".sidebar"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  history[response.redirected ? "pushState" : "replaceState"](null, "", url);
  if (moved) scrollTo(0, 0);
  announce(document, "shown");
  const { focus } = detail;
  (focus ?? main).focus({ preventScroll: !focus });
  if (focus?.selectionStart == null) return;
  const end = focus.value.length;
  focus.setSelectionRange(...(focus.value === value ? [selectionStart, selectionEnd] : [end, end]));
}

async function work() {
  let latest, answer;
  document.body.ariaBusy = "true";
  while (queue.length) {
    answer = await send(queue[0]);
    latest = answer ?? latest;
    queue.shift();
  }
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
  if (latest) show(latest);
  document.body.ariaBusy = "false";
  announce(document, "answered", Boolean(answer?.succeeded));
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || (submitter?.formMethod || form.method) !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  if (submitter?.dataset.ask && !confirm(submitter.dataset.ask)) return void announce(document, "declined");
  const body = new URLSearchParams(new FormData(form, submitter));
  body.delete("ask");
  if (!queue.length && !form.closest(".message")) messages.replaceChildren();
  form.ariaBusy = "true";
  announce(form, "sent");
  if (queue.push({ form, action: form.action, body }) === 1) work();
});

// By the second click of a double click, another note's button may lie under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, a")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

messages.addEventListener("click", ({ target }) => target.closest(".dismiss")?.closest(".message").remove());

// Leaving the page must not drop the decisions that still wait their turn.
addEventListener("pagehide", () => {
  for (const { action, body } of queue.splice(1)) navigator.sendBeacon(action, body);
});

// Back shows the memory as it is now, never a copy that the browser kept.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("popstate", () => location.hash || location.reload());
