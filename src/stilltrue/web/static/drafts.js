// Keeps what was typed in this tab until it is saved or cancelled. The browser's own restoring is off, since it goes by
// a form's place on the page. A draft goes by the note's id, and keeps the revision that it was typed against.

const OF_THIS_PAGE = ["ask", "tab", "page", "position"];
const fields = (form) => [...form.elements].filter((field) => field.name && field.type !== "submit");
const property = (field) => (field.type === "checkbox" ? "checked" : "value");
const drafts = () => JSON.parse(sessionStorage.getItem("stilltrue-drafts")) ?? {};
const store = (key, draft) => sessionStorage.setItem("stilltrue-drafts", JSON.stringify({ ...drafts(), [key]: draft }));
const forget = (form) => form.dataset.draft && store(form.dataset.draft, undefined);

function keep(form) {
  const own = fields(form).filter((field) => !OF_THIS_PAGE.includes(field.name));
  const values = Object.fromEntries(own.map((field) => [field.name, field[property(field)]]));
  store(form.dataset.draft, { values, address: location.href });
  form.classList.add("unsaved");
}

function restore(form, { values }) {
  for (const field of fields(form)) if (field.name in values) field[property(field)] = values[field.name];
  form.classList.add("unsaved", "restored");
  if (values.overtaken) document.getElementById("stored").hidden = false;
}

// Its form may be on another page, or gone with its note.
function offer(key, { values, address }) {
  const card = document.getElementById("draft").content.firstElementChild.cloneNode(true);
  card.querySelector("textarea").value = values.text;
  card.querySelector("a").href = address;
  card.querySelector("button").addEventListener("click", () => {
    store(key, undefined);
    card.remove();
  });
  document.querySelector("main").prepend(card);
}

function showDrafts() {
  const forms = [...document.querySelectorAll("[data-draft]")];
  for (const form of forms) {
    const draft = drafts()[form.dataset.draft];
    // A refused form comes back as typed, with the revision that the person now sees.
    if ("typed" in form.dataset) keep(form);
    else if (draft && !form.matches(".unsaved")) restore(form, draft);
  }
  const inSight = [...document.querySelectorAll("textarea")].map((field) => field.value.trim());
  for (const [key, draft] of Object.entries(drafts())) {
    const text = draft.values.text?.trim();
    if (text && !inSight.includes(text)) offer(key, draft);
  }
}

document.addEventListener("input", ({ target: { form } }) => form?.dataset.draft && keep(form));
document.addEventListener("accepted", ({ target }) => forget(target));
document.addEventListener("reset", ({ target }) => {
  forget(target);
  target.classList.remove("unsaved", "restored");
});
document.addEventListener("click", ({ target, defaultPrevented }) => {
  if (!defaultPrevented && target.closest("[data-discard]")) forget(target.closest("form"));
});
document.addEventListener("shown", showDrafts);
showDrafts();
