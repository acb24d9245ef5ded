// Hands on each key as a "key" event. Keys that come while a form is on its way wait for its answer, and then act
// in order, as if it had come at once. `detail.since` is when the run of fast keys that a key belongs to began.

// Nobody reads a note in a shorter pause than this.
const PAUSE_MS = 300;
const FIELD = 'textarea, select, input:not([type="checkbox"])';
const waiting = [];
let latest = -Infinity;
let since = 0;

const isBusy = () => document.body.ariaBusy === "true";

// Returns whether the key was used.
function handOn(stroke) {
  const detail = { ...stroke, inField: document.activeElement.matches(FIELD) };
  return !document.activeElement.dispatchEvent(new CustomEvent("key", { bubbles: true, cancelable: true, detail }));
}

function typeInto(field, { key, chord }) {
  if (chord || field.readOnly || field.selectionStart == null) return;
  const erases = key === "Backspace";
  const start = field.selectionStart - (erases && field.selectionStart === field.selectionEnd);
  const text = key.length === 1 ? key : key === "Enter" && field.matches("textarea") ? "\n" : "";
  if (!text && !erases) return;
  field.setRangeText(text, Math.max(0, start), field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("keydown", (event) => {
  if (event.timeStamp - latest > PAUSE_MS) since = event.timeStamp;
  latest = event.timeStamp;
  const { key, repeat, target } = event;
  const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const stroke = { key, repeat, chord, since };
  const isText = key.length === 1 ? !chord : ["Enter", "Escape", "Backspace"].includes(key);
  const isElsewhere = target.matches(FIELD) && !target.form?.ariaBusy && !waiting.length;
  if (isBusy() && isText && !isElsewhere) waiting.push(stroke);
  else if (!handOn(stroke)) return;
  event.preventDefault();
});

document.addEventListener("answered", ({ detail: succeeded }) => {
  // After a refusal the keys can only be more text for the field: none of them saves, or leaves it.
  while (waiting.length && !isBusy()) {
    const stroke = waiting.shift();
    if (!(succeeded && handOn(stroke))) typeInto(document.activeElement, stroke);
  }
});
document.addEventListener("declined", () => waiting.splice(0));
document.addEventListener("pointerdown", () => waiting.splice(0));
