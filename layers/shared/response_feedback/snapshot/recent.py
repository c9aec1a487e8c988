"""The file of what was written since the oldest segment was swept.

It holds the recorder's answers, the scores and the settled thumbs, so that a reader asks the table
only for the last few minutes. It is encrypted, which also tells a reader that it is whole and ours.
"""

from datetime import datetime
from typing import NamedTuple

from cryptography.fernet import InvalidToken
from pydantic import BaseModel, ValidationError

from response_feedback.answers.turns import ONE_ANSWER
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SCAN_LAG, WORK_FOLDER, Manifest
from response_feedback.table.answer_index import WrittenCall

RECENT_FILE = f"{WORK_FOLDER}/recent"


class Progress(BaseModel):
    """How far the time index has been read."""

    swept_until: datetime  # The file takes up where the segments stop being whole.
    answers_until: datetime
    thumbs_until: datetime
    own_paths: tuple[str, ...]
    # These are kept as they came, because their answers can still close or gain a row.
    unsettled: list[WrittenCall]


class Recent(NamedTuple):
    progress: Progress
    parquet: bytes  # It has the segments' columns.

    def sealed(self, key: Key) -> bytes:
        return key.cipher("recent").encrypt(
            self.progress.model_dump_json().encode() + b"\n" + self.parquet
        )


def opened(sealed: bytes | None, key: Key, manifest: Manifest) -> Recent | None:
    """Returns None unless the file continues those segments. The index then stands in for it."""
    try:
        header, _, parquet = key.cipher("recent").decrypt(sealed or b"").partition(b"\n")
        progress = Progress.model_validate_json(header)
    except (InvalidToken, ValidationError):
        return None
    follows_on = progress.swept_until <= manifest.oldest_sweep()
    is_usable = follows_on and set(manifest.own_paths) <= set(progress.own_paths)
    return Recent(progress, parquet) if is_usable else None


def progress_of(recent: Recent | None, manifest: Manifest) -> Progress:
    """What the segments hold need not be read, but for answers that may have been under way."""
    swept_until = manifest.oldest_sweep()
    progress = Progress(
        swept_until=swept_until,
        answers_until=swept_until - ONE_ANSWER,
        thumbs_until=swept_until - SCAN_LAG,
        own_paths=manifest.own_paths,
        unsettled=[],
    )
    if recent:
        progress.thumbs_until = max(progress.thumbs_until, recent.progress.thumbs_until)
    if recent and recent.progress.answers_until > progress.answers_until:
        progress.answers_until = recent.progress.answers_until
        progress.unsettled = recent.progress.unsettled
    return progress
