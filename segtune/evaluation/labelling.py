"""The label images themselves, for pictures and for ``apply``."""

from collections.abc import Callable, Sequence

from segtune.errors import UserError
from segtune.evaluation.dispatch import Dispatcher
from segtune.evaluation.journal import Key
from segtune.evaluation.messages import Batch, Death, Worker
from segtune.parameters import Setting
from segtune.sample import Labels


def label_each(
    dispatcher: Dispatcher,
    images: Sequence[str],
    setting: Setting,
    deliver: Callable[[str, Labels], None],
) -> list[str]:
    """Hand each image's labels to ``deliver``, from any thread. Returns what went wrong."""
    problems = []

    def label(worker: Worker, image: str, _: list[Key]) -> None:
        try:
            reply = dispatcher.send(worker, Batch(image, (setting,), keep=True))
            if isinstance(reply, Death) or reply.errors or reply.labels is None:
                cause = reply.cause if isinstance(reply, Death) else reply.errors[0]
                raise UserError(f"{image}: the segmenter failed: {cause}")
            dispatcher.note_default_time(reply.seconds)
            deliver(image, reply.labels)
        except UserError as error:
            problems.append(str(error))

    # One image goes first and alone, so that only one worker compiles.
    for some in (images[:1], images[1:]):
        dispatcher.run({image: [tuple(setting.values())] for image in some}, label)
    return sorted(problems)
