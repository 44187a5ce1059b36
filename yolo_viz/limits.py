"""Limits on scenes, pictures and tensors. docs/limits.md lists them."""

BOXES = 1000
CLASSES = 2000
CLASS_NAME_LENGTH = 200
GRID = 64
BOXES_PER_CELL = 9
BINS = 64  # of one side of a box
PICKS = 100  # points that an object takes
SCALES = 5
SCALE_GRID = 80  # 640 px at stride 8
IMAGE_SIDE = 65_535
MAGNITUDE = (
    1e6  # of any coordinate, weight or predicted value: its square still fits float32 with room to sum
)
PREDICTION_VALUES = 2_500_000
# YOLOv1 compares every box with every cell: boxes x cells x channels values are alive at once.
BOX_CELL_VALUES = 24_000_000
EDITS = 2000
FILE_BYTES = 64 * 2**20
PHOTO_BYTES = 64 * 2**20
PHOTO_PIXELS = 110_000_000
PHOTO_SIDE_KEPT = 1280  # a scene stores its photo no larger than this
LINK_LENGTH = 6000
CHECKED_LOSS_VALUES = 500_000  # in one image's prediction
SUBMISSIONS = 2000
SUBMISSION_BYTES = 64 * 2**20  # of a student's zip or notebook
SUBMISSION_CODE_BYTES = 2 * 2**20
SUBMISSION_FILES = 200
SUBMISSION_DEPTH = 12
SUBMISSION_RESULT_BYTES = 2**20
