"""The server as a class meets it."""

import asyncio
import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest
from playwright.sync_api import expect
from starlette.responses import Response
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from tests.board.driver import BoardDriver
from tests.browser import ROOT, free_port, running_app, wait_for_port
from yolo_viz import InputError, evaluate, example_scene
from yolo_viz.ui import turns, upload_memory, worker

APP = [sys.executable, "-m", "yolo_viz", "app"]
HEAVY = example_scene().replace(grid=32, classes=list(range(80)), boxes=example_scene().boxes * 66)


def post(url, action, body, visitor="a"):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(
        f"{url}/yolo-viz/api/{action}", data, {"Cookie": f"yolo_viz_visitor={visitor}"}
    )
    try:
        with urllib.request.urlopen(request, timeout=120) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def total(url, scene):
    return json.loads(post(url, "frame", {"scene": scene.to_fields()})[1])["total"]


def loss_worker(app):
    children = psutil.Process(app.process.pid).children(recursive=True)
    return next(child for child in children if "yolo_viz.worker.process" in child.cmdline())


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two servers under one sub-path, as docs/serving.md starts them."""
    with contextlib.ExitStack() as stack:
        command = [*APP, "--base-path", "course"]
        command += [f"--server.allowedHosts={name}" for name in ("127.0.0.1", "course.example")]
        yield [
            stack.enter_context(running_app(tmp_path_factory.mktemp("server"), command=command))
            for _ in range(2)
        ]


def test_it_listens_on_localhost_and_sends_no_statistics_by_default():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert (config["server"]["address"], config["browser"]["gatherUsageStats"]) == ("localhost", False)


def test_everyone_gets_their_own_numbers(app_url, compiled):
    scenes = [example_scene().replace(recipe={"seed": seed}) for seed in range(24)]
    with ThreadPoolExecutor(12) as pool:
        totals = list(pool.map(lambda scene: total(app_url, scene), scenes))
    assert totals == pytest.approx([evaluate(scene).total for scene in scenes])


def test_light_edits_overtake_heavy_scenes_and_one_visitor_cannot_pile_them_up(app_url):
    total(app_url, example_scene())
    body = {"scene": HEAVY.to_fields(), "view": {"mode": "gradients"}}
    with ThreadPoolExecutor(8) as pool:
        heavy = [pool.submit(post, app_url, "frame", body) for _ in range(8)]
        wait(heavy, return_when="FIRST_COMPLETED")
        assert total(app_url, example_scene()) > 0
        assert not all(one.done() for one in heavy)
    assert {one.result()[0] for one in heavy} == {200, 503}


@pytest.mark.parametrize(
    ("action", "body", "message"),
    [
        ("frame", b"\xff\xfe\x00", "not UTF-8"),
        ("frame", b"[1]", "the board"),
        ("frame", b'{"scene": {"grid": 0}}', "this scene: grid"),
        ("frame", b'{"view": {"mode": "overlap"}}', "exactly two boxes"),
        ("frame", b'{"steps": 1000000}', "steps"),
        ("frame", b'{"scene": {"grid": 5, "recipe": {"source": "model"}}}', "7"),
        ("change", b'{"scene": {"loss": "v4-tiny"}, "change": {"width": 9000}}', "the limit is 80"),
        (
            "change",
            b'{"scene": {"width": 60000, "boxes": [{"xyxy": [0, 0, 0.001, 0.001]}]}, "change": {"width": 9}}',
            "the box is 0 wide",
        ),
        ("open-link", b"1.abc", "damaged"),
        ("no-such-thing", b"{}", "reload"),
    ],
)
def test_a_bad_request_gets_its_cause_and_no_traceback_or_path(app_url, action, body, message):
    status, text = post(app_url, action, body)
    assert status == 422
    assert message in text.decode()
    assert not re.search(r"Traceback|\.py\b|pydantic", text.decode())


@pytest.mark.parametrize("route", ["api/frame", "lecturer/start", "student/listen"])
@pytest.mark.parametrize(
    ("headers", "refused"),
    [
        ({"Origin": "http://other.example"}, True),
        ({"Origin": "null"}, True),
        ({"Host": "other.example", "Origin": "http://other.example"}, True),
        ({"Host": "course.example", "Origin": "https://course.example"}, False),
    ],
)
def test_a_foreign_page_or_host_is_refused(servers, route, headers, refused):
    with contextlib.closing(http.client.HTTPConnection(servers[0].url.removeprefix("http://"))) as connection:
        connection.request("POST", f"/course/yolo-viz/{route}", b"[]", headers)
        assert connection.getresponse().status == (403 if refused else 422)


@pytest.mark.parametrize(
    ("headers", "reach"),
    [
        ({}, "SameSite=Lax"),
        ({"X-Forwarded-Proto": "https"}, "SameSite=Lax; Secure"),
        ({"Sec-Fetch-Dest": "iframe"}, "SameSite=None; Secure; Partitioned"),
    ],
)
def test_the_cookie_suits_https_and_another_sites_frame(app_url, headers, reach):
    with urllib.request.urlopen(urllib.request.Request(app_url, headers=headers)) as response:
        cookies = response.headers.get_all("set-cookie")
    assert next(line for line in cookies if line.startswith("yolo_viz_visitor")).endswith(reach)


def test_a_tensorflow_that_cannot_load_is_named_as_the_cause(tmp_path, monkeypatch):
    (tmp_path / "tensorflow.py").write_text("raise ImportError('libfoo.so is missing')")
    monkeypatch.setenv("PYTHONPATH", os.fspath(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(worker, "_current", None)
    with pytest.raises(InputError, match=r"TensorFlow could not be loaded: ImportError: libfoo\.so"):
        worker.call("builtins:len", "")
    worker.stop()


def test_a_large_file_is_opened_apart_with_the_same_answers(app_url):
    def opened(text):
        return post(app_url, "open-scene", b'{"file_name": "a.json"}\n' + text)

    for text in (b'{"grid": 5}', b'{"grid": 0}'):
        status, reply = opened(text + b" " * 2**21)
        assert status == opened(text)[0]
        assert reply == opened(text)[1].replace(b", line 1", b"")


def test_an_oversized_request_is_refused_before_it_is_sent(app_url):
    with socket.create_connection(("127.0.0.1", int(app_url.rpartition(":")[2])), timeout=30) as connection:
        connection.sendall(
            b"POST /yolo-viz/api/open-photo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900000000\r\n\r\n"
        )
        assert b" 422 " in connection.recv(1000)


def test_uploads_are_refused_unread_once_they_would_not_fit(app_url):
    def status_of_announcing(megabytes):
        connection = http.client.HTTPConnection(app_url.removeprefix("http://"), timeout=30)
        with contextlib.closing(connection):
            connection.request(
                "PUT", "/_stcore/upload_file/a/b", headers={"Content-Length": megabytes * 2**20}
            )
            return connection.getresponse().status

    assert status_of_announcing(1) == 403  # let through to Streamlit, which wants its token
    assert status_of_announcing(250) == 413


def test_the_quota_counts_what_streamlit_holds(monkeypatch):
    store = MemoryUploadedFileManager("")
    monkeypatch.setattr(upload_memory, "_store", lambda: store)
    monkeypatch.setattr(upload_memory, "BYTES_EACH", 100)
    monkeypatch.setattr(upload_memory, "BYTES_IN_ALL", 150)
    store.add_file("first", UploadedFileRec("id", "name", "type", bytes(80)))

    def status(session, size):
        sent = []

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "PUT", "path": f"/_stcore/upload_file/{session}/file"}
        call = upload_memory.UploadQuota(Response())(
            scope | {"headers": [(b"content-length", b"%d" % size)]}, None, send
        )
        with pytest.raises(StopIteration):
            call.send(None)
        return sent[0]["status"]

    assert [status("first", 20), status("first", 21), status("second", 70), status("second", 71)] == [
        200,
        413,
    ] * 2


@contextlib.contextmanager
def nginx(folder, site):
    """Yields the port on which nginx serves `site`, which says PORT for it."""
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program and not os.environ.get("CI"):
        pytest.skip("nginx is not installed")
    port, log = free_port(), folder / "nginx.log"
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    http = f"log_format up '$upstream_addr'; access_log {folder}/access.log up; {paths}"
    site = site.replace("PORT", f"127.0.0.1:{port}")
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {http} {site} }}"
    )
    with subprocess.Popen([program, "-e", log, "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for_port(port, process, log)
            yield port
        finally:
            process.terminate()


def documented_site(servers):
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "serving.md").read_text(), re.DOTALL)[1]
    for port, server in zip(["8501", "8502"], servers, strict=True):
        site = site.replace(f"127.0.0.1:{port}", server.url.removeprefix("http://"))
    return site.replace("listen 80;", "listen PORT;")


def test_two_servers_behind_the_documented_nginx(servers, browser, tmp_path):
    log, used = tmp_path / "access.log", set()
    with nginx(tmp_path, documented_site(servers)) as port:
        for visitor in range(20):
            log.write_text("")
            with browser.new_context() as context:
                board = BoardDriver(context.new_page(), f"http://127.0.0.1:{port}/course/")
                board.drag((10, 10), (60 + visitor, 60))
                assert len(board.scene().boxes) == 4
                # The very first request has no cookie yet, and a closed socket is logged late.
                upstreams = set(log.read_text().split()[2:]) & {
                    server.url.removeprefix("http://") for server in servers
                }
                assert len(upstreams) == 1
                used |= upstreams
                if len(used) == 2:
                    break
                board.page.goto("about:blank")
    assert len(used) == 2


def test_behind_a_proxy_that_strips_its_prefix_as_jupyterhub_does(app_url, page, tmp_path):
    site = f"""server {{ listen PORT; location /user/ada/proxy/8501/ {{
        proxy_pass {app_url}/; proxy_http_version 1.1; proxy_set_header Host $http_host;
        proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }} }}"""
    with nginx(tmp_path, site) as port:
        board = BoardDriver(page, f"http://127.0.0.1:{port}/user/ada/proxy/8501/anchors")
        expect(page.locator('[data-map="liable"]')).to_be_visible()
        page.get_by_role("link", name="Lessons").click()
        page.get_by_test_id("start-class").click()
        page.goto(page.get_by_test_id("join-link").get_attribute("href"))
        expect(page.get_by_test_id("student-name")).to_be_visible()
        page.get_by_role("link", name="Loss").click()
        expect(page.locator('[data-map="liable"]')).to_be_visible()
        board.drag((10, 10), (60, 60))
        assert len(board.scene().boxes) == len(example_scene("anchors").boxes) + 1


def test_tensorflow_stays_out_of_the_server_on_every_page(servers, page):
    for path in ["", "anchors", "lessons", "train", "labels", "encoder"]:
        page.goto(f"{servers[0].url}/course/{path}")
        expect(page.locator(".yv, [data-testid=stVerticalBlock] button").first).to_be_attached()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stException")).to_have_count(0)

    def has_tensorflow(process):
        return any("libtensorflow" in mapped.path for mapped in process.memory_maps())

    if sys.platform == "linux":
        assert has_tensorflow(loss_worker(servers[0]))
        assert not has_tensorflow(psutil.Process(servers[0].process.pid))


def test_a_killed_worker_is_replaced_and_none_outlives_a_killed_server(servers, page):
    app = servers[1]
    board = BoardDriver(page, f"{app.url}/course/")
    opening = board.total
    loss_worker(app).kill()
    board.drag((10, 10), (110, 60))
    assert board.total != opening
    assert len(board.scene().boxes) == 4

    children = psutil.Process(app.process.pid).children(recursive=True)
    app.process.kill()
    _, alive = psutil.wait_procs(children, timeout=30)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_equal_requests_that_wait_together_are_computed_once(monkeypatch):
    asked = []
    monkeypatch.setattr(worker, "call", lambda _, action, line, lane: asked.append(line) or line * 2)

    async def together(lines):
        return await asyncio.gather(*(turns.ask_in_turn(None, "frame", line) for line in lines))

    with ThreadPoolExecutor(1) as apart:  # Playwright has an event loop in this thread
        for _ in range(2):
            assert apart.submit(asyncio.run, together([b"a", b"b", b"a"])).result() == [b"aa", b"bb", b"aa"]
    assert asked == [b"a", b"b"] * 2
