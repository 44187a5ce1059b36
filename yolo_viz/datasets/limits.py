"""Limits on data sets. docs/limits.md lists them."""

FILES = 2_000_000
LABEL_FILE_BYTES = 2**30
SIDE_FILE_BYTES = 64 * 2**20  # a class list, a data.yaml or a split list
# Labels shrink about 20 times in a zip and photos not at all, so only a bomb comes near this ratio.
ZIP_RATIO = 200
ZIP_BYTES_AT_ANY_RATIO = 64 * 2**20
ZIP_BYTES = 500 * 2**30
TAR_RATIO = 10  # a tar archive is copied to the temporary folder
TAR_BYTES = 8 * 2**30
NEIGHBOURS_COMPARED = 1000  # boxes whose left edge is close to a box's own, in the search for its double
LARGEST_GRID = 4096
SMALLEST_INPUT, LARGEST_INPUT = 16, 16_384
LARGEST_INPUT_TRIED = 2048  # in the search for a size that loses no box

# In the app only
SERVER_SECONDS = 15 * 60
READERS_AT_ONCE = 2
READINGS_WAITING = 100
# Of a set's images, boxes and findings, serialised: about 70 bytes a box, and a few times that in memory.
RESULT_BYTES = 256 * 2**20
UPLOAD_RESULT_BYTES = 24 * 2**20
RESULT_BYTES_KEPT = 64 * 2**20  # of all sets together; the one last used is always kept
UPLOAD_BYTES = 200 * 2**20
UPLOAD_FILES = 5000
UPLOADS_A_VISITOR = 4  # an earlier one may still be waiting for its training
ALL_UPLOADS_BYTES = 4 * 2**30
UPLOAD_IDLE_SECONDS = 12 * 3600
UPLOAD_IDLE_SECONDS_WHEN_FULL = 3600
