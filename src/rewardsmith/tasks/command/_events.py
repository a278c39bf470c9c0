"""The scalars in a TensorBoard event file.

TensorBoard's own reader checks its sums in Python unless TensorFlow is there, which takes a quarter
of an hour for a gigabyte. So only its messages are used, and the records are unwrapped here.
"""

import os
import re
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from google_crc32c import value as crc32c

from ._text import Point

HEADER = struct.Struct("<QI")  # a record's length, and that length's checksum
FOOTER = struct.Struct("<I")  # the checksum of its data
CHECKSUM_OFFSET = 0xA282EAD8
MAX_RECORD_BYTES = 2**25  # a larger one is a video or the like


def event_points(path: Path, tags: Collection[str] | None) -> Iterator[Point]:
    """Yield the points of these tags, or of all."""
    from google.protobuf.message import DecodeError
    from tensorboard.compat.proto.event_pb2 import Event

    is_wanted = re.compile(b"|".join(re.escape(tag.encode()) for tag in tags or ())).search
    for data, checksum in _records(path):
        if not is_wanted(data) or _checksum(data) != checksum:
            continue
        try:
            event = Event.FromString(data)
        except DecodeError:
            continue
        for each in event.summary.value:
            if (tags is None or each.tag in tags) and (value := _scalar(each)) is not None:
                yield each.tag, event.step, value


def _records(path: Path) -> Iterator[tuple[bytes, int]]:
    """Yield each record's data and checksum, up to the end or to one that is torn."""
    with path.open("rb", buffering=2**20) as file:
        while len(header := file.read(HEADER.size)) == HEADER.size:
            length, checksum = HEADER.unpack(header)
            if _checksum(header[:8]) != checksum:
                return
            if length > MAX_RECORD_BYTES:
                file.seek(length + FOOTER.size, os.SEEK_CUR)
                continue
            data, footer = file.read(length), file.read(FOOTER.size)
            if len(footer) == FOOTER.size:
                yield data, FOOTER.unpack(footer)[0]


def _checksum(data: bytes) -> int:
    plain: int = crc32c(data)
    return ((plain >> 15 | plain << 17) + CHECKSUM_OFFSET) & 0xFFFFFFFF


def _scalar(summary: Any) -> float | None:
    """PyTorch and tensorboardX write a plain value, and TensorFlow 2 a tensor."""
    kind = summary.WhichOneof("value")
    if kind == "simple_value":
        return float(summary.simple_value)
    if kind != "tensor" or any(each.size != 1 for each in summary.tensor.tensor_shape.dim):
        return None
    from tensorboard.util.tensor_util import make_ndarray

    array = make_ndarray(summary.tensor)
    return float(array.item()) if array.dtype.kind in "biuf" else None
