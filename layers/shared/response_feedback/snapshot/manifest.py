"""What a snapshot says of itself: which segments it has, their files, and when each was swept."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from response_feedback.snapshot.checksum import Checksum
from response_feedback.snapshot.columns import TABLE

MANIFEST_FILE = "feedback-snapshot.json"
WORK_FOLDER = "work"
RESULTS_FOLDER = "athena-results"
# One for each of a day's runs. Fixed, because AWS does not say how two counts' segments nest.
SEGMENTS = 96
REFRESHED_EVERY = timedelta(days=1)
STALE_AFTER = timedelta(hours=36)
# A thumb's time is taken before its write lands, and a Scan can lag behind that.
SCAN_LAG = timedelta(minutes=2)


def segment_file(segment: int) -> str:
    return f"{TABLE}/segment-{segment:02}.parquet"


class Manifest(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)

    format_version: int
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
    # A swept segment that has none was written before manifests were signed: see unsigned.py.
    checksums: dict[int, Checksum] = {}
    # Files that a sweep was about to write. Each crash on a segment can leave one more.
    pending: dict[int, list[Checksum]] = {}

    def names(self, segment: int, checksum: Checksum) -> bool:
        return checksum == self.checksums.get(segment) or checksum in self.pending.get(segment, ())

    def allows_size(self, segment: int, size: int | None) -> bool:
        """`size` is None for a file that is not there."""
        if segment not in self.checksums:
            return bool(size)
        return size in (
            one.size for one in [self.checksums[segment], *self.pending.get(segment, ())]
        )

    def forget(self, segment: int) -> None:
        self.swept_at.pop(segment, None)
        self.checksums.pop(segment, None)
        self.pending.pop(segment, None)

    def lacks(self, own_paths: Iterable[str]) -> bool:
        return not set(own_paths) <= set(self.own_paths)

    def files(self) -> list[str]:
        return [segment_file(segment) for segment in range(self.segments)]

    def oldest_sweep(self) -> datetime:
        """A segment that is still missing will be swept later than this."""
        return min(self.swept_at.values(), default=self.created_at)

    def as_of(self) -> datetime | None:
        """Every row written before this is in the snapshot. None while a segment is missing."""
        return self.oldest_sweep() if len(self.swept_at) == self.segments else None
