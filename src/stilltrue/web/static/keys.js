// Keys, filters, and the review's selection and editors. Every page works without this file.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const rows = () => all("[data-row]");
const rowOf = (element) => element.closest("[data-row]");
const currentRow = () => rowOf(document.activeElement);
const bulk = () => document.getElementById("bulk");
const boxes = () => all('[data-row] input[form="bulk"]');
const ticked = () => boxes().filter((box) => box.checked);
// When each item of the review came into sight as it now reads. Those of the first page have been there all along.
const shownAt = new Map(all(".item").map((row) => [row.dataset.row, -Infinity]));
let refusedAt = -Infinity;
let stoppedRun;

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
    const questions = offers.flatMap((offer) => offer.dataset.ask || []);
    const opening = `${button.textContent} ${offers.length} items? That includes:`;
    button.dataset.ask = (questions.length && offers.length > 1 ? [opening, ...questions] : questions).join("\n\n");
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
  return choice || all("[data-key]").find((each) => each.dataset.key === key);
}

function pressInField({ target, detail: { key, chord } }) {
  if (key === "Enter" && chord) {
    target.form?.requestSubmit(target.form.querySelector("button"));
  } else if (key === "Escape") {
    // An editor with typed text in it stays open.
    target.form?.classList.remove("open");
    if (rowOf(target)) rowOf(target).focus();
    else target.blur();
  } else return false;
  return true;
}

// Returns whether the key was used.
function press({ key, chord, repeat, since }) {
  if (chord) return false;
  const step = { j: 1, k: -1, s: bulk() && 1 }[key];
  if (step) return move(step), true;
  // A key that is held down, or was typed before its item could be read, decides nothing. Nor do those after it.
  if (repeat || since === stoppedRun) return false;
  if (key !== "u" && since < Math.max(refusedAt, shownAt.get(currentRow()?.dataset.row) ?? 0)) {
    stoppedRun = since;
    if (bulk()) document.getElementById("messages").append(document.getElementById("too-fast").content.cloneNode(true));
    return false;
  }
  const control = key === "x" ? currentRow()?.querySelector('input[form="bulk"]') : controlFor(key);
  if (!control && !currentRow() && all("[data-choice]").some((each) => each.dataset.choice === key)) move(1);
  if (control?.matches('textarea, input:not([type="checkbox"])')) control.focus();
  else control?.click();
  return Boolean(control);
}

document.addEventListener("key", (event) => {
  if (event.detail.inField ? pressInField(event) : press(event.detail)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-editor]");
  if (!link) return;
  event.preventDefault();
  openEditor(rowOf(link).querySelector(".editor"));
});

document.addEventListener("reset", ({ target }) => {
  target.classList.remove("open");
  // After a refusal the editor was served with the refused text in it.
  for (const field of all("[data-stored]", target)) field.defaultValue = field.dataset.stored;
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

document.addEventListener("sent", ({ target: form }) => {
  if (form !== bulk()) return;
  if (!currentRow()) rowOf(ticked()[0] ?? document.body)?.focus();
  for (const box of ticked()) box.checked = false;
});

// `data-item` names an item, and `data-row` the text that it has. Ticks carry over only to the same text.
document.addEventListener("replacing", ({ detail }) => {
  const items = all(".item", detail.main);
  const successor = (row, by) => items.find((each) => each.dataset[by] === row.dataset[by]);
  for (const { dataset } of items) if (!shownAt.has(dataset.row)) shownAt.set(dataset.row, performance.now());
  for (const box of ticked()) {
    const next = successor(rowOf(box), "row");
    if (next) next.querySelector('input[form="bulk"]').checked = true;
  }
  const row = currentRow();
  if (!row?.matches(".item") || detail.undone || detail.focus?.matches("textarea[data-refused]")) return;
  const next = rows().slice(rows().indexOf(row)).map((each) => successor(each, "item")).find(Boolean);
  if (next?.dataset.row === row.dataset.row && document.activeElement.matches("textarea")) {
    detail.focus = document.activeElement;
    next.replaceWith(row);
  } else if (next) detail.focus = next;
  else {
    // Past the end, the focus goes back to an item that was skipped, which a spare key must not settle.
    detail.focus = items.find((each) => !rows().some((old) => old.dataset.item === each.dataset.item)) ?? items.at(-1);
    if (detail.focus) shownAt.set(detail.focus.dataset.row, performance.now());
  }
});

document.addEventListener("answered", ({ detail: succeeded }) => {
  if (!succeeded) refusedAt = performance.now();
  showSelection();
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
