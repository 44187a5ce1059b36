"""Read .npy and .npz files without unpickling anything."""

import io
import zipfile
import zlib

import numpy as np

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import check_size

_MOST_ARRAYS = 1000


def parse_arrays(data: bytes, name: str) -> dict[str, np.ndarray]:
    """The numeric arrays of a .npz file by name, in the file's order; a .npy file's one array is named ''."""
    check_size(data, name)
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"": loaded}
        else:
            members = loaded.zip.infolist()
            if len(members) > _MOST_ARRAYS or sum(member.file_size for member in members) > limits.FILE_BYTES:
                raise MemoryError
            arrays = dict(loaded)
    except MemoryError:
        raise InputError(
            f"{name}: unpacks to more than the limit of {limits.FILE_BYTES // 2**20} MB"
        ) from None
    except ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error:
        raise InputError(
            f"{name}: not a whole .npy or .npz file of plain numbers; save it with np.save"
        ) from None
    if not arrays or not all(isinstance(a, np.ndarray) and a.dtype.kind in "fiub" for a in arrays.values()):
        raise InputError(f"{name}: holds something other than arrays of real numbers; save it with np.save")
    return arrays
