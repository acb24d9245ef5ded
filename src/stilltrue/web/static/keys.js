// Keys and selection. Every page works without this file.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const bulk = document.getElementById("bulk");
const boxes = all('input[form="bulk"]');
const currentRow = () => document.activeElement.closest("[data-row]");

function move(step) {
  const rows = all("[data-row]");
  const next = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(currentRow()) + step))];
  next?.focus();
  next?.scrollIntoView({ block: "nearest" });
}

function showSelection() {
  const ticked = boxes.filter((box) => box.checked);
  const everything = document.getElementById("select-all");
  everything.checked = ticked.length === boxes.length;
  everything.indeterminate = ticked.length > 0 && !everything.checked;
  everything.parentElement.hidden = false;
  bulk.classList.toggle("engaged", ticked.length > 0);
  document.getElementById("selected").textContent = ticked.length
    ? `${ticked.length} selected`
    : "Tick items to settle several at once";
  for (const button of all("button", bulk)) {
    const offered = `[data-choice="${button.dataset.choice}"]`;
    button.hidden = !ticked.some((box) => box.closest("[data-row]").querySelector(offered));
  }
}

function closeEditor(editor) {
  editor.classList.remove("open");
  editor.closest("[data-row]").focus();
}

// A choice's key applies to the selection if there is one, and else to the item in focus.
function controlFor(key) {
  const scope = boxes.some((box) => box.checked) ? bulk : currentRow();
  const choice = scope && all("[data-choice]", scope).find((each) => each.dataset.choice === key && each.offsetParent);
  return choice || all("[data-key]").find((each) => each.dataset.key === key);
}

function typed(event) {
  const { form } = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    form.requestSubmit(form.querySelector("button"));
  } else if (event.key === "Escape") {
    if (form.matches(".editor")) closeEditor(form);
    else event.target.blur();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches('textarea, select, input:not([type="checkbox"])')) return typed(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || (bulk && event.key === "s")) return move(1);
  if (event.key === "k") return move(-1);
  if (event.repeat) return; // a key that is held down must not decide on items that nobody has read
  if (event.key === "x") return currentRow()?.querySelector('input[form="bulk"]')?.click();
  const control = controlFor(event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea")) control.focus();
  else control.click();
});

for (const link of all("[data-editor]")) {
  const editor = document.querySelector(link.hash);
  editor.addEventListener("reset", () => closeEditor(editor));
  link.addEventListener("click", (event) => {
    event.preventDefault();
    editor.classList.add("open");
    const { text } = editor.elements;
    text.focus();
    text.setSelectionRange(text.value.length, text.value.length);
  });
}

if (bulk) {
  document.addEventListener("change", ({ target }) => {
    if (target.id === "select-all") for (const box of boxes) box.checked = target.checked;
    showSelection();
  });
  showSelection();
}

// Releasing puts the text into git, secret and all, and its key lies next to those that move.
document.addEventListener("submit", (event) => {
  if (event.submitter?.value !== "release") return;
  const sources = event.target === bulk ? boxes.filter((box) => box.checked) : [event.target];
  const exposes = sources.some((source) => source.closest("[data-secret]"));
  if (exposes && !confirm("This stores a secret in the memory repo, where agents can read it. Release it?")) {
    event.preventDefault();
  }
});

// A filter chosen with the pointer applies at once. With keys that would interrupt stepping through the list.
const filters = document.querySelector(".filters");
let pointing = false;
filters?.addEventListener("pointerdown", () => (pointing = true));
filters?.addEventListener("keydown", () => (pointing = false));
filters?.addEventListener("change", ({ target }) => {
  if (pointing && target.type !== "search") filters.requestSubmit();
});
