"""The error that users can mend, and help in wording it."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class UserError(Exception):
    """A mistake in the input. Its message names the cause and the mend; commands exit with 2."""


def refuse_if_any(problems: Sequence[str]) -> None:
    """Raise one error that lists every problem, so that all can be mended in one go."""
    if len(problems) == 1:
        raise UserError(problems[0])
    if problems:
        raise UserError("\n  ".join([f"{len(problems)} problems:", *problems]))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a mistyped name to the right ones."""
    known = sorted(known)
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(known)}."


def redacted(text: str) -> str:
    """The text without the credentials of any URI in it."""
    text = re.sub(r"(?<=://)[^\s/:]*(:\S*)?@", "", text)
    return re.sub(
        r"(?i)([?&;][\w.-]*(?:password|pwd|token|secret|key|sig)\w*=)[^\s&;]+", r"\1***", text
    )
