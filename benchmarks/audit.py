"""The whole `audit` command: against Datumaro on a real set, and on generated sets of growing size.

python -m benchmarks.audit [BCCD_FOLDER] [--datum PATH/TO/datum] [--skip-large]

Datumaro goes in an environment of its own: `pip install "datumaro[cli]"`.
"""

import argparse
import io
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks.report import report
from yolo_viz.datasets import read_dataset

REPEATS = 5
COCO_IMAGES, COCO_BOXES, OUTLINE_POINTS = 118_000, 860_000, 24  # about those of COCO's train2017
LINKS_TO_ONE_FILE = 10_000


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str


def run(command: list[object], folder: Path, statuses: tuple[int, ...] = (0, 1)) -> Run:
    # As installed programs do, both run from compiled bytecode: the first run writes it.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    if process.returncode not in statuses or "Traceback" in text:
        raise RuntimeError(f"{command} failed:\n{text[-2000:]}")
    return Run(
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20),
        text,
    )


def audit(path: Path, scratch: Path) -> Run:
    return run([sys.executable, "-m", "yolo_viz", "audit", path], scratch)


def against_datumaro(bccd: Path, datum: Path | None, scratch: Path) -> None:
    # Datumaro reads only the classes in a label map, and reads an image again for each list that names it.
    folder = Path(shutil.copytree(bccd, scratch / "voc", copy_function=shutil.copyfile))
    for directory in (folder, folder / "ImageSets/Main"):
        directory.chmod(0o755)
    (folder / "labelmap.txt").write_text("".join(f"{name}:::\n" for name in read_dataset(bccd).classes))
    (folder / "ImageSets/Main/trainval.txt").unlink(missing_ok=True)
    ours, theirs = [], []
    for _ in range(REPEATS + 1):  # the first warms the disk cache
        ours.append(audit(folder, scratch))
        if datum:
            theirs.append(
                run([datum, "validate", "-t", "detection", f"{folder}:voc_detection"], scratch, (0,))
            )
    print(ours[0].output.splitlines()[-1])
    seconds = statistics.median(one.seconds for one in ours[1:])
    report(f"audit of {bccd.name}, whole command", seconds, "s")
    if theirs:
        baseline = statistics.median(one.seconds for one in theirs[1:])
        report("datum validate", baseline, "s")
        report("audit against datum validate", baseline / seconds, "x", at_least=4)
        cpu = [statistics.median(one.cpu_seconds for one in runs[1:]) for runs in (theirs, ours)]
        report("  in CPU time", cpu[0] / cpu[1], "x")


def write_images(folder: Path, count: int) -> None:
    """Hard links, so that 100,000 images take little disk. The audit still decodes each."""
    folder.mkdir(parents=True)
    photo = io.BytesIO()
    Image.new("RGB", (640, 480), "grey").save(photo, "JPEG")
    for index in range(count):
        if index % LINKS_TO_ONE_FILE:
            os.link(folder / f"{index - index % LINKS_TO_ONE_FILE}.jpg", folder / f"{index}.jpg")
        else:
            (folder / f"{index}.jpg").write_bytes(photo.getvalue())


def yolo_set(folder: Path, count: int, rng: random.Random) -> Path:
    write_images(folder / "images", count)
    (folder / "labels").mkdir()
    for index in range(count):
        rows = (
            f"{rng.randrange(20)} {rng.uniform(0.1, 0.9):.6f} {rng.uniform(0.1, 0.9):.6f} 0.1 0.15\n"
            for _ in range(7)
        )
        (folder / f"labels/{index}.txt").write_text("".join(rows))
    return folder


def coco_set(folder: Path, rng: random.Random) -> Path:
    write_images(folder / "images", COCO_IMAGES)
    images = [
        {"id": index, "file_name": f"{index}.jpg", "width": 640, "height": 480}
        for index in range(COCO_IMAGES)
    ]
    categories = json.dumps([{"id": index, "name": f"class {index}"} for index in range(80)])
    outline = json.dumps([[round(rng.uniform(0, 480), 2) for _ in range(2 * OUTLINE_POINTS)]])
    with (folder / "instances.json").open("w") as file:
        file.write(f'{{"images": {json.dumps(images)}, "categories": {categories}, "annotations": [')
        for index in range(COCO_BOXES):
            box = [round(rng.uniform(1, side), 2) for side in (500, 350, 130, 120)]
            file.write(
                f'{"," * bool(index)}{{"segmentation": {outline}, "iscrowd": 0, "id": {index}, '
                f'"image_id": {rng.randrange(COCO_IMAGES)}, "bbox": {box}, "category_id": {index % 80}}}'
            )
        file.write("]}")
    return folder


def scale(scratch: Path) -> None:
    rng, runs = random.Random(0), []
    audit(yolo_set(scratch / "warm", 10, rng), scratch)
    for count in (10_000, 100_000):
        runs.append(audit(yolo_set(scratch / str(count), count, rng), scratch))
        assert f"{count:,} images, {7 * count:,} usable boxes" in runs[-1].output
        report(f"{count:,} images in YOLO text, 7 boxes each", runs[-1].seconds, "s", at_most=12)
        report("  CPU time", runs[-1].cpu_seconds, "s")
        report("  peak memory", runs[-1].gigabytes, "GB")
    report("10 times the images: time", runs[1].seconds / runs[0].seconds, "x", at_most=12)
    report("10 times the images: memory", runs[1].gigabytes / runs[0].gigabytes, "x", at_most=12)
    folder = coco_set(scratch / "coco", rng)
    coco = audit(folder, scratch)
    assert f"{COCO_BOXES:,} usable boxes" in coco.output
    megabytes = (folder / "instances.json").stat().st_size // 2**20
    report(f"COCO, {COCO_BOXES:,} boxes with outlines ({megabytes} MB)", coco.seconds, "s", at_most=60)
    report("  peak memory", coco.gigabytes, "GB", at_most=4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "bccd", nargs="?", type=Path, help="the BCCD set, or another in the VOC devkit's folders"
    )
    parser.add_argument("--datum", type=Path, help="Datumaro's `datum` program")
    parser.add_argument(
        "--skip-large", action="store_true", help="leave out the generated sets (1 GB of disk)"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.bccd:
            against_datumaro(
                options.bccd.resolve(), options.datum and options.datum.absolute(), Path(scratch)
            )
        if not options.skip_large:
            scale(Path(scratch))


if __name__ == "__main__":
    main()
