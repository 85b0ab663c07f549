"""The program `yoke-arrow`, which answers the library's questions: a method here for each verb."""

import io
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from yoke_arrow import link as frames
from yoke_arrow.link import Link, Question, RefusalError
from yoke_arrow.needs import make_room_for_pyarrow, require
from yoke_arrow.sources import MOST_REQUEST, WINDOWS, Lent, Local, Pipe, Source, spool, write_all
from yoke_arrow.urls import Url

if TYPE_CHECKING:
    from yoke_arrow.stores import Store
    from yoke_arrow.table import Table
    from yoke_arrow.web import Web

PROTOCOL = 3
TITLES = {"parquet": "Parquet", "arrow": "Arrow"}


class Conversation:
    """What lasts from a "hello" to a question without words. `listed` outlasts it."""

    source: Source
    opened: "Table"

    def __init__(self, link: Link, listed: dict[Url, tuple[int, int]]) -> None:
        self.link, self.listed = link, listed
        self.secrets: set[str] = set()
        self.uploads: dict[Url, Callable[[], None]] = {}
        self.title = ""

    def _reach(self, question: Question) -> "tuple[Web | Store, Url]":
        url = Url.parse(question.words[1], question.second)
        self.secrets |= url.secrets()
        if url.scheme.lower() in ("http", "https"):
            self.link.claim(MOST_REQUEST)
            from yoke_arrow.web import Web

            return Web(self.link), url
        make_room_for_pyarrow(self.link, f"{url.scheme}://")
        from yoke_arrow.stores import Store

        return Store(self.link), url

    def _answer_words(self, words: Sequence[bytes], second: int = 0) -> None:
        self.link.answer(len(words), second, [b"".join(word + b"\0" for word in words)])

    def hello(self, question: Question) -> None:
        if question.first != PROTOCOL:
            raise RefusalError(
                f"the yoke-arrow of {sys.prefix} is for another version of Yoke; install the "
                "yokeflow of this one",
                frames.UNSUPPORTED,
            )
        patience = os.environ.get("YOKE_URL_TIMEOUT") or "60"
        if not patience.replace(".", "", 1).isdecimal() or not float(patience):
            raise RefusalError("YOKE_URL_TIMEOUT must be a number of seconds", frames.INVALID)
        tempfile.tempdir, self.link.patience = question.words[1], float(patience)
        self.link.claimed = 0
        self.link.answer()

    # ---- Files at URLs ----

    def list(self, question: Question) -> None:
        place, url = self._reach(question)
        found = place.list(url)
        self.listed.update(found)
        self._answer_words(
            [os.fsencode(question.words[1] if one is url else str(one)) for one in found]
        )

    def measure(self, question: Question) -> None:
        """Gives the size and time, as of the listing that every job starts with."""
        url = Url.parse(question.words[1], question.second)
        if url not in self.listed:
            self.listed.update(self._reach(question)[0].list(url))
        if url not in self.listed:
            raise RefusalError("cannot open: it is a folder; name a file")
        self.link.answer(*self.listed[url])

    def open(self, question: Question) -> None:
        place, url = self._reach(question)
        self.source = place.open(url)
        self.link.claim(min(self.source.size, WINDOWS * MOST_REQUEST))
        self.link.answer(self.source.size, self.source.modified)

    def read(self, question: Question) -> None:
        self.link.answer(parts=[self.source.read(question.first, question.second, ahead=True)])

    def download(self, question: Question) -> None:
        place, url = self._reach(question)
        source = place.open(url)
        with io.FileIO(question.files[0], "r+") as file:
            for offset in range(0, source.size, MOST_REQUEST):
                write_all(file, source.read(offset, min(MOST_REQUEST, source.size - offset)))
            file.seek(0)
        source.check()
        self.link.answer()

    # ---- Tables ----

    def _find_bytes(self, way: str, question: Question) -> Source | Pipe:
        if way == "file":
            return Local(io.FileIO(question.files[0]))
        if way == "url":
            return self.source
        return Lent(self.link, question.first) if way == "ranges" else Pipe(self.link)

    def table(self, question: Question) -> None:
        """Gives the names, and 1 for an unnamed index plus 2 for each column of a named one."""
        _, kind, way, known = question.words
        self.title = TITLES[kind]
        make_room_for_pyarrow(self.link, f"reading {self.title}")
        import numpy as np

        from yoke_arrow.batches import Arrow, Parquet
        from yoke_arrow.table import Table

        np.seterr(all="ignore")  # the library finds what has overflowed
        source = self._find_bytes(way, question)
        if kind == "parquet":
            whole = spool(source.read) if isinstance(source, Pipe) else source
            self.opened = Table(Parquet(self.link, whole), known)
        else:
            self.opened = Table(Arrow(self.link, source), known)
        self._answer_words(self.opened.names(), self.opened.indexed + 2 * self.opened.named_index)

    def kinds(self, _: Question) -> None:
        """Gives a byte for each place: 1 if it holds numbers."""
        places = (bytes([column.numeric]) * column.width for column in self.opened.columns)
        self.link.answer(parts=[b"".join(places)])

    def select(self, question: Question) -> None:
        self.link.answer(*self.opened.select(question.words[1], question.first))

    def rows(self, question: Question) -> None:
        count, parts = self.opened.rows(question.first, question.second)
        self.link.answer(count, self.opened.progress(), parts)

    def spell(self, question: Question) -> None:
        self.opened.spell(question.words[1])
        self.link.answer()

    def text(self, _: Question) -> None:
        lines = self.opened.text()
        self.link.answer(0, self.opened.progress(), [lines])

    # ---- Outputs ----

    def check(self, question: Question) -> None:
        if question.words[2]:
            require("pyarrow", f"writing {TITLES[question.words[2]]}")
        if question.words[1]:
            place, url = self._reach(question)
            place.check(url)
        self.link.answer()

    def convert(self, question: Question) -> None:
        make_room_for_pyarrow(self.link, f"writing {TITLES[question.words[1]]}")
        from yoke_arrow.results import convert

        with io.FileIO(question.files[0]) as draft, io.FileIO(question.files[1], "w") as file:
            try:
                convert(self.link, question.words[1], draft, file)
            except BrokenPipeError:
                pass  # its reader has had enough, and the other outputs are still wanted
            except OSError as error:
                raise RefusalError(f"cannot write: {error.strerror or error}", frames.IO) from None
        self.link.answer()

    def upload(self, question: Question) -> None:
        place, url = self._reach(question)
        self.uploads[url] = place.upload(url, io.FileIO(question.files[0]))
        self.link.answer()

    def publish(self, question: Question) -> None:
        self.uploads.pop(Url.parse(question.words[1], question.second))()
        self.link.answer()

    def explain(self, error: Exception) -> tuple[int, str]:
        """The status and the message for any failure."""
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, RefusalError):
            status, message = error.status, str(error)
        elif isinstance(error, MemoryError):
            status, message = frames.NO_MEMORY, f"out of memory in PyArrow ({cause})"
        elif isinstance(error, ImportError):
            status, message = frames.UNSUPPORTED, f"{cause}; install 'yokeflow[arrow]' again"
        elif self.title and isinstance(error, OSError | ValueError | NotImplementedError):
            advice = "it may be truncated or damaged, so copy or write it again"
            status, message = frames.INPUT, f"cannot read it as {self.title} ({cause}); {advice}"
        else:
            status, message = frames.FAILED, f"{type(error).__name__} in yoke-arrow: {cause}"
        for secret in sorted(self.secrets, key=len, reverse=True):
            message = message.replace(secret, "***")
        return status, message


class NoPandas:
    """PyArrow would import it, if it could, to see whether a value is one of its objects."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("yoke-arrow does without pandas", name=name)


def _stay_small() -> None:
    """One thread, an allocator that gives memory back, and no needless module."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    sys.meta_path.insert(0, NoPandas())


def _serve(link: Link) -> None:
    talk, idle = Conversation(link, {}), False
    while True:
        question = link.next_question(idle)
        if idle := not question.words:
            talk = Conversation(link, talk.listed)
            continue
        try:
            getattr(talk, question.words[0])(question)
        except Exception as error:
            link.refuse(*talk.explain(error))


def main() -> None:
    if not stat.S_ISSOCK(os.fstat(0).st_mode):
        sys.exit("yoke-arrow is started by yoke, to read and write Parquet, Arrow and URLs")
    _stay_small()
    try:
        _serve(Link())
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)  # Python's clean-up would close an upload, and so publish it
