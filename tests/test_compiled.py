import subprocess
import sys

KERNEL = "from segtune.compiled import kernel\n@kernel\n"
INNER = KERNEL + "def inner():\n    return {}\n"
OUTER = "from inner import inner\n" + KERNEL + "def outer():\n    return inner()\n"
SCRIPT = "from outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def test_a_kernel_is_cached_until_a_kernel_that_it_calls_changes(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    printed = []
    for value in (1, 1, 22):
        (tmp_path / "inner.py").write_text(INNER.format(value))
        output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
        printed.append(output.strip())
    assert printed == ["1 0", "1 1", "22 0"]
