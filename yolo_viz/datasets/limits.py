"""Limits on data sets. docs/labels.md lists them."""

FILES = 2_000_000
LABEL_FILE_BYTES = 2**30
SIDE_FILE_BYTES = 64 * 2**20  # a class list, a data.yaml or a split list
# Labels shrink about 20 times in a zip and photos not at all, so only a bomb comes near this ratio.
ZIP_RATIO = 200
ZIP_BYTES_AT_ANY_RATIO = 64 * 2**20
ZIP_BYTES = 500 * 2**30
