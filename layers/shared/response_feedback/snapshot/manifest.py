"""The one file that says which segments a snapshot has, and when each was swept."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from response_feedback.errors import SnapshotDamaged, SnapshotUnavailable
from response_feedback.snapshot.columns import FORMAT_VERSION, TABLE
from response_feedback.snapshot.store import Store

MANIFEST_FILE = "feedback-snapshot.json"
WORK_FOLDER = "work"
RESULTS_FOLDER = "athena-results"
# One for each of a day's runs. Fixed, because AWS does not say how two counts' segments nest.
SEGMENTS = 96
REFRESHED_EVERY = timedelta(days=1)
STALE_AFTER = timedelta(hours=36)


def segment_file(segment: int) -> str:
    return f"{TABLE}/segment-{segment:02}.parquet"


class _Versioned(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    format_version: int


class Manifest(_Versioned):
    table: str
    key_id: str
    created_at: AwareDatetime
    segments: int = Field(ge=1, le=1000)
    # When each segment's sweep began. A file is written first, so it is never older than this.
    swept_at: dict[int, AwareDatetime]
    # Set while the command is part-way through refreshing every segment.
    refreshing_since: AwareDatetime | None = None
    # The attributes of the deployer's own dimensions that every segment has.
    own_paths: tuple[str, ...] = ()

    @classmethod
    def kept_in(cls, store: Store) -> Self | None:
        data = store.read(MANIFEST_FILE)
        if data is None:
            return None
        try:
            version = _Versioned.model_validate_json(data).format_version
            if version != FORMAT_VERSION:
                raise SnapshotUnavailable(
                    f"The snapshot has format version {version}, and this release reads "
                    f"{FORMAT_VERSION}. Upgrade, or delete the snapshot."
                )
            return cls.model_validate_json(data)
        except ValidationError:
            raise SnapshotDamaged(f"The snapshot's {MANIFEST_FILE} cannot be read.") from None

    def save(self, store: Store) -> None:
        store.write(MANIFEST_FILE, self.model_dump_json(by_alias=True, indent=1).encode())

    def forget_lost_segments(self, store: Store) -> None:
        present = store.names_in(TABLE)
        self.swept_at = {
            segment: self.swept_at[segment]
            for segment in range(self.segments)
            if segment in self.swept_at and segment_file(segment) in present
        }

    def lacks(self, own_paths: Iterable[str]) -> bool:
        return not set(own_paths) <= set(self.own_paths)

    def files(self) -> list[str]:
        return [segment_file(segment) for segment in range(self.segments)]

    def as_of(self) -> datetime | None:
        """Every row written before this is in the snapshot. None while a segment is missing."""
        return min(self.swept_at.values()) if len(self.swept_at) == self.segments else None
