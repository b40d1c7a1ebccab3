"""Names that users choose, made safe to show."""

import re

# Control characters break XML, and the surrogates of an undecodable file name break UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"[\t\r\n]", " ", text))


def shorten(text: str, most: int) -> str:
    """Cut out the middle, for similar names tend to differ at their ends.

    >>> shorten("watershed (3fa85f64)", 16)
    'watersh…fa85f64)'
    """
    text = printable(text)
    return text if len(text) <= most else f"{text[: (most - 1) // 2]}…{text[-(most // 2) :]}"


def slug(text: str) -> str:
    """A part of a file name that every system accepts.

    >>> slug("../My segmenter (v2)")
    'my-segmenter-v2'
    """
    return "-".join(re.findall("[a-z0-9_]+", text.lower()))[:40] or "run"
