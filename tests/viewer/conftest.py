import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from numbered import NUMBER_ON_CANVAS

from mien.errors import MienError
from mien.viewer import WEB, Playback

BENCH = f"""<!doctype html><link rel="stylesheet" href="viewer.css"><link rel="icon" href="data:,">
<div id="above" style="width: 400px; height: 200px"></div>
<div id="below" style="width: 1153px; height: 300px"></div>
<script type="module">
for (const name of ["footage", "player", "timeline", "format", "faces", "transport"]) {{
    Object.assign(window, await import(`./${{name}}.js`));
}}
window.footageOf = (path, duration) => new Footage(async (second, box) => {{
    const response = await fetch("piece?" + new URLSearchParams({{ path, second, box: box ?? "" }}));
    if (!response.ok) throw new Error(await response.text());
    return response.json();
}}, duration);
window.numberOn = {NUMBER_ON_CANVAS};
</script>"""


@pytest.fixture(scope="module")
def playback():
    yield (playback := Playback())
    playback.close()


@pytest.fixture(scope="module")
def address(playback):
    """The least that a server needs for the viewer's modules."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/":
                return self.answer(200, BENCH.encode())
            if not self.path.startswith("/piece?"):
                return super().do_GET()
            query = dict(parse_qsl(urlsplit(self.path).query))
            box = tuple(map(float, query["box"].split(","))) if "box" in query else None
            try:
                return self.answer(200, playback.piece(query["path"], int(query["second"]), box))
            except MienError as error:
                return self.answer(400, str(error).encode())

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), lambda *request: Handler(*request, directory=WEB)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def bench(page, address):
    page.goto(address)
    page.wait_for_function("() => window.numberOn")
    return page
