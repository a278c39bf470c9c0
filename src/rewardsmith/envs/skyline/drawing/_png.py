"""Pictures as PNG files."""

from io import BytesIO
from pathlib import Path

from PIL import Image, PngImagePlugin

from rewardsmith import _files

SIGNATURE = "Software", "rewardsmith"


def write_png(path: Path, image: Image.Image) -> None:
    """Write a picture whole or not at all. It replaces only one that was written this way.

    Raises:
        ValueError: Another file is there, such as the picture that a corpus keeps beside a level.
    """
    if path.exists() and "\0".join(SIGNATURE).encode() not in _files.read_bytes(path):
        raise ValueError(f"{path} is already there, and is not ours; choose another name")
    text = PngImagePlugin.PngInfo()
    text.add_text(*SIGNATURE)
    image.save(contents := BytesIO(), "PNG", pnginfo=text)
    _files.replace(path, contents.getvalue())
