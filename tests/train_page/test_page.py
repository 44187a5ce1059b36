"""What the page queues and says, with a queue that never trains."""

import pytest
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT
from tests.training.drawn_sets import STYLES, write_set
from yolo_viz import read_dataset
from yolo_viz.datasets.anchors import fit_anchors
from yolo_viz.datasets.example import example_dataset
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.runtime.launch import RUNS_VARIABLE
from yolo_viz.training.queue import TrainingQueue
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run, write_record
from yolo_viz.training.settings import RunSettings
from yolo_viz.ui.train.saved import training_queue
from yolo_viz.ui.visitor import COOKIE

pytestmark = pytest.mark.slow


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv(RUNS_VARIABLE, str(tmp_path))
    monkeypatch.setattr(TrainingQueue, "start", lambda queue: queue)
    training_queue.cache_clear()
    yield AppTest.from_file(ROOT / "pages/train.py", default_timeout=60).run()
    training_queue.cache_clear()


@pytest.fixture
def runs(tmp_path):
    return lambda: [Run(folder) for folder in sorted(tmp_path.glob("visitors/*/*"))]


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def text_of(app):
    return "".join(element.proto.body for element in app.get("html"))


def test_start_queues_the_defaults(app, runs):
    press(app, "Start")
    assert [run.settings for run in runs()] == [RunSettings()]


def test_rare_settings_count_while_they_are_folded_away(app, runs):
    app.session_state["train_settings"] = True
    app.run()
    for key, value in {"train_seed": 7, "train_weight/v1-paper/coord": 2.0}.items():
        app.number_input(key).set_value(value)
    choices = {
        "train_optimiser/small": "momentum",
        "train_unit": "seconds",
        "train_switch/v1-paper/ties": "nilboy",
    }
    for key, value in choices.items():
        app.selectbox(key).set_value(value)
    app.run()
    app.session_state["train_settings"] = False
    app.run()
    press(app, "Start")
    chosen = {"weights": {"coord": 2}, "switches": {"ties": "nilboy"}}
    assert runs()[0].settings == RunSettings(seed=7, optimiser="momentum", seconds=20, **chosen)


def test_the_network_and_the_loss_follow_each_other(app):
    assert app.selectbox("train_network").set_value("csp").run().selectbox("train_loss").value == "v4-tiny"
    assert (
        app.selectbox("train_loss").set_value("v1-nilboy").run().selectbox("train_network").value == "small"
    )


@pytest.mark.parametrize("network", ["small-fc", "csp"])
def test_nilboy_against_paper_differ_in_the_loss_alone(app, runs, network):
    app.selectbox("train_network").set_value(network).run()
    press(app, "nilboy against paper")
    nilboy, paper = (run.settings for run in runs())
    assert (nilboy.loss, nilboy.replace(loss="v1-paper")) == ("v1-nilboy", paper)


def test_nilboy_against_paper_says_what_it_overrides_and_both_runs_obey(app, runs):
    app.session_state["train_switch/v1-paper/ties"] = "nilboy"
    press(app.run(), "nilboy against paper")
    assert "Tied IoUs" in app.info[0].value and "network" not in app.info[0].value
    for button, state in [("Stop", "stopped"), ("Resume", "waiting"), ("Stop", "stopped")]:
        press(app, button)
        assert [training_queue().status(run).state for run in runs()] == [state, state]
    press(app.selectbox("train_network").set_value("csp").run(), "nilboy against paper")
    assert "network csp" in app.info[0].value


def test_no_steps_start_nothing(app, runs):
    next(button for button in app.button if button.label == "Start").click()
    app.number_input("train_steps/shapes").set_value(0).run()
    assert "steps" in app.error[0].value and not runs()


def test_the_first_click_after_a_restart_counts_for_the_runs_that_were_shown(app, runs):
    def pressed_after_a_restart(label):
        restarted = AppTest.from_file(ROOT / "pages/train.py", default_timeout=60)
        restarted.session_state[COOKIE] = app.session_state[COOKIE]
        next(button for button in app.button if button.label == label).click()
        restarted._run(app._tree.get_widget_states())
        return [training_queue().status(run).state for run in runs()]

    press(app, "nilboy against paper")
    press(app, "Stop")
    assert pressed_after_a_restart("Resume") == ["waiting", "waiting"]
    app.session_state["train_view"] = "Live"
    app.run().selectbox("train_run").set_value(runs()[0].folder.name).run()
    assert pressed_after_a_restart("Delete run 1 for good") == ["waiting"]
    assert runs()[0].settings.loss == "v1-paper"


def test_a_score_is_shown_with_the_step_it_is_from(app, runs):
    press(app, "Start")
    status = Status(state="failed", step=148, map50=0.442, map50_step=105, left_out="2 pictures left out")
    write_record(runs()[0].status_file, status)
    assert "<b>0.442</b> at step 105" in text_of(app.run()) and status.left_out in text_of(app)


def test_an_unusable_set_is_refused_at_start_with_a_way_to_labels(app, runs, tmp_path, monkeypatch):
    lone, links = read_dataset(write_set(tmp_path / "set", STYLES["square"], {"": 1})), []
    monkeypatch.setattr("yolo_viz.ui.train.starting.pick_dataset", lambda key: lone)
    monkeypatch.setattr("streamlit.page_link", lambda page, label: links.append(page.name))
    press(app.selectbox("train_data").set_value("dataset").run(), "Start")
    assert "at least 2 pictures" in app.error[0].value
    assert (runs(), links) == ([], ["labels.py"])


def test_each_time_anchors_are_taken_on_the_labels_page_the_next_run_fits_its_own(app, runs):
    app.session_state["train_anchors_for"] = "v4-tiny"
    app.run().selectbox("train_loss").set_value("v1-paper").run()
    assert app.selectbox("train_loss").value == "v1-paper"
    app.session_state["train_anchors_for"] = "v4-tiny"
    press(app.run(), "Start")
    settings = runs()[0].settings
    assert (settings.loss, settings.anchors) == ("v4-tiny", fit_anchors(example_dataset()).settings.anchors)


def test_a_waiting_visitor_sees_their_place_and_a_third_run_is_refused(app, runs):
    queue = training_queue()
    for other in range(queue.limits.trainers + 2):
        queue.submit(f"other{other}", RunSettings())
    press(app, "Start")
    assert "Run 1: waiting, number 3 in the queue" in text_of(app)
    assert len(app.selectbox("train_run").options) == 1
    press(app, "Start")
    press(app, "Start")
    assert "Wait for one to end" in app.toast[0].value
    assert len(app.selectbox("train_run").options) == 2


@pytest.mark.parametrize(("fault", "resumable"), [("nan", False), ("disk", True), ("memory", True)])
def test_a_fault_and_the_device_advice_are_shown(app, runs, fault, resumable):
    press(app, "Start")
    status = Status(
        state="failed", fault=fault, message="In **coord** at step 9", device_advice="Mend the driver"
    )
    write_record(runs()[0].status_file, status)
    app.run()
    assert app.error[0].value == r"In \*\*coord\*\* at step 9"
    assert app.warning[0].value == "Mend the driver"
    assert ("Resume" in [button.label for button in app.button]) == resumable


@pytest.mark.parametrize("damaged", ["settings.json", "status.json"])
def test_a_damaged_run_gets_a_message_and_can_be_deleted(app, runs, tmp_path, damaged):
    press(app, "Start")
    (runs()[0].folder / damaged).write_text("{")
    app.run()
    assert damaged.replace(".", r"\.") in app.error[0].value
    assert tmp_path.name not in app.error[0].value.replace("\\", "")
    press(app, "Delete run 1 for good")
    assert not runs()


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_shows_its_layers_before_any_run(app, network):
    app.session_state["train_first_view"] = "Layers"
    app.selectbox("train_network").set_value(network).run()
    total = {"nilboy": "45,089,374", "csp": "5,952,728"}.get(network, "")
    assert f"{total} parameters" in app.markdown[0].value
    assert "Conv2D 3x3" in text_of(app)
