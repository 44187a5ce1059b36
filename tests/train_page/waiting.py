import time

import psutil


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def children_running(parent, module):
    found = []
    for child in psutil.Process(parent).children():
        try:
            found += [child] * (module in child.cmdline())
        except psutil.NoSuchProcess:
            continue
    return found
