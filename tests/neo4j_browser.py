"""Neo4j Browser in headless Chromium, used as a person would use it."""

import shutil
from collections import namedtuple
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
PATIENCE_MS = 120_000
# Chromium itself, whatever the page, calls its maker's hosts.
_FLAGS = "--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"
# A short arrow has no room for its whole caption, so its type comes from the data that it is drawn from.
_DRAWN = """frame => ['.node', '.relationship'].map(kind => [...frame.querySelectorAll(kind)].map(part => [
    part.__data__.type ?? [...part.querySelectorAll('text')].map(line => line.textContent.trim()).join(' '),
    part.querySelector('.b-outline').getAttribute('fill')]))"""

Result = namedtuple("Result", "nodes edges rows")  # (caption, colour), (type, colour), and the text of each row


@contextmanager
def logged_in(endpoint, any_local_port=False):
    """`any_local_port` lifts the local server's content policy, which a stock Neo4j does not have."""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS) as chromium:
        yield Browser(chromium.new_page(viewport={"width": 1500, "height": 950}, bypass_csp=any_local_port), endpoint)


class Browser:
    def __init__(self, page, endpoint):
        self.page, self.frames, self.hosts = page, page.get_by_test_id("frame"), set()
        page.set_default_timeout(PATIENCE_MS)
        page.on("websocket", lambda socket: self._called(socket.url))
        page.context.on("requestfinished", lambda request: self._called(request.url))
        page.context.on("requestfailed", lambda request: request.failure == "csp" or self._called(request.url))
        page.goto(endpoint.browser)
        page.get_by_test_id("password").fill(endpoint.password)
        page.get_by_test_id("connect").click()
        page.get_by_test_id("exportGraSSButton").wait_for(state="attached")
        page.get_by_test_id("guideNextSlide").wait_for()

    def walk_the_guide(self):
        """Run each block of each page, and yield its name, or else its text, with its result."""
        guide, turn = self.page.get_by_test_id("guidesDrawer"), self.page.get_by_test_id("guideNextSlide")
        while True:
            for block in guide.locator("pre.runnable").all():
                yield block.get_attribute("data-query") or block.inner_text(), self._result(block.locator("i").click)
            if not turn.is_enabled():
                return
            title = guide.locator("h3").inner_text()
            turn.click()
            expect(guide.locator("h3")).not_to_have_text(title, timeout=PATIENCE_MS)

    def paste(self, text):
        return self._result(lambda: self.enter(text))

    def enter(self, text):
        self.page.get_by_test_id("activeEditor").locator(".view-lines").click()
        paste = """text => {
            const clipboardData = new DataTransfer()
            clipboardData.setData('text/plain', text)
            document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}))}"""
        self.page.evaluate(paste, text)
        self.page.get_by_test_id("editor-Run").click()

    def _result(self, run):
        """Close the old frames, which would go on moving their nodes, and read the new one."""
        while count := self.frames.count():
            self.frames.first.get_by_title("Close", exact=True).dispatch_event("click")
            expect(self.frames).to_have_count(count - 1, timeout=PATIENCE_MS)
        run()
        frame = self.frames.first
        frame.get_by_test_id("frameContents").locator(".node, table, pre, h4").first.wait_for()
        nodes, edges = ([tuple(part) for part in parts] for parts in frame.evaluate(_DRAWN))
        return Result(nodes, edges, [] if nodes else frame.locator("tbody tr").all_inner_texts())

    def _called(self, url):
        if (address := urlsplit(url)).scheme not in ("data", "blob"):
            self.hosts.add(address.hostname)
