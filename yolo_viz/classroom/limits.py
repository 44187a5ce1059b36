"""Limits on classes. docs/limits.md lists them."""

CLASSES = 200
CLASSES_EACH = 10  # started from one browser
CLASSES_EACH_ADDRESS = 100
STUDENTS = 500
NAME_LENGTH = 40
BOARD_BYTES = 90_000  # a student's, as JSON
PUSHED_BYTES = 2**20  # the lecturer's, which may have a photo
BOXES_SHOWN = 20  # of each student, among everyone's

DAY = 24 * 3600
LIVE_SECONDS = 3 * 3600  # without steering, after which students are on their own
KEPT_SECONDS = 90 * DAY  # after the lecturer last steered it
EMPTY_KEPT_SECONDS = 7 * DAY  # if nobody has joined

GUESS_SECONDS = 600
GUESSES_EACH = 10  # wrong codes from one browser in that time
GUESSES_EACH_ADDRESS = 200  # a whole campus can share one
