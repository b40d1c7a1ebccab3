"""Files that no installed library writes."""

import struct
import zlib

import numpy as np


def png_header_only(path, width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", b""))
    return path


def ascii_pcd(path, values, fields="x y z", line_end="\n"):
    """``values`` is ``(H, W, fields)``, or ``(points, fields)`` for an unorganised cloud."""
    values = np.array(values, ndmin=3)
    height, width, count = values.shape
    lines = [
        "VERSION 0.7",
        f"FIELDS {fields}",
        "SIZE" + " 4" * count,
        "TYPE" + " F" * count,
        "COUNT" + " 1" * count,
        f"WIDTH {width}",
        f"HEIGHT {height}",
        "VIEWPOINT 0 0 0 1 0 0 0",
        f"POINTS {height * width}",
        "DATA ascii",
        *(" ".join(map(str, point)) for point in values.reshape(-1, count)),
    ]
    path.write_bytes("".join(line + line_end for line in lines).encode())
    return path
