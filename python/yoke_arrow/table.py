"""An open table, whose chosen columns it hands over as the splits or the CSV of columnar.h."""

import bisect
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from yoke_arrow.batches import Arrow, Parquet
from yoke_arrow.columns import UNKNOWN, Column, columns_of, named_index
from yoke_arrow.link import RefusalError

ROUND_TO_FLOAT, NUMERIC_TARGETS, DESCRIBE = 1, 2, 4
SAMPLE_ROWS = 10
MOST_COLUMNS = 1 << 24


@dataclass
class Span:
    """Adjacent places of one column."""

    column: Column
    places: range


def _text(value: str) -> Any:
    return pa.scalar(value, pa.large_string())


def _join(arrays: Sequence[Any], between: str, end: str) -> bytes:
    """The rows of these arrays of strings, one after another."""
    rows = pc.binary_join_element_wise(*arrays, _text(between))
    rows = pc.binary_join_element_wise(rows, _text(""), _text(end))
    _, offsets, data = rows.buffers()
    return bytes(data[: np.frombuffer(offsets, np.int64)[len(rows)]])


def _quote(texts: Any) -> Any:
    doubled = pc.replace_substring(texts, '"', '""')
    return pc.binary_join_element_wise(_text('"'), doubled, _text('"'), _text(""))


def _width(spans: Sequence[Span]) -> int:
    return sum(len(span.places) for span in spans)


class Table:
    def __init__(self, reader: Parquet | Arrow, known: str) -> None:
        """`known` has the first shard's names, a line each."""
        self.reader = reader
        self.columns, self.indexed = columns_of(reader.schema)
        widths = Counter(name.rpartition("[")[0] for name in known.split("\n"))
        self.width = 0
        for column in self.columns:
            self._settle(column, widths[column.name] if column.shape else 0)
            column.first = self.width
            self.width += column.width
        if self.width > MOST_COLUMNS:
            raise RefusalError(f"its rows have over {MOST_COLUMNS} values, which is the limit")
        named = named_index(reader.schema)
        self.named_index = sum(column.width for column in self.columns if column.field in named)
        self.starts = [column.first for column in self.columns]
        self.stream: Iterator[Any] = iter(())
        self.batch: Any = None  # what is left of the last one
        self.row = self.reported = 0

    def _settle(self, column: Column, known: int) -> None:
        if UNKNOWN in column.shape and not column.fault and not self.reader.empty:
            self.reader.measure(column)
        if UNKNOWN in column.shape:
            column.shape = (known or 1,) + (1,) * (len(column.shape) - 1)
            if not known:
                column.fault = "has no values to tell its width; leave it out with --columns"
        elif known and known != column.width:
            column.fault = (
                f"has lists of {column.width} values, but the first file's have {known}; the "
                "files of one data set must agree"
            )

    def names(self) -> list[bytes]:
        found = [] if self.reader.empty else self.columns
        return [os.fsencode(name.replace("\0", "")) for one in found for name in one.names()]

    def _spans(self, runs: str) -> list[Span]:
        numbers, spans = list(map(int, runs.split())), []
        for first, count in zip(numbers[::2], numbers[1::2], strict=True):
            place = first
            while place < first + count:
                column = self.columns[bisect.bisect(self.starts, place) - 1]
                end = min(first + count - column.first, column.width)
                spans.append(Span(column, range(place - column.first, end)))
                place = column.first + end
        return spans

    def _choose(self, runs: str, lenient: bool = False) -> None:
        self.features, self.ids, self.targets = map(self._spans, runs.split("|")[:3])
        self.chosen = self.features + self.ids + self.targets
        for span in self.chosen:
            if span.column.fault and not (lenient and span.column.shape):
                raise RefusalError(f'column "{span.column.name}" {span.column.fault}')
        self.stream = self.reader.batches([*{id(s.column): s.column for s in self.chosen}.values()])

    def progress(self) -> int:
        """The bytes of the file that have been read since the last call."""
        before, self.reported = self.reported, max(self.reported, self.reader.progress())
        return self.reported - before

    def _take(self, most: int) -> Any:
        """The next rows, or None. The caller adds them to `row`."""
        while self.batch is None or not self.batch.num_rows:
            self.batch = None  # so that a large one is freed before the next is read
            self.batch = next(self.stream, None)
            if self.batch is None:
                return None
        taken, self.batch = self.batch.slice(0, most), self.batch.slice(most)
        return taken

    # ---- As CSV ----

    def spell(self, runs: str) -> None:
        self._choose(runs or f"0 {self.width}||")
        self.one_line = bool(runs)  # so that a line's number is its row's

    def _lines(self, batch: Any, one_line: bool = False) -> bytes:
        cells = [_text('""')] * self.width
        for index, span in enumerate(self.chosen):
            column = span.column
            for place, texts in zip(
                span.places, column.texts(batch, self.row, span.places), strict=True
            ):
                if one_line and index < len(self.features) and not column.numeric:
                    texts = pc.replace_substring(pc.replace_substring(texts, "\n", " "), "\r", " ")
                bare = column.numeric and self.width > 1
                cells[column.first + place] = texts if bare else _quote(texts)
        return _join(cells, ",", "\n")

    def text(self) -> bytes:
        """More lines, or none after the last."""
        if (batch := self._take(1 << 16)) is None:
            return b""
        lines = self._lines(batch, self.one_line)
        self.row += batch.num_rows
        return lines

    # ---- As splits ----

    def _refuse_feature(self, column: Column) -> RefusalError:
        lists = [other for other in self.columns if other.shape and not other.fault]
        widest = max(lists, key=lambda other: other.width, default=None)
        return RefusalError(
            f'column {column.first} ("{column.name}") is of type {column.kind}, not numbers; give '
            "--only-numbers to leave out every column of text; or name "
            "it with --id or --target, or leave it out with --columns"
            + (f", as in --columns {widest.name}" if widest else "")
        )

    def select(self, runs: str, flags: int) -> tuple[bool, bool]:
        """Gives whether the features come as floats, and whether they take a part of a list."""
        self.describes = bool(flags & DESCRIBE)
        self.numeric_targets = bool(flags & NUMERIC_TARGETS)
        self._choose(runs, self.describes)
        taken: Counter[str] = Counter()
        for span in self.features:
            if not span.column.numeric and not self.describes:
                raise self._refuse_feature(span.column)
            taken[span.column.name] += len(span.places)
        numeric = [span.column for span in self.features if span.column.numeric]
        narrow = bool(flags & ROUND_TO_FLOAT) or all(column.fits_float for column in numeric)
        self.dtype = np.dtype(np.float32 if narrow else np.float64)
        return narrow, any(taken[column.name] < column.width for column in numeric)

    def _fill(self, spans: Sequence[Span], batch: Any, rows: NDArray[Any], counts: Any) -> None:
        """`counts` is None, or gets each place's missing values, and those that are no numbers."""
        start = 0
        for span in spans:
            own = slice(start, start := start + len(span.places))
            try:
                if counts is not None and not span.column.numeric:
                    raise RefusalError("not numbers")
                values = span.column.numbers(batch, self.row)
                rows[:, own] = values[:, span.places.start : span.places.stop]
            except RefusalError:
                if counts is None:
                    raise
                nulls = span.column.array(batch).null_count
                rows[:, own] = np.nan
                counts[:, own] += [[nulls], [batch.num_rows - nulls]]
                continue
            if counts is not None:
                counts[:, own] += [np.isnan(rows[:, own]).sum(0), np.isinf(rows[:, own]).sum(0)]

    def _labels(self, spans: Sequence[Span], batch: Any) -> bytes:
        if not spans:
            return b""
        column = spans[0].column
        joined = _join(column.texts(batch, self.row, spans[0].places), "", "\0")
        if joined.count(0) != batch.num_rows:
            raise RefusalError(f'column "{column.name}" holds a zero byte; give another column')
        return joined

    def _sample(self, batch: Any) -> bytes:
        """Lists that differ in length are shown without values."""
        whole = self.chosen
        for span in whole:
            try:
                if span.column.shape:
                    span.column.numbers(batch, self.row)
            except RefusalError:
                self.chosen = [other for other in self.chosen if other is not span]
        lines = self._lines(batch) if self.chosen else b""
        self.chosen = whole
        return lines

    def rows(self, most_rows: int, most_bytes: int) -> tuple[int, list[Any]]:
        """The count of rows in the next split, and its bytes in pieces."""
        width, target_width = _width(self.features), _width(self.targets) * self.numeric_targets
        row_bytes = width * self.dtype.itemsize + target_width * 8
        room = max(1, min(most_rows, most_bytes // max(row_bytes, 1)))
        features, targets = np.empty((room, width), self.dtype), np.empty((room, target_width))
        counts = np.zeros((2, width), np.int64) if self.describes else None
        ids, labels, sample, count = bytearray(), bytearray(), b"", 0
        while count < room and len(ids) + len(labels) < most_bytes:
            if (batch := self._take(room - count)) is None:
                break
            own = slice(count, count := count + batch.num_rows)
            self._fill(self.features, batch, features[own], counts)
            ids += self._labels(self.ids, batch)
            if self.numeric_targets:
                self._fill(self.targets, batch, targets[own], None)
            else:
                labels += self._labels(self.targets, batch)
            if self.describes and self.row < SAMPLE_ROWS:
                sample += self._sample(batch.slice(0, SAMPLE_ROWS - self.row))
            self.row += batch.num_rows
            del batch
        last = targets[:count] if self.numeric_targets else labels
        parts: list[Any] = [ids, last, features[:count], b"" if counts is None else counts, sample]
        sizes = np.array([memoryview(part).nbytes for part in parts], np.int64)
        padded = [
            one for part, n in zip(parts, sizes, strict=True) for one in (part, bytes(-n % 8))
        ]
        return count, [sizes, *padded] if count else []
