"""A process that removes a folder once the server has ended, however it ended."""

import shutil
import signal
import sys

if __name__ == "__main__":
    for name in (
        "SIGINT",
        "SIGTERM",
        "SIGHUP",
    ):  # a terminal or a service manager sends them to the whole group
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    print(flush=True)  # ready
    sys.stdin.buffer.read()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
