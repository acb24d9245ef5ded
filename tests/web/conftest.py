from importlib.util import find_spec

import pytest

from stilltrue import Memory
from tests.web import serving


@pytest.fixture
def client(project):
    with serving.in_process() as connected:
        yield connected


@pytest.fixture
def agent(project):
    return Memory(agent=True)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (find_spec("playwright") and serving.CHROMIUM):
        stop = pytest.fail if serving.BROWSER_REQUIRED else pytest.skip
        stop("needs the playwright package, and chromium on PATH")
    with serving.chromium(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture(scope="module")
def window(browser):
    """A window is slow to open. Its tabs share nothing: each test has an origin and a token of its own."""
    with browser.new_context() as context:
        context.new_page()  # The window would close with its last tab.
        yield context


@pytest.fixture
def page(window, client):
    """A tab that must see no script error, no blocked resource and no request to anywhere else."""
    faults = []
    with window.new_page() as tab:
        tab.on("pageerror", lambda error: faults.append(error))
        # A refusal is an answer of 4xx, which the browser logs.
        tab.on("console", lambda line: "status of 4" in line.text or faults.append(line.text))
        tab.on("request", lambda request: request.url.startswith(client.origin) or faults.append(request.url))
        yield tab
    assert faults == []
