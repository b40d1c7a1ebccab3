"""Numbers as the terminal and the report both word them."""

import math


def count_of(number: int, noun: str) -> str:
    """
    >>> count_of(1, "image"), count_of(1200, "trial")
    ('1 image', '1,200 trials')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_p(p: float) -> str:
    """
    >>> format_p(0.04987), format_p(0.3), format_p(3e-9)
    ('0.0499', '0.3', '3.0e-09')
    """
    return f"{p:.1e}" if p < 1e-4 else f"{p:.3g}"


def format_difference(difference: float) -> str:
    """Three decimals, and more where those would show a difference as none.

    >>> format_difference(0.0126), format_difference(-0.00031), format_difference(0)
    ('+0.013', '-0.0003', '0.000')
    """
    if abs(difference) < 1e-9:
        return "0.000"
    return f"{difference:+.{max(3, -math.floor(math.log10(2 * abs(difference))))}f}"


def format_interval(interval: tuple[float, float]) -> str:
    low, high = interval
    if math.isinf(low):
        return "unbounded"
    return f"{format_difference(low)} to {format_difference(high)}"


def format_level(alpha: float) -> str:
    """
    >>> format_level(0.05)
    '95%'
    """
    return f"{100 * (1 - alpha):g}%"
