"""The worker's end of its connections to the server."""

import contextlib
import os
import pickle
import pkgutil
import signal
import sys
import threading
import traceback
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener

from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import parent_pipe, when_parent_lets_go
from yolo_viz.runtime.tensorflow_start import start_on_cpu


def serve(connection: Connection) -> None:
    with connection, contextlib.suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            try:
                connection.send((pkgutil.resolve_name(function)(*arguments), None))
            except InputError as error:
                connection.send((None, error))
            except Exception:  # as text: unpickling one of TensorFlow's errors would import it in the server
                connection.send((None, RuntimeError(traceback.format_exc())))


def accept(listener: Listener) -> None:
    while True:
        with contextlib.suppress(AuthenticationError, EOFError, ConnectionError):
            threading.Thread(target=serve, args=[listener.accept()], daemon=True).start()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which then ends this process
    key, ended = parent_pipe().read(32), threading.Event()
    to_server = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that nothing else gets into that pipe
    when_parent_lets_go(ended.set)
    try:
        start_on_cpu()
    except InputError as error:
        os.write(to_server, pickle.dumps(error))
        return
    from yolo_viz.worker import actions

    actions.prepare()
    with Listener(authkey=key, backlog=64) as listener:
        os.write(to_server, pickle.dumps(listener.address))
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        threading.Thread(target=actions.warm_up, daemon=True).start()
        ended.wait()


if __name__ == "__main__":
    main()
