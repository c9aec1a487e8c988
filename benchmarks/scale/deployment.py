"""A synthetic deployment's data in a folder: its snapshot, and its table's newest rows."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.rig.replay import TABLE_NAME
from benchmarks.scale.answers import USERS, Size, user_id
from response_feedback.answers.scores import Score, score_id_in
from response_feedback.answers.stored_maps import own_values_in
from response_feedback.answers.turn_facts import Turn
from response_feedback.duck import Database, database
from response_feedback.snapshot.columns import FORMAT_VERSION, TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS, Manifest
from response_feedback.snapshot.parquet import parquet_of_query
from response_feedback.snapshot.publishing import publish_segment
from response_feedback.snapshot.store import store_at
from response_feedback.table.scores import Scores
from response_feedback.table.stamp_codec import encode_turn
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.demo.host_rows import as_item, thumb_row

Answer = dict[str, Any]  # A row of the snapshot, with its `user_id`.


class Deployment(NamedTuple):
    folder: Path
    size: Size

    @property
    def snapshot(self) -> str:
        return str(self.folder / "snapshot")

    @property
    def parquet_files(self) -> str:
        return f"{self.snapshot}/{TABLE}/*.parquet"

    def write_snapshot(
        self, rows_of: Callable[[int, Key], str], swept_at: Callable[[int], datetime]
    ) -> Key:
        store = store_at(self.snapshot)
        key = Key.new_in(store)
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            table=TABLE_NAME,
            key_id=key.id,
            created_at=min(map(swept_at, range(SEGMENTS))),
            segments=SEGMENTS,
            swept_at={},
        )
        with database() as db:
            for segment in range(SEGMENTS):
                parquet = parquet_of_query(db, rows_of(segment, key))
                publish_segment(store, key, manifest, segment, parquet, swept_at(segment))
        return key

    def write_items(self, items: Iterable[Item]) -> None:
        with (self.folder / "index.jsonl").open("w") as lines:
            lines.writelines(json.dumps(item) + "\n" for item in items)

    def items(self) -> Iterator[Item]:
        with (self.folder / "index.jsonl").open() as lines:
            yield from map(json.loads, lines)

    def linked_into(self, folder: Path) -> "Deployment":
        """A copy for one run, so that what the run writes is not there for the next."""
        copy = self._replace(folder=folder / self.folder.name)
        shutil.copytree(self.folder, copy.folder, copy_function=os.link)
        return copy


class LastWrite(Table):
    """Keeps the item that an update would make, in place of sending it."""

    item: Item

    def __init__(self, now: datetime) -> None:
        self.name, self.now = TABLE_NAME, lambda: now

    def replace(self, key: Item, expression: str, values: Item, **_: Any) -> Item:
        self.item = {**key, **{name.removeprefix(":"): value for name, value in values.items()}}
        return {}

    def update(self, *_: Any, **__: Any) -> None:
        """The recorder updates the session's row, which a step never reads."""


def kept_in(folder: Path, name: str, size: Size, write: Callable[[Deployment], None]) -> Deployment:
    """The data is generated, unless an earlier run left it there."""
    kept = Deployment(folder / f"{name}-{size.answers}-answers-{size.rated}-rated", size)
    if not kept.folder.exists():
        print(f"Generating {kept.folder}", file=sys.stderr)
        with TemporaryDirectory(dir=folder) as scratch:
            unfinished = Deployment(Path(scratch, name), size)
            write(unfinished)
            unfinished.folder.rename(kept.folder)
    return kept


def answers_of(db: Database, queries: Iterable[str], key: Key) -> Iterator[Answer]:
    owners = {int(key.pseudonym(owner)): owner for owner in map(user_id, range(USERS))}
    for query in queries:
        result = db.connection.execute(query)
        names = [column[0] for column in result.description]
        while rows := result.fetchmany(10_000):
            for row in rows:
                answer = dict(zip(names, row, strict=True))
                for name in ("answered_at", "rated_at"):
                    answer[name] = answer[name] and answer[name].replace(tzinfo=UTC)
                yield answer | {"user_id": owners[answer["rater"]]}


def score_row(answer: Answer, given_at: datetime) -> Item:
    """The table's row for the one score of this answer, from a judge that knows only its ids."""
    name, value = answer["answer_scores"].split("=")
    table = LastWrite(given_at)
    message = MessageRef(answer["user_id"], answer["session_id"], answer["message_id"])
    Scores(table).add(message, Score(score_id_in(name), float(value), given_at))
    return {**table.item, "scoreEntries": table.item["entries"]}


def stamped_thumb(answer: Answer) -> Item:
    """The table's row for the thumb on this answer. A fact that the answer lacks is unknown."""
    turn = Turn._make(map(answer.get, Turn._fields))
    turn = turn._replace(rollouts=own_values_in(answer.get("rollouts")) or None)
    optional = {"reason": answer.get("reason"), "retryMessageId": answer.get("retry_message_id")}
    row = thumb_row(
        *(answer[name] for name in ("user_id", "session_id", "message_id", "thumb", "rated_at")),
        **{name: given for name, given in optional.items() if given},
    )
    return {**as_item(row), "turnFacts": encode_turn(turn, answer["rated_at"])}
