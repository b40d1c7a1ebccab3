"""Telling the pictures that segtune draws from users' images."""

from pathlib import Path

OWN_PICTURE = ("Software", "segtune")
"""The key and the value of a PNG's first text chunk."""


def is_own_picture(path: Path) -> bool:
    with path.open("rb") as file:
        return "\0".join(OWN_PICTURE).encode() in file.read(128)
