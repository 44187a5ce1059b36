"""Each format as people, Windows and spreadsheets save it."""

import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.datasets.sets import BOX, CASES, PHOTO, ROW, boxes, coco, found, picture, read, table, voc
from yolo_viz.datasets import read_dataset
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.formats import FILE_FORMATS, row_formats, rows
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.errors import InputError

PEACH = {"a.jpg": [["pêche", 20.5, 20, 60, 60]]}
HEADER = "filename,width,height,class,xmin,ymin,xmax,ymax"
PLAIN = f"{HEADER}\na.jpg,200,100,pêche,20.5,20,60,60\n"
TABLES = {
    "cp1252": PLAIN.encode("cp1252"),
    "utf-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "decimal commas": PLAIN.replace(",", ";").replace("20.5", "20,5"),
    "quoted decimal commas": PLAIN.replace("20.5", '"20,5"'),
    "sep line": "sep=;\r\n" + PLAIN.replace(",", ";"),
    "old mac line ends": PLAIN.replace("\n", "\r"),
    "titles and empty rows": 'Fruit, "ripe\n\n,,,\n' + PLAIN + ",,,,,,,\n",
    "units": PLAIN.replace("ymax\n", "ymax\n,px,px,,px,px,px,px\n"),
    "typed on a Mac in Japan": PLAIN.replace("ê", "e\u0302").replace("20.5", "２０．５"),
    "padded": PLAIN.replace(",", " , "),
    "all quoted": "\n".join(",".join(f'"{cell}"' for cell in row.split(",")) for row in PLAIN.split()),
    "pandas index, other order and case": ",Y Max,X_MIN,Label,Image,ymin,xmax\n0,60,20.5,pêche,a.jpg,20,60\n",
    "a note over two lines": PLAIN.replace("ymax", "ymax,note").replace("60\n", '60,"one\ntwo"\n'),
    "retinanet": "a.jpg,20.5,20,60,60,pêche\n",
    "retinanet under a title": "Boxes, checked\na.jpg;20,5;20;60;60;pêche\n",
    "retinanet with names": "path,x1,y1,x2,y2,class_name\na.jpg,20.5,20,60,60,pêche\n",
    "tensorflow without names": PLAIN.split()[1],
    "corner and size": "label,bbox_x,bbox_y,bbox_width,bbox_height,image_name\npêche,20.5,20,39.5,40,a.jpg",
    "retinanet with its own word for class": "path,x1,y1,x2,y2,fruit\na.jpg,20.5,20,60,60,pêche\n",
    "tensorflow with its own word for class": PLAIN.replace("class", "fruit"),
    "its own word for image": "label,photo,xmin,xmax,ymin,ymax\npêche,a.jpg,20.5,60,20,60\n",
    "xmin and a size": "image,xmin,ymin,width,height,label\na.jpg,20.5,20,39.5,40,pêche\n",
    "centre and size": "image,class,x_center,y_center,w,h\na.jpg,pêche,0.20125,0.4,0.1975,0.4\n",
    "three decimals": "a.jpg;20.500;20.0;60.000;60.000;pêche\n",
    "open images": "ImageID,Source,LabelName,XMin,XMax,YMin,YMax\na,x,pêche,0.1025,0.3,0.2,0.6\n",
}


@pytest.mark.parametrize("name", ["labels.CSV", "labels.txt"])
@pytest.mark.parametrize("form", TABLES)
def test_tables(form, name, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, name: TABLES[form]})
    assert (boxes(dataset), found(dataset)) == (PEACH, [])


def test_a_score_is_not_taken_for_the_class(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "t.csv": "path,x1,y1,x2,y2,score\na.jpg,20,20,60,60,0.9\n"})
    assert boxes(dataset) == {"a.jpg": [["object", *BOX]]}


def test_x_and_y_with_a_size_are_not_guessed_at(tmp_path):
    with pytest.raises(InputError, match=r"t\.csv, line 1: x and y may be a box's corner or its centre"):
        read(tmp_path, {"a.jpg": PHOTO, "t.csv": "filename,x,y,width,height,class\na.jpg,20,20,40,40,cat\n"})


@pytest.mark.parametrize("row", ["a.jpg;20,5;20;1.100;60;cat", "a.jpg\t20\t20\t1,100\t60\tcat"])
def test_a_mark_that_may_group_thousands_is_reported(row, tmp_path):
    [finding] = read(tmp_path, {"a.jpg": PHOTO, "t.csv": row}).findings
    assert "may be 1.1 or 1100" in finding.cause


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_background_file_that_holds_only_a_bom_is_read_in_silence(encoding, tmp_path, caplog):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.txt": "".encode(encoding)})
    assert (boxes(dataset), found(dataset), caplog.text) == ({"a.jpg": []}, [], "")


def test_a_broken_first_row_of_a_list_is_no_title(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "b.jpg": PHOTO, "t.txt": "a.jpg to do\nb.jpg 20,20,60,60,0\n"})
    assert found(dataset) == [("unreadable-labels", "a.jpg")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,cat,1,2,x,4", "'x' is not a number"),
        ("a.jpg,cat,1,2,nan,4", "'nan' is not a number"),
        ("a.jpg,cat,1,2,3", "a number is missing"),
        ("a.jpg,,1,2,3,4", "no class"),
        ("a.jpg,cat,1,5,2,5,30,40", "more fields"),
        ('a.jpg,cat,1,2,"1,234",4', "may be 1.234 or 1234"),
        ('a.jpg,"cat,1,2,3', "a number is missing"),
    ],
)
def test_a_bad_row_is_named_and_spares_the_others(row, cause, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.csv": table() + row + "\na.jpg,cat,20,20,60,60\n"})
    [finding] = dataset.findings
    assert finding[:4] == ("unreadable-labels", "a.jpg", "l.csv", "line 2")
    assert cause in finding.cause
    assert boxes(dataset) == {"a.jpg": [["cat", *BOX]]}


def test_two_spellings_of_a_class_get_a_notice(tmp_path):
    rows = table("a.jpg", "c.jpg") + table("b.jpg", name="Cat.")
    [finding] = read(tmp_path, {"a.jpg": PHOTO, "b.jpg": PHOTO, "c.jpg": PHOTO, "l.csv": rows}).findings
    assert (*finding[:4], finding.is_fault) == ("similar-class", "b.jpg", "l.csv", "line 5", False)


def test_a_list_file_with_only_bad_rows_is_still_one(tmp_path):
    assert found(read(tmp_path, {"a.jpg": PHOTO, "l.txt": "a.jpg 1,2,3,4"})) == [
        ("unreadable-labels", "a.jpg")
    ]


def test_every_row_has_its_size_checked(tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "l.csv": PLAIN + "a.jpg,100,200,cat,1,2,3,4\n"})
    assert [(finding.code, finding.place) for finding in dataset.findings] == [("size-mismatch", "line 3")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.txt", "pêche\r\n\r\nno\r\n".encode("utf-16")),
        ("Classes.TXT", "pêche \nno".encode("cp1252")),
        ("cfg/obj.names", "\ufeffpêche\nno\n"),
        ("data.yaml", "names:\n- pêche\n- no\n"),
        ("data.yaml", "names:\n\t1: no\n\t0: 'pêche'\n"),
        ("classes.csv", "name;id\nno;1.0\npêche;0.0\nTotal;1\n"),
        ("classes.csv", "Class list\nid,name\n0,pêche\n1,no\n"),
    ],
)
def test_class_lists(name, content, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.txt": ROW + "2 .5 .5 .1 .1", name: content})
    assert (dataset.classes, found(dataset)) == (("pêche", "no"), [("unknown-class", "a.jpg")])


def test_open_images_ids_get_their_names(tmp_path):
    files = {"train-annotations-bbox.csv": TABLES["open images"].replace("pêche", "/m/0dj6p")}
    files["class-descriptions-boxable.csv"] = "/m/011k07,Tortoise\n/m/0dj6p,pêche\n"
    assert boxes(read(tmp_path, {"a.jpg": PHOTO, **files})) == PEACH


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("0 0.5 0.5 0.2 0.2 0.9", "unreadable-labels"),
        ("0 0.5 0.5 0.2", "unreadable-labels"),
        ("cat 0.5 0.5 0.2 0.2", "unreadable-labels"),
        ("0.5 0.5 0.5 0.2 0.2", "unreadable-labels"),
        ("0 0,5 0,5 0,2 0,2", "unreadable-labels"),
        ("0 nan 0.5 0.2 0.2", "unreadable-labels"),
        ("0 10 10 50 10 30 40", "not-normalised"),
        ("-1 0.5 0.5 0.2 0.2", "unknown-class"),
        ("0 1.5 0.5 0.2 0.2", "out-of-bounds"),
        ("0.0e+00 2e-1 .4 .2 .4", "duplicate-box"),
    ],
)
def test_yolo_rows(row, code, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.txt": f"{ROW}\n{row}\n"})
    assert [(finding.code, finding.place) for finding in dataset.findings] == [(code, "line 3")]
    assert boxes(dataset) == {"a.jpg": [["0", *BOX]]}


@pytest.mark.parametrize(
    "text",
    [
        "image.jpg x0,y0,x1,y1,class\nC:\\my photos\\a.jpg 20.5,20,60,60,3 \n",
        "Boxes of May 2020\n\na.JPG\t20.5\t20\t60\t60\t3\r\n",
        '"my photos/a.jpg" 20.5, 20, 60, 60, 3',
        "a.jpg 20,5 20 60 60 3",
    ],
)
def test_list_files(text, tmp_path):
    dataset = read(tmp_path, {"a.jpg": PHOTO, "list.txt": text})
    assert (boxes(dataset), found(dataset)) == ({"a.jpg": [["3", 20.5, 20, 60, 60]]}, [])


@pytest.mark.parametrize(
    "content",
    [
        voc("pêche", [20.5, 20, 60, 60]).encode("cp1252"),
        ('<?xml version="1.0" encoding="utf-8"?>' + voc("pêche", [20.5, 20, 60, 60])).encode("utf-16"),
        ('\n<?xml version="1.0" encoding="gbk"?>' + voc("\n pêche ", ["20,5", 20, 60, 60])).encode("gbk"),
        "<!DOCTYPE annotation>"
        + voc("pêche", [20.5, 20, 60, 60])
        .replace("xmin", "XMin")
        .replace("<annotation", '<annotation xmlns="x"'),
    ],
)
def test_voc(content, tmp_path):
    assert boxes(read(tmp_path, {"a.jpg": PHOTO, "a.xml": content})) == PEACH


def test_coco_annotations_that_give_no_box_are_named(tmp_path):
    annotations = [
        {"image_id": "0", "category_id": 1.0, "segmentation": [[20, 20, 60, 30, 40, 60]]},
        {"image_id": 9, "category_id": 1, "bbox": BOX},
        {"image_id": 0, "category_id": 1, "bbox": [1, 2, float("nan"), 4]},
    ]
    dataset = read(
        tmp_path, {"a.jpg": PHOTO, "l.json": coco("a.jpg", annotations=annotations, name="c\udce9😀")}
    )
    assert boxes(dataset) == {"a.jpg": [["c?😀", *BOX]]}
    assert [(finding.code, finding.place) for finding in dataset.findings] == [
        ("missing-image", "annotations[1]"),
        ("unreadable-labels", "annotations[2]"),
    ]


def test_labelme_circles_become_boxes_and_points_a_notice(tmp_path):
    shapes = [
        {"label": "cat", "shape_type": "circle", "points": [[40, 40], [52, 56]]},
        {"label": "nose", "shape_type": "point", "points": [[40, 40]]},
    ]
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.json": json.dumps({"shapes": shapes})})
    assert (boxes(dataset), found(dataset)) == ({"a.jpg": [["cat", *BOX]]}, [("not-a-box", "a.jpg")])


def test_cvat_turned_boxes_and_tracks(tmp_path):
    text = """<annotations><image name="a.jpg" subset="Validation">
      <box label="cat" xtl="30" ytl="20" xbr="50" ybr="60" rotation="90"/></image>
      <track label="cat"><box frame="3" outside="0" xtl="20" ytl="20" xbr="60" ybr="60"/>
      <box frame="4" outside="1" xtl="20" ytl="20" xbr="60" ybr="60"/></track></annotations>"""
    dataset = read(tmp_path, {"a.jpg": PHOTO, "frame_000003.PNG": PHOTO, "annotations.xml": text})
    assert boxes(dataset) == {"a.jpg": [["cat", 20, 30, 60, 50]], "frame_000003.PNG": [["cat", *BOX]]}
    assert (found(dataset), dataset.splits) == ([], ["val", None])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_sizes_are_as_displayed_and_cut_off_pictures_are_unreadable(kind, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    whole = picture(800, 400, kind, exif=exif)
    dataset = read(tmp_path, {"a.jpg": whole, "b.jpg": whole[:-40], "a.txt": "", "b.txt": ""})
    [image] = dataset.images
    assert (image.width, image.height) == dataset.open_image(image).size == (400, 800)
    assert found(dataset) == [("unreadable-image", "b.jpg")]


SAMPLES = [
    path
    for path in sorted(CASES.glob("*/data/**/*.*"))
    if path.suffix in (".xml", ".json", ".jsonl", ".csv", ".txt")
]


@given(st.data())
def test_no_damage_to_a_label_file_crashes_its_reader(data):
    path = data.draw(st.sampled_from(SAMPLES))
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    damage = data.draw(
        st.sampled_from([b"", b'"', b"\0", b"\xff", b"null", b"[]", b"{}", b"1e999", b"\n", b",", b"-"])
    )
    document = Document(
        path.name, content[:start] + damage + content[start + data.draw(st.integers(0, 9)) :], True
    )
    readers = [reader.read for reader in FILE_FORMATS if path.suffix in reader.SUFFIXES]
    for read_file in readers + [partial(rows.read, row_format=choice) for choice in row_formats()]:
        try:
            label_file = read_file(document)
        except UnreadableError as error:
            assert str(error)
        else:
            written = [box for entry in label_file.entries for box in entry.boxes] if label_file else []
            assert all(box.label and box.place and abs(sum(box.xyxy)) < 1e17 for box in written)


@given(st.lists(st.lists(st.integers(-50, 250), min_size=4, max_size=4), max_size=6))
def test_every_written_box_is_usable_or_has_a_finding(tmp_path_factory, written):
    folder = tmp_path_factory.mktemp("set")
    (folder / "a.jpg").write_bytes(PHOTO)
    (folder / "l.csv").write_text(
        "".join(f"a.jpg,{x0},{y0},{x1},{y1},cat\n" for x0, y0, x1, y1 in written) + "a.jpg,,,,,"
    )
    dataset = read_dataset(folder)
    accounted = {*dataset.box_places, *(finding.place for finding in dataset.findings)}
    assert accounted == {f"line {line + 1}" for line in range(len(written))}
    assert all(0 <= x0 < x1 <= 200 and 0 <= y0 < y1 <= 100 for x0, y0, x1, y1 in dataset.boxes)
