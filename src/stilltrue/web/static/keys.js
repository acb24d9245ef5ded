// Keys, filters, and the review's selection and editors. Every page works without this file.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const rows = () => all("[data-row]:not([inert])");
const rowOf = (element) => element.closest("[data-row]");
const currentRow = () => rowOf(document.activeElement);
const bulk = () => document.getElementById("bulk");
const boxes = () => all('[data-row]:not([inert]) input[form="bulk"]');
const ticked = () => boxes().filter((box) => box.checked);

function move(step) {
  const live = rows();
  const next = live[Math.max(0, Math.min(live.length - 1, live.indexOf(currentRow()) + step))];
  next?.focus();
  next?.scrollIntoView({ block: "nearest" });
}

function showSelection() {
  if (!bulk()) return;
  const chosen = ticked();
  const everything = document.getElementById("select-all");
  everything.checked = chosen.length > 0 && chosen.length === boxes().length;
  everything.indeterminate = chosen.length > 0 && !everything.checked;
  everything.parentElement.hidden = false;
  bulk().classList.toggle("engaged", chosen.length > 0);
  document.getElementById("selected").textContent = chosen.length
    ? `${chosen.length} selected`
    : "Tick items to settle several at once";
  for (const button of all("[data-choice]", bulk())) {
    const offers = chosen.flatMap((box) => all(`[data-choice="${button.dataset.choice}"]`, rowOf(box)));
    button.hidden = !offers.length;
    button.dataset.ask = offers.flatMap((offer) => offer.dataset.ask || []).join("\n\n");
  }
}

function openEditor(editor) {
  editor.classList.add("open");
  const { text } = editor.elements;
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}

// A choice's key applies to the selection if there is one, and else to the item in focus.
function controlFor(key) {
  const scope = ticked().length ? bulk() : currentRow();
  const choice = scope && all("[data-choice]", scope).find((each) => each.dataset.choice === key && each.offsetParent);
  return choice || all("[data-key]").find((each) => each.dataset.key === key && !each.closest("[inert]"));
}

function typed(event) {
  const { form } = event.target;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    form?.requestSubmit(form.querySelector("button"));
  } else if (event.key === "Escape") {
    // An editor with typed text in it stays open.
    form?.classList.remove("open");
    if (rowOf(event.target)) rowOf(event.target).focus();
    else event.target.blur();
  }
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches('textarea, select, input:not([type="checkbox"])')) return typed(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || (bulk() && event.key === "s")) return move(1);
  if (event.key === "k") return move(-1);
  if (event.repeat) return; // a key that is held down must not decide on items that nobody has read
  if (event.key === "x") return currentRow()?.querySelector('input[form="bulk"]')?.click();
  const control = controlFor(event.key);
  if (!control) {
    if (!currentRow() && all("[data-choice]").some((each) => each.dataset.choice === event.key)) move(1);
    return;
  }
  event.preventDefault();
  if (control.matches("input, textarea")) control.focus();
  else control.click();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-editor]");
  if (!link) return;
  event.preventDefault();
  openEditor(rowOf(link).querySelector(".editor"));
});

document.addEventListener("reset", ({ target }) => {
  target.classList.remove("open");
  rowOf(target)?.focus();
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") for (const box of boxes()) box.checked = target.checked;
  showSelection();
});

// A choice for the selection would land on the stored text of an item whose editor shows another.
document.addEventListener("submit", (event) => {
  if (event.target !== bulk() || !event.submitter?.value) return;
  const [editor] = ticked().flatMap((box) => all(".editor.unsaved", rowOf(box)));
  if (!editor) return;
  event.preventDefault();
  editor.querySelector(".blocking").hidden = false;
  openEditor(editor);
});

// The focus moves on at once, so the next key is for the next item that the person can see.
document.addEventListener("sent", ({ target: form, detail: body }) => {
  const settled = form === bulk() ? ticked().map(rowOf) : [rowOf(form)].filter(Boolean);
  if (!settled.length) return;
  const position = rows().indexOf(settled[0]);
  body.set("position", position + 1);
  for (const row of settled) {
    row.inert = true;
    row.querySelector('input[form="bulk"]').checked = false;
  }
  bulk().inert = false;
  showSelection();
  rows()[position]?.focus();
});

// A row is named by its revisions, so ticks and focus carry over only to an item that has not changed.
document.addEventListener("replacing", ({ detail }) => {
  const successor = (row) => all(".item", detail.main).find((each) => each.dataset.row === row.dataset.row);
  for (const box of ticked()) {
    const next = successor(rowOf(box));
    if (next) next.querySelector('input[form="bulk"]').checked = true;
  }
  const row = currentRow();
  if (!row?.matches(".item") || detail.undone) return;
  const next = successor(row);
  if (!next) detail.focus = null;
  else if (document.activeElement.matches("textarea")) {
    detail.focus = document.activeElement;
    next.replaceWith(row);
  } else detail.focus = next;
});

document.addEventListener("shown", showSelection);
showSelection();

// A filter chosen with the pointer applies at once. With keys that would interrupt stepping through the list.
let pointing = false;
document.addEventListener("pointerdown", () => (pointing = true));
document.addEventListener("keydown", () => (pointing = false));
document.addEventListener("change", ({ target }) => {
  if (pointing && target.form?.matches(".filters") && target.type !== "search") target.form.requestSubmit();
});
