"""The backbone's download, against a stand-in for the hub on loopback."""

import contextlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.browser import ROOT

pytestmark = pytest.mark.slow
WEIGHTS = b"weights" * 1000
FETCH = """
import sys
from yolo_viz.errors import InputError
from yolo_viz.networks import backbone_download
backbone_download.SILENT_SECONDS = float(sys.argv[1])
try:
    print(len(backbone_download.downloaded_backbone().read_bytes()))
except InputError as error:
    print(error)
"""


@contextlib.contextmanager
def hub(behaviour):
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if behaviour == "hangs":
                over.wait()
                return
            self.send_response(403 if behaviour == "refuses" else 200)
            for header in {
                "X-Repo-Commit": "0" * 40,
                "ETag": '"one"',
                "Content-Length": len(WEIGHTS),
            }.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            with contextlib.suppress(OSError):
                self.wfile.write(WEIGHTS[:100])
                over.wait(None if behaviour == "hangs midway" else 0)
                self.wfile.write(WEIGHTS[100:])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            over.set()
            server.shutdown()


def fetched(behaviour, home):
    """In a process of its own, as the hub's client reads its address once."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    with hub(behaviour) as address:
        env |= {
            "HF_ENDPOINT": address,
            "HF_HOME": str(home),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, "-c", FETCH, "1" if "hangs" in behaviour else "60"]
        return subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=100).stdout


def test_a_hub_that_fails_says_what_to_do_and_leaves_the_next_try_free(tmp_path):
    for behaviour in ("refuses", "hangs", "hangs midway"):
        said = fetched(behaviour, tmp_path)
        assert "could not be fetched" in said and "in a folder" in said
        assert ("nothing arrived for 1 s" in said) == ("hangs" in behaviour)
    assert int(fetched("answers", tmp_path)) == int(fetched("hangs", tmp_path)) == len(WEIGHTS)
