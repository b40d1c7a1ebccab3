"""Finding files, and pairing those of two folders by name."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from segtune.errors import UserError, refuse_if_any
from segtune.formats import IMAGE_SUFFIXES, LABEL_SUFFIXES, is_own_picture
from segtune.record import Pool

POOL_FOLDERS: dict[str, Pool] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}

_LABEL_WORDS = (
    r"(?:cp_)?masks?|label(?:s|ed|led)?|lbl|gt|(?:ground[ _-]?)?truths?"
    r"|(?:simple )?seg(?:s|mentations?)?|annotations?|instances?|pred(?:s|ictions?)?"
)
_IMAGE_WORDS = r"images?|imgs?|raw|rgb|colou?r|depths?|clouds?"
_LABEL_WORD, _ANY_WORD = (
    re.compile(rf"(?:^|[ _.-])(?:{words})$|^(?:{words})(?:[ _.-]|(?=\d))")
    for words in (_LABEL_WORDS, f"{_LABEL_WORDS}|{_IMAGE_WORDS}")
)
_INNER_SUFFIXES = IMAGE_SUFFIXES | {".ome"}


class Pair(NamedTuple):
    name: str
    first: Path
    second: Path


class _Key(NamedTuple):
    """A file's place under its folder, less case, suffixes and the spelling of pools."""

    folders: tuple[str, ...]
    stem: str

    @classmethod
    def of(cls, path: Path, root: Path) -> "_Key":
        *folders, stem = name_of(path, root).casefold().split("/")
        if Path(stem).suffix in _INNER_SUFFIXES:  # a.ome.tif, or a.jpg.png as the mask of a.jpg
            stem = Path(stem).stem
        return cls(tuple(POOL_FOLDERS.get(folder, folder) for folder in folders), stem)

    def less_label_word(self) -> "_Key":
        return _Key(self.folders, _LABEL_WORD.sub("", self.stem, count=1))

    def less_words(self) -> "_Key":
        folders = tuple(folder for folder in self.folders if _ANY_WORD.sub("", folder))
        return _Key(folders, _ANY_WORD.sub("", self.stem, count=1))

    def less_pools(self) -> "_Key":
        folders, stem = self.less_words()
        return _Key(tuple(folder for folder in folders if folder not in POOL_FOLDERS), stem)

    def names_labels(self) -> bool:
        in_label_folder = any(_LABEL_WORD.fullmatch(folder) for folder in self.folders)
        return in_label_folder or self.less_label_word() != self


_Rule = tuple[Callable[[_Key], _Key], Callable[[_Key], _Key]]
_RULES: tuple[_Rule, ...] = (
    (lambda first: first, lambda second: second),
    (lambda first: first, _Key.less_label_word),
    (lambda first: first, _Key.less_words),
    (_Key.less_words, _Key.less_words),
    (_Key.less_pools, _Key.less_words),
)
"""Ways to reduce two names until they are equal, strictest first."""


def files_in(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The images in a folder and its subfolders, sorted. Hidden files and our own are left out."""
    folder = Path(folder)
    if not folder.is_dir():
        cause = "it is a file" if folder.exists() else "there is no such folder"
        raise UserError(f"{folder}: {cause}. Give a folder of images.")
    return sorted(path for path in _walk(folder, ()) if path.suffix.lower() in suffixes)


def name_of(path: Path, root: Path) -> str:
    """An image's name: its path under ``root`` with no suffix, the same on every system."""
    name = os.fsencode(path.relative_to(root).with_suffix("").as_posix())
    return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))


def subject_of(folder: Path) -> str:
    """A name for the data in a folder: ``nuclei`` for both ``nuclei`` and ``nuclei/images``."""
    parts = folder.resolve().parts[1:]
    telling = [part for part in parts if not _ANY_WORD.fullmatch(part.casefold())]
    return unicodedata.normalize("NFC", telling[-1]) if telling else "folder"


def pair_files(
    first_dir: Path, second_dir: Path, suffixes: Collection[str] = IMAGE_SUFFIXES
) -> list[Pair]:
    """Pair two folders' files by name, or raise an error that lists all that do not pair."""
    first_dir, second_dir = Path(first_dir), Path(second_dir)
    firsts = _own_files(first_dir, second_dir, suffixes)
    seconds = _own_files(second_dir, first_dir, suffixes)
    pairs, problems = _match(firsts, first_dir, seconds, second_dir)
    refuse_if_any(problems)
    return pairs


def pair_with_labels(images_dir: Path, labels_dir: Path) -> tuple[list[Pair], list[str]]:
    """Each image with its label file, and what is wrong with the files left over."""
    images = _own_files(images_dir, labels_dir, IMAGE_SUFFIXES)
    labels = _own_files(labels_dir, images_dir, LABEL_SUFFIXES)
    if images_dir.samefile(labels_dir):
        labels = [
            path
            for path in labels
            if path.suffix.lower() not in IMAGE_SUFFIXES or _Key.of(path, labels_dir).names_labels()
        ]
        taken = {images_dir / path.relative_to(labels_dir) for path in labels}
        images = [path for path in images if path not in taken]
        if not labels or not images:
            raise UserError(
                f"{images_dir}: cannot tell its images from its labels. "
                "Name them like a.png and a_mask.png, or keep them in two folders."
            )
    return _match(images, images_dir, labels, labels_dir)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link back to a parent.
        return
    try:
        paths = list(folder.iterdir())
    except OSError as error:
        raise UserError(f"{folder}: cannot list it: {error.strerror}.") from error
    for path in paths:
        is_own = path.name == "mlruns" or (path.name == "preview.png" and is_own_picture(path))
        if not is_own and not path.name.startswith((".", "__MACOSX", "@eaDir")):
            yield from _walk(path, (*above, real)) if path.is_dir() else [path]


def _own_files(folder: Path, other: Path, suffixes: Collection[str]) -> list[Path]:
    """The files of ``folder``, less those of ``other`` if that lies inside it."""
    files = files_in(folder, suffixes)
    if folder.resolve() in other.resolve().parents:
        inner = folder / other.resolve().relative_to(folder.resolve())
        files = [path for path in files if not path.is_relative_to(inner)]
    if not files:
        raise UserError(f"{folder}: it holds no file ending in {' '.join(sorted(suffixes))}")
    return files


def _match(
    firsts: Sequence[Path], first_dir: Path, seconds: Sequence[Path], second_dir: Path
) -> tuple[list[Pair], list[str]]:
    candidates = _candidates(
        {path: _Key.of(path, first_dir) for path in firsts},
        {path: _Key.of(path, second_dir) for path in seconds},
    )
    if not any(candidates.values()):
        raise UserError(
            f"no file of {first_dir} has a partner in {second_dir}: the first holds "
            f"{_some(firsts, first_dir)}, and the second {_some(seconds, second_dir)}. "
            "Give partners the same name, as a.png with a.tif or a_mask.png."
        )
    claims: dict[Path, list[Path]] = {first: [] for first in firsts}
    for second, found in candidates.items():
        for first in found:
            claims[first].append(second)
    problems = [
        _problem(path, partners, other_dir)
        for side, other_dir in ((claims, second_dir), (candidates, first_dir))
        for path, partners in side.items()
        if len(partners) != 1
    ]
    pairs = [
        Pair(name_of(first, first_dir), first, partners[0])
        for first, partners in claims.items()
        if len(partners) == 1 and len(candidates[partners[0]]) == 1
    ]
    return sorted(pairs), problems


def _candidates(firsts: dict[Path, _Key], seconds: dict[Path, _Key]) -> dict[Path, list[Path]]:
    """For each second file, the first files that match it under the strictest rule that any do."""
    candidates: dict[Path, list[Path]] = {second: [] for second in seconds}
    for reduce_first, reduce_second in _RULES:
        index = defaultdict(list)
        for first, key in firsts.items():
            index[reduce_first(key)].append(first)
        for second, key in seconds.items():
            candidates[second] = candidates[second] or index[reduce_second(key)]
    return candidates


def _problem(path: Path, partners: list[Path], other_dir: Path) -> str:
    if not partners:
        return f"{path}: it has no partner in {other_dir}. Add one of that name, or remove it."
    return (
        f"{path}: it has {len(partners)} possible partners, {' and '.join(map(str, partners))}. "
        "Keep one."
    )


def _some(paths: Sequence[Path], root: Path) -> str:
    names = ", ".join(str(path.relative_to(root)) for path in paths[:3])
    return names if len(paths) <= 3 else f"{names} and {len(paths) - 3} more"
