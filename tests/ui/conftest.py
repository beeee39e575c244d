import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import PATIENCE_SECONDS, chromium, free_port, running, wait_for_port
from tests.ui.demo import Demo

LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    program = chromium()
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Demo(tmp_path_factory.mktemp("newcomer")) as made:
        yield made


@pytest.fixture(scope="module")
def address(browser, demo):
    port = free_port()
    command = ["daydream", "ui", "--home", demo.home, "--port", port]
    with running(command, demo.cwd / "ui.log", cwd=demo.cwd, env=demo.environment) as server:
        wait_for_port(port, server)
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def page(browser, address, tmp_path):
    with browser.new_context(base_url=address, viewport={"width": 1500, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        yield page
        page.screenshot(path=tmp_path / "last.png")
