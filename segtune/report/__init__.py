"""Self-contained HTML reports, with their figures and tables as files."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segtune.report.build import Report, build_report

__all__ = ["Report", "build_report"]


def __getattr__(name: str) -> object:
    """Load matplotlib only for those who build a report, not for those who draw an example."""
    if name not in __all__:
        raise AttributeError(name)
    from segtune.report import build

    return getattr(build, name)
