"""A stand-in for Hugging Face: it redirects to a file, which it serves whole or from a byte on."""

import hashlib
from dataclasses import replace

from oda_desktop.models.recommended import RECOMMENDED
from tests.support.wire import LoopbackServer

CONTENT = b"GGUF" + bytes(range(256)) * 2000
SMALL_MODEL = replace(RECOMMENDED, size=len(CONTENT), sha256=hashlib.sha256(CONTENT).hexdigest())


class HubServer(LoopbackServer):
    """Halfway through the file it waits for `pause`, or hangs up if `breaks`."""

    def __init__(self):
        super().__init__()
        self.content = CONTENT
        self.pause = None
        self.breaks = False
        self.takes_ranges = True

    def __exit__(self, *exception):
        if self.pause:
            self.pause.release()
        super().__exit__(*exception)

    def handle(self, http, body):
        model = SMALL_MODEL
        if http.path == f"/{model.repository}/resolve/{model.revision}/{model.file_name}":
            return http.start(302, {"location": "/storage", "content-length": 0})
        if http.path != "/storage":
            return http.send_json({"error": "Entry not found"}, 404)
        wanted = http.headers.get("range") if self.takes_ranges else None
        data = self.content[int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0 :]
        http.start(206 if wanted else 200, {"content-length": len(data)})
        http.wfile.write(data[: len(data) // 2])
        if self.pause:
            self.pause.released.wait()
        if not self.breaks:
            http.wfile.write(data[len(data) // 2 :])
        return None
