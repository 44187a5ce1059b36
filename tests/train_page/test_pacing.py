import threading
import time
from concurrent.futures import ThreadPoolExecutor

from yolo_viz.ui.train import pacing


def test_scripts_that_arrive_together_run_one_after_another(monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_TURN", 60)
    events = []

    def script(_):
        with pacing.one_at_a_time():
            events.append("in")
            time.sleep(0.01)
            events.append("out")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(script, range(8)))
    assert events == ["in", "out"] * 8


def test_a_script_that_waits_does_not_hold_up_the_next():
    ran = threading.Event()

    def script():
        with pacing.one_at_a_time():
            ran.set()

    with pacing.one_at_a_time():
        threading.Thread(target=script).start()
        assert ran.wait(30)
