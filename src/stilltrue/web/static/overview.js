// Auditing a large project's agent files takes seconds, so the overview does not wait for it.

const row = document.querySelector("[data-summary-of]");
const answer = await fetch(row.dataset.summaryOf).then((response) => response.text(), () => "");
const summary = new DOMParser().parseFromString(answer, "text/html").getElementById("summary");
if (summary) {
  row.append(summary);
  row.hidden = summary.hidden = false;
  document.getElementById("all-clear")?.remove();
}
