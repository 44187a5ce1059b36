"""Limits on reviews and exports. docs/limits.md lists them."""

PREDICTIONS_BYTES = 2**30
PREDICTIONS_A_PICTURE = 1000
REVIEW_BYTES = 2**30

# In the app only
UPLOAD_BYTES = 32 * 2**20  # unpacked
PICTURES = 20_000
REVIEWS_A_VISITOR = 10
ALL_REVIEWS_BYTES = 2 * 2**30
DOWNLOAD_BYTES = 256 * 2**20
