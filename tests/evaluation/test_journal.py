import pytest

from segtune.errors import UserError
from segtune.evaluation.journal import Entry, Journal

ENTRIES = [Entry("é", [(0.1 + 0.2, True, "a", index)], [[index]], 0.5, []) for index in range(3)]


def test_a_journal_cut_anywhere_keeps_its_whole_entries_and_goes_on(tmp_path):
    path = tmp_path / "run.jsonl"
    journal = Journal(path)
    for entry in ENTRIES[:2]:
        journal.append(entry)
    journal.close(delete=False)
    whole = path.read_bytes()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        journal, kept = Journal(path), ENTRIES[: whole[:length].count(b"\n")]
        assert list(journal.replay()) == kept
        journal.append(ENTRIES[2])
        assert list(journal.replay()) == [*kept, ENTRIES[2]]
        journal.close(delete=False)


def test_one_job_holds_a_journal_at_a_time(tmp_path):
    journal = Journal(tmp_path / "run.jsonl")
    with pytest.raises(UserError, match="still going"):
        Journal(tmp_path / "run.jsonl")
    journal.close(delete=True)
    assert not list(tmp_path.iterdir())
