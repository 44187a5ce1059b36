"""What any command prints arrives as plain text, and a failure to print it is told truly."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import sys, typer
from yolo_viz.cli.main import cli, main

@cli.command()
def say(text: str, status: int = 0):
    print(text)
    print(text, file=sys.stderr)
    sys.stdout.buffer.write(b"end")
    raise typer.Exit(status)

main()
"""


def say(*arguments, stdout=subprocess.PIPE, encoding="utf-8"):
    command, env = [sys.executable, "-c", SCRIPT, "say", *arguments], {"PYTHONIOENCODING": encoding}
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | env)


def test_control_characters_and_those_that_the_encoding_lacks_are_spelt_out():
    result = say("é猫\x1b[2J\r\x07", encoding="cp1252")
    line = b"\xe9\\u732b\\u001b[2J\\u000d\\u0007"
    assert (result.stdout.split(), result.stderr.split()) == ([line, b"end"], [line])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_exits_2_with_the_cause():
    with Path("/dev/full").open("wb") as full:
        result = say("a", "--status", "1", stdout=full)
    assert result.returncode == 2
    assert result.stderr == b"error: the output could not be written: No space left on device\n"


@pytest.mark.parametrize("status", [0, 3])
def test_a_reader_that_has_left_changes_no_status(status):
    reader, writer = os.pipe()
    os.close(reader)
    result = say("a", "--status", str(status), stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr.split()) == (status, [b"a"])
