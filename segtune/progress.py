"""How long jobs say where they are."""


class Progress:
    """Reports nothing. The command line overrides it."""

    def begin(self, title: str, total: float) -> None:
        """Start a phase of about ``total`` units of work."""

    def advance(self, amount: float) -> None:
        """Some units are done. Any thread may call this."""

    def say(self, sentence: str) -> None:
        """Something that the user should know now."""
