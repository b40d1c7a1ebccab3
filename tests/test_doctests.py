import doctest
import importlib
import pkgutil

import segtune
import segtune.samplers


def test_every_example_in_a_docstring_runs():
    found = [
        *pkgutil.walk_packages(segtune.__path__, "segtune."),
        *pkgutil.walk_packages(segtune.samplers.__path__, "segtune.samplers."),
    ]
    results = [doctest.testmod(importlib.import_module(module.name)) for module in found]
    assert sum(result.attempted for result in results) > 20
    assert not sum(result.failed for result in results)
