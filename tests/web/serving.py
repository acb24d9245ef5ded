"""The page's server, in this process or its own, and a real browser to point at it."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

from stilltrue.cli import harnesses
from stilltrue.web.server import PageServer
from tests.sandbox import BIN
from tests.web.client import Client

# Read on import, before the environment is scrubbed for a test.
BROWSER_REQUIRED = os.environ.get("STILLTRUE_REQUIRE_BROWSER") == "1"
# The shell is the same engine without the windows, and takes a third less time.
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# The browser's own toolbars and spare processes would cost more than the pages.
_LEAN = [
    "--kiosk",
    "--disable-site-isolation-trials",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    # This switch takes the place of Playwright's own, which has these.
    "AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch",
]


@contextmanager
def in_process():
    """A client of the working directory's page, which is served on loopback."""
    server = PageServer(0, "corporate", harnesses.report)
    threading.Thread(target=server.run, kwargs={"browse": False}).start()
    try:
        yield Client(server.url)
    finally:
        # Not joined: uvicorn sleeps for a fifth of a second on its way out.
        server._uvicorn.should_exit = True


@contextmanager
def ui(*options, cwd=None, env=None):
    """Gives the process, with the first line that it printed as its `url`."""
    command = [str(BIN / "stilltrue"), "ui", *options]
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            process.url = process.stdout.readline().strip()
            assert process.url, process.stderr.read()
            yield process
        finally:
            process.kill()


@contextmanager
def chromium(home):
    from playwright.sync_api import sync_playwright

    env = {**os.environ, "HOME": str(home)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET + _LEAN, env=env)
        yield browser
        browser.close()


@contextmanager
def firefox(home):
    """Through Selenium, since Playwright drives only a build of its own."""
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = FIREFOX
    service = webdriver.FirefoxService(shutil.which("geckodriver"), env={**os.environ, "HOME": str(home)})
    with webdriver.Firefox(options, service) as driver:
        yield driver


def wait_until_idle(page):
    """Wait for the answers to all the forms that a tab has sent."""
    page.wait_for_selector('body:not([aria-busy="true"])')
