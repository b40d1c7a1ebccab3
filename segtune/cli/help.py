"""The text of ``--help``."""

from segtune.cli.commands import COMMANDS, config_name
from segtune.config.files import CONF, command_config, options_of

_USAGE = """\
usage: segtune [COMMAND] [key=value ...] [-m] [--cfg job] [--config-dir DIR]

  segtune dataset=abw segmenter=ub
  segtune -m dataset=sim_planar,abw segmenter=ub,yar
  segtune compare dataset=abw baseline=ub challenger=yar
  segtune dataset=folder dataset.images=DIR dataset.labels=DIR segmenter=mine.yaml

  -m, --multirun    sweep over comma-separated values
  --cfg job         show every key of the composed config, and stop
  --config-dir DIR  look for config files there first
"""


def help_text(command: str | None) -> str:
    lines = [_USAGE]
    if command is None:
        lines += ["Commands (segtune COMMAND --help shows each one's keys):"]
        lines += [f"  {name:<9} {summary}" for name, summary in COMMANDS.items()] + [""]
    keys = command_config(config_name(command or "tune")).read_text()
    if command == "check":
        keys += "\n" + command_config("config").read_text().partition("\n")[2]
    groups = [path.name for path in sorted(CONF.iterdir()) if f"- {path.name}:" in keys]
    lines += [f"{group}={'|'.join(options_of(group))}|FILE.yaml" for group in groups]
    shown = [line for line in keys.splitlines() if not line.startswith(("defaults:", "  - "))]
    return "\n".join([*lines, "", *shown]).replace("\n\n\n", "\n\n")
