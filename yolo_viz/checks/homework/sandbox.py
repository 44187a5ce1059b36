"""Start the runner, confined by bubblewrap: it sees Python, NumPy and one submission, and nothing else."""

import json
import os
import platform
import shutil
import struct
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from yolo_viz.checks.homework import runner
from yolo_viz.checks.homework.assignment import POINTS
from yolo_viz.runtime.paths import IMPORT_ROOT

_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_SCRATCH_BYTES = 16 * 2**20
# By machine: the kernel's code for it, and the system calls that make a process or unowned memory:
# fork, vfork, clone, clone3 and shmget.
_REFUSED_CALLS = {"x86_64": (0xC000003E, (57, 58, 56, 435, 29)), "aarch64": (0xC00000B7, (220, 435, 194))}


@dataclass(frozen=True)
class Sandbox:
    """Without `confined`, only the limits hold."""

    confined: bool
    seconds: int  # of CPU, for each part
    megabytes: int
    private: tuple[Path, ...] = ()  # hidden even if they lie among the system's libraries

    def start(self, folder: Path, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        """The runner, for the submission in `folder`. It ends when its standard input closes."""
        # Not the environment's Python, whose site-packages hold our answers.
        python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
        numpy = Path(np.__file__).parent
        script, place = ("/runner.py", "/submission") if self.confined else (runner.__file__, str(folder))
        settings = json.dumps([place, str(numpy.parent), self.megabytes, self.seconds, len(POINTS)])
        command = [str(python), "-I", "-S", "-B", script, settings]
        environment = {
            name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ
        }
        with tempfile.TemporaryFile() as rules:
            descriptors = []
            if self.confined:
                options = self._confinement(python, numpy, folder)
                if platform.machine() in _REFUSED_CALLS:
                    rules.write(_one_process_filter(*_REFUSED_CALLS[platform.machine()]))
                    rules.seek(0)
                    descriptors = [rules.fileno()]
                    options += ["--seccomp", str(rules.fileno())]
                command = [shutil.which("bwrap") or "bwrap", *options, *command]
            return subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=folder,
                env=environment | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                pass_fds=descriptors,
                start_new_session=True,
            )

    def obstacle(self) -> str:
        """Why the runner cannot start here. Empty if it can."""
        if self.confined and not shutil.which("bwrap"):
            return "bubblewrap is not installed"
        with tempfile.TemporaryDirectory() as folder:
            ready, complaint = self.start(Path(folder), subprocess.PIPE).communicate()
        return "" if ready else (complaint.decode(errors="replace").strip() or "it ended").splitlines()[-1]

    def _confinement(self, python: Path, numpy: Path, folder: Path) -> list[str]:
        options = [
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--cap-drop",
            "ALL",
            "--dev",
            "/dev",
        ]
        options += ["--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"]
        # Python may lie behind a link, as with pyenv, and looks for its library where it really is.
        own = Path(sys.base_prefix, "lib").resolve(), Path(sysconfig.get_path("stdlib")).resolve()
        shown = [*map(Path, _LIBRARIES), *own]
        shown = [path for path in dict.fromkeys(shown) if path.exists()]
        for path in (*shown, python):
            options += ["--ro-bind", str(path), str(path)]

        packages = [found for path in shown if path.is_dir() for found in path.glob("python*/*-packages")]
        secrets = {path.resolve() for path in (*packages, IMPORT_ROOT, *self.private) if path.is_dir()}
        # /lib is often /usr/lib again, so one folder may show in two places.
        hidden = {
            path / secret.relative_to(path.resolve())
            for path in shown
            for secret in secrets
            if path.resolve() in secret.parents
        }
        hidden -= {path for path in hidden if hidden & set(path.parents)}
        for path in hidden:
            options += ["--tmpfs", str(path)]
        for path in (numpy, numpy.with_name("numpy.libs")):
            options += ["--ro-bind-try", str(path), str(path)]
        options += ["--ro-bind", runner.__file__, "/runner.py", "--ro-bind", str(folder), "/submission"]
        for path in (*hidden, Path("/dev"), Path("/")):  # these are memory, which no limit would count
            options += ["--remount-ro", str(path)]
        return [*options, "--chdir", "/tmp"]


def _one_process_filter(machine: int, refused: tuple[int, ...]) -> bytes:
    """A seccomp program, as each new process would get the limits afresh, and root has no limit on them."""
    load, if_equal, if_at_least, end = 0x20, 0x15, 0x35, 0x06
    allow, refuse, first_of_another_abi = 0x7FFF0000, 0x00050001, 0x40000000
    # Each row is an operation, how many rows to skip if true and if false, and an operand.
    program = [
        (load, 0, 0, 4),  # the machine
        (if_equal, 0, len(refused) + 3, machine),
        (load, 0, 0, 0),  # the call's number
        (if_at_least, len(refused) + 1, 0, first_of_another_abi),
        *((if_equal, len(refused) - index, 0, call) for index, call in enumerate(refused)),
        (end, 0, 0, allow),
        (end, 0, 0, refuse),
    ]
    return b"".join(struct.pack("HBBI", *row) for row in program)
