"""The ``protocol`` and ``sampler`` keys."""

from pydantic import PositiveInt

from segtune.config.files import Keys, Reference, Tree, group_config, with_defaults
from segtune.config.validation import call_with, checked, target_of
from segtune.protocol.run import Protocol
from segtune.protocol.search import SamplerChoice


def load_protocol(keys: Keys) -> Protocol:
    return call_with(Protocol, with_defaults("protocol", keys), "protocol")


def load_sampler(reference: Reference) -> tuple[SamplerChoice, Tree]:
    keys = group_config("sampler", reference)
    make = target_of(keys, "sampler")
    options = {name: value for name, value in keys.items() if name != "_target_"}
    name = str(options.pop("name", make.__name__))
    trials, max_params = (
        checked(PositiveInt | None, options.pop(key, None), f"sampler.{key}")
        for key in ("trials", "max_params")
    )
    stored = keys | {"_target_": f"{make.__module__}.{make.__qualname__}"}
    choice = SamplerChoice(name, make, options, trials, max_params)
    return choice, stored if callable(keys["_target_"]) else keys
