"""Remakes overview.png from an example memory in a temporary home: `python -m docs.images.overview`."""

import json
import os
import tempfile
from pathlib import Path

from stilltrue import Memory
from tests.learn.transcripts import Claude
from tests.sandbox import commit, git, make_project, run, write_files
from tests.web.serving import chromium, ui

# For each workspace, its files, each with a note that names it.
PROJECTS = {
    "storefront": {
        "scripts/deploy.sh": "Deploy with scripts/deploy.sh, never by hand.",
        "src/cart/totals.ts": "Prices are whole cents; all rounding happens in src/cart/totals.ts.",
        "src/flags.ts": "Feature flags are declared in src/flags.ts and default to off.",
        "src/api/client.ts": "Every request goes through src/api/client.ts, which retries.",
        "src/i18n/en.json": "Customer-facing strings live in src/i18n/en.json.",
        "src/theme/tokens.css": "Colours come from src/theme/tokens.css.",
        "e2e/checkout.spec.ts": "Run e2e/checkout.spec.ts before touching payment code.",
        "docs/release.md": "The release steps are in docs/release.md.",
        "src/search/index.ts": "Product search is rebuilt nightly by src/search/index.ts.",
    },
    "billing-api": {
        "db/schema.sql": "db/schema.sql is the source of truth for the tables.",
        "billing/webhooks.py": "Webhook handlers in billing/webhooks.py must be idempotent.",
        "tests/fixtures/invoices.json": "Invoice tests load tests/fixtures/invoices.json.",
        "billing/tax.py": "VAT rates are looked up in billing/tax.py, and cached for 24 hours.",
        "openapi.yaml": "Update openapi.yaml with each new endpoint.",
    },
    "infra": {
        "terraform/staging.tf": "Staging is described in terraform/staging.tf.",
        "runbooks/failover.md": "For a database failover, follow runbooks/failover.md.",
        "alerts/latency.yml": "Latency alerts are tuned in alerts/latency.yml.",
    },
}
PREFERENCES = {
    "storefront": [
        "Use pnpm for installs.",
        "Keep pull requests under 400 lines.",
        "Product images are WebP.",
    ],
    "billing-api": ["Refunds over 500 euros need a second approver.", "Store all times in UTC."],
    "infra": ["No changes to production on Fridays."],
    "": ["Write commit subjects in the imperative.", "Ask before adding a dependency.", "Answer briefly."],
}


def furnish(home):
    """Fill the memory, and return the project to open the page in."""
    for name, notes in PROJECTS.items():
        files = {path: f"{path}\n" for path in notes}
        folder = make_project(home / name, files, remote=f"git@github.com:acme/{name}.git")
        for text in (*notes.values(), *PREFERENCES[name]):
            Memory(folder).retain(text)
    for text in PREFERENCES[""]:
        Memory(home / "infra").retain(text, is_global=True)
    shop = home / "storefront"
    write_files(shop, {"AGENTS.md": "# Storefront\n\n- To release, run `scripts/deploy.sh` from main.\n"})
    commit(shop)
    git(shop, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    commit(shop)
    git(home / "billing-api", "rm", "-q", "tests/fixtures/invoices.json")
    commit(home / "billing-api")
    session = Claude(shop).types("From now on, always run the type checker before you commit.")
    Memory(shop).extract(session.path)
    Memory(shop, agent=True).retain("The cart reducer in src/cart/totals.ts assumes one currency.")
    (home / ".cursor").mkdir()
    run("stilltrue", "install-hooks", "--harness", "claude-code", "--harness", "gemini", cwd=shop)
    payload = {
        "session_id": "s",
        "cwd": str(shop),
        "transcript_path": str(session.path),
        "prompt": "Deploy it",
    }
    run("stilltrue-prompt", stdin=json.dumps({**payload, "hook_event_name": "UserPromptSubmit"}), cwd=shop)
    return shop


def main():
    with tempfile.TemporaryDirectory() as folder:
        home, path = Path(folder).resolve(), os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH=path)
        with ui("--no-browser", cwd=furnish(home)) as server, chromium(home) as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 975}, device_scale_factor=1.25)
            page.goto(server.url)
            page.wait_for_selector("#summary")
            page.screenshot(path=Path(__file__).with_suffix(".png"), full_page=True)


if __name__ == "__main__":
    main()
