"""From (image, setting) to counts: sharing, worker processes, failures and the journal."""
