"""Run every benchmark, one after another, on a machine that does nothing else. It takes about an hour."""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--bccd", help="the BCCD data set's folder")
    parser.add_argument("--raccoon", help="the raccoon data set's folder")
    parser.add_argument("--datum", help="Datumaro's `datum` program")
    parser.add_argument("--ultralytics", help="the Python of an environment with Ultralytics")
    parser.add_argument("--cleanlab", help="the Python of an environment with cleanlab")
    given = {name: value for name, value in vars(parser.parse_args()).items() if value}

    def options(*names: str) -> list[str]:
        return [f"--{name}={given[name]}" for name in names if name in given]

    benchmarks = {
        "loss": [],
        "modern_losses": options("ultralytics"),
        "frames": [],
        "lessons": [],
        "board": [],
        "interactions": [],
        "classroom": [],
        "live_class": [],
        "train_page": [],
        "training": [
            "shapes",
            "overhead",
            "v4",
            "modern",
            "nilboy_against_paper",
            *options("bccd", "raccoon"),
        ],
        "audit": [*([given["bccd"]] if "bccd" in given else []), *options("datum")],
        "review": options("cleanlab"),
        "check": [],
        "check_loss": [],
    }
    failed = []
    for name, arguments in benchmarks.items():
        print(f"\n== {name}", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *arguments]):
            failed.append(name)
    sys.exit(f"These did not run to their end: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
