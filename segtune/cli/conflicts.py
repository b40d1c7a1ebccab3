"""Keys that cannot go together."""

from segtune.config.launch import Call
from segtune.errors import UserError


def refuse_setting_beside_run(call: Call) -> None:
    if call.config["run"] and any(key.startswith("segmenter.") for key in call.typed):
        raise UserError(
            "run gives the segmenter's whole setting, so segmenter keys cannot change it. "
            "To try a setting of your own, use evaluate without run."
        )
