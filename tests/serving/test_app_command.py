import os
import socket
import sys
from types import SimpleNamespace

import psutil
import pytest
from typer.testing import CliRunner

from yolo_viz.cli.main import cli
from yolo_viz.runtime import launch


@pytest.fixture
def start(monkeypatch):
    """Runs `yolo-viz app` as far as Streamlit, and gives the options that Streamlit would get."""
    monkeypatch.setattr("streamlit.web.cli.main", lambda prog_name: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(os, "environ", dict(os.environ))

    def run(*options):
        result = CliRunner().invoke(cli, ["app", *map(str, options)])
        assert result.exit_code == 0, result.output
        return sys.argv[3:], result.output

    return run


def test_folders_and_other_options_are_passed_on(start, tmp_path):
    options, _ = start("--data", tmp_path, "--data", tmp_path.parent, "--port", 9000, "--theme.base", "dark")
    assert options == ["--server.port=9000", "--theme.base", "dark"]
    assert launch.data_folders() == [tmp_path.resolve(), tmp_path.parent.resolve()]


def test_the_room_gets_this_machines_address_without_asking_the_internet(start, monkeypatch):
    interfaces = {"lo": ("127.0.0.1", 900), "bridge": ("192.0.2.1", 5), "wifi": ("198.51.100.7", 80)}
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, (ip, _) in interfaces.items()
    }
    traffic = {name: SimpleNamespace(bytes_recv=count) for name, (_, count) in interfaces.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_io_counters", lambda pernic: traffic)
    options, printed = start("--room")
    assert options == ["--server.address=0.0.0.0", "--browser.serverAddress=198.51.100.7"]
    assert "also 192.0.2.1." in printed
