"""What training and the encoder check ask of a set."""

import pytest

from tests.datasets.sets import PHOTO, ROW, coco, read, voc

CROWDS = [{"image_id": 0, "category_id": 1, "bbox": [x, 5, 9, 9], "iscrowd": x // 50} for x in (0, 50)]
GROUPS = "ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,cat,.1,.2,.1,.2,0\na,cat,.5,.9,.1,.2,1\n"


@pytest.mark.parametrize(
    ("files", "crowd", "difficult"),
    [
        ({"a.json": coco("a.jpg", annotations=CROWDS)}, [False, True], [False, False]),
        ({"boxes.csv": GROUPS}, [False, True], [False, False]),
        ({"a.xml": voc().replace("</name>", "</name><difficult>1</difficult>")}, [False], [True]),
    ],
)
def test_crowds_and_difficult_objects_are_told_apart(tmp_path, files, crowd, difficult):
    image = read(tmp_path, {"a.jpg": PHOTO, **files}).images[0]
    assert (image.crowd.tolist(), image.difficult.tolist()) == (crowd, difficult)


def test_unfit_pictures_are_named_with_the_reason(tmp_path):
    resized = voc().replace("<object>", "<size><width>9</width><height>9</height></size><object>")
    pictures = {"a.jpg": PHOTO, "b.jpg": PHOTO, "c.jpg": PHOTO, "d.jpg": b"?"}
    dataset = read(tmp_path, {**pictures, "a.xml": voc(), "b.xml": resized, "d.xml": voc()})
    assert dataset.unfit == {"b.jpg": "size-mismatched", "c.jpg": "unlabelled", "d.jpg": "undecodable"}
    assert dataset.fit.tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("files", "numbers"),
    [
        ({"a.txt": f"3{ROW[1:]}1{ROW[1:]}"}, (1, 3)),
        ({"a.json": coco("a.jpg")}, (1,)),
        ({"a.xml": voc(), "classes.txt": "dog\ncat"}, (0, 1)),
        ({"a.xml": voc()}, None),
    ],
)
def test_a_set_keeps_its_own_class_numbers(tmp_path, files, numbers):
    assert read(tmp_path, {"a.jpg": PHOTO, **files}).class_numbers == numbers
