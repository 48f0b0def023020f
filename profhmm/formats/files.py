"""The one place where input enters and output leaves."""

import io
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from profhmm.core.errors import InputError, OptionError, ProfhmmError
from profhmm.core.messages import listed

FilePath = str | os.PathLike[str]
STANDARD_STREAM = "-"
CHUNK_BYTES = 1 << 22
MAX_RECORD_BYTES = 4_000_000_000
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def source_name(path: FilePath) -> str:
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def excerpt(text: bytes, at: int = 0) -> str:
    """A few characters of one line, to quote in a message."""
    return text[at : at + 30].partition(b"\n")[0].decode(errors="replace")


def _drained(parts: list[bytes]) -> bytes:
    """The parts joined. The list is emptied, so that a long record is not held twice."""
    whole = b"".join(parts)
    parts.clear()
    return whole


class InputFile:
    """A file or stream, compressed or not, read once as bytes with "\\n" line ends and no BOM."""

    def __init__(self, path: FilePath) -> None:
        self.name = source_name(path)
        self._stack = ExitStack()
        with self._reporting():
            if path == STANDARD_STREAM:
                descriptor = os.dup(sys.stdin.fileno())
            else:
                descriptor = os.open(path, os.O_RDONLY)
            self._stack.callback(os.close, descriptor)
            # Given no name, xopen goes by content, so a misleading extension does no harm.
            self._raw = self._stack.enter_context(os.fdopen(descriptor, "rb", closefd=False))
            self._size = os.fstat(descriptor).st_size if self._raw.seekable() else 0
            self._bytes = self._stack.enter_context(xopen(self._raw, "rb", threads=0))
        self._ahead = self._read(1 << 16).removeprefix(BOM_UTF8)
        if b"\0" in self._ahead.replace(b"\n\0", b""):  # MMseqs2 ends records so
            self._stack.close()
            remedy = "give the text file, or save it as UTF-8 text"
            if self.name.endswith((".h3m", ".h3p", ".h3f", ".h3i")):
                remedy = "give the .hmm file that it was pressed from"
            raise InputError(
                f"{self.name}: not plain text (a binary, Word or UTF-16 file?); {remedy}"
            )

    def __enter__(self) -> "InputFile":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each decompressor has error types of its own
            self._stack.close()
            if isinstance(error, OSError) and error.strerror:
                raise InputError(f"{self.name}: {error.strerror}; check the path") from None
            raise InputError(
                f"{self.name}: the compressed data is truncated or corrupt ({error}); "
                "copy or download it again"
            ) from None

    def _read(self, size: int) -> bytes:
        with self._reporting():
            data = self._bytes.read(size)
            self._ended = len(data) < size
            while data.endswith(b"\r") and (following := self._bytes.read(1)):
                data += following
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

    @property
    def head(self) -> bytes:
        """The first 64 kB, for telling formats apart before reading starts."""
        return self._ahead

    def look_at_all(self) -> None:
        """Make `head` the whole file, where its start does not tell enough."""
        self._ahead = b"".join(self.chunks())

    @property
    def fraction_read(self) -> float | None:
        return self._raw.tell() / self._size if self._size else None

    def chunks(self, record_start: bytes = b"", size: int = CHUNK_BYTES) -> Iterator[bytes]:
        """Pieces of about `size` bytes, cut only before a line that begins with `record_start`."""
        held, self._ahead = [self._ahead], b""
        while data := self._read(size):
            cut = 0 if self._ended else data.rfind(b"\n" + record_start) + 1
            if cut:
                # Joining bytes, unlike views of them, lets other threads run.
                held.append(data[:cut])
                yield _drained(held)
            held.append(data[cut:])
            if (len(held) - 2) * size > MAX_RECORD_BYTES:
                raise InputError(
                    f"{self.name}: one record is over the limit of {MAX_RECORD_BYTES:,} bytes; "
                    "split it, or check the file's format"
                )
        if any(held):
            yield _drained(held)

    def text(self) -> str:
        """All of the file. Bytes that are not UTF-8 become U+FFFD."""
        return b"".join(self.chunks()).decode(errors="replace")


def check_distinct(outputs: Iterable[FilePath | None], inputs: Iterable[object]) -> None:
    """Refuse an output that would overwrite another, or one of the inputs that are paths."""
    paths = [given for given in inputs if isinstance(given, str | os.PathLike)]
    if paths.count(STANDARD_STREAM) > 1:
        raise OptionError("two inputs are standard input; give one as a file")
    files = ("/dev/stdin" if path == STANDARD_STREAM else path for path in paths if path)
    taken, outputs = {Path(file).resolve(): "an input" for file in files}, list(outputs)
    if outputs.count(STANDARD_STREAM) > 1:
        raise OptionError("two outputs go to standard output; name a file for one, as with -o")
    for path in outputs:
        if path is None or _is_stream(path):
            continue
        file = Path(path).resolve()
        if file in taken:
            raise OptionError(f"{path}: this output is also {taken[file]}; choose another name")
        taken[file] = "another output"


def _is_stream(path: FilePath) -> bool:
    if path == STANDARD_STREAM or os.fspath(path).startswith(("/dev/fd/", "/dev/std")):
        return True
    # A name that ends in a slash is a folder, which fails to open as it should.
    return os.fspath(path).endswith("/") or (os.path.exists(path) and not os.path.isfile(path))


class _OutputFile(io.FileIO):
    """Names the output in the error when a write fails, as on a full disk."""

    shown_name: FilePath

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise _cannot_write(self.shown_name, error) from None


def _cannot_write(path: FilePath, error: OSError) -> ProfhmmError:
    name = "standard output" if path == STANDARD_STREAM else path
    return ProfhmmError(
        f"{name}: cannot write ({error.strerror}); name a file in a writable folder with free space"
    )


@contextmanager
def _text_writer(path: FilePath, written: FilePath | int) -> Iterator[TextIO]:
    try:
        raw = _OutputFile(written, "a")
    except OSError as error:
        raise _cannot_write(path, error) from None
    raw.shown_name = path
    compression = Path(path).suffix[1:] if Path(path).suffix in COMPRESSION_SUFFIXES else None
    with (
        io.BufferedWriter(raw, 1 << 16) as buffered,
        xopen(
            buffered, "wt", threads=0, newline="\n", errors="replace", format=compression
        ) as stream,
    ):
        yield stream


@contextmanager
def open_outputs(*paths: FilePath | None) -> Iterator[list[TextIO | None]]:
    """Text handles (None for None) on files that appear only if the whole block succeeds.

    Open them before the long work, so that a bad path is reported at once. Pipes and devices are
    written directly. A name that ends in .gz, .bz2, .xz or .zst is compressed.
    """
    unfinished: dict[Path, Path] = {}
    try:
        with ExitStack() as stack:
            handles: list[TextIO | None] = []
            for path in paths:
                if path is None:
                    handles.append(None)
                    continue
                written: FilePath | int = path
                if path == STANDARD_STREAM:
                    written = os.dup(1)
                elif not _is_stream(path):
                    final = Path(path).resolve()
                    if os.path.exists(final) and not os.access(final, os.W_OK):
                        raise ProfhmmError(f"{path}: it is write-protected; choose another name")
                    written = final.with_name(f".profhmm-{os.urandom(6).hex()}")
                    unfinished[written] = final
                handles.append(stack.enter_context(_text_writer(path, written)))
            yield handles
        for written, final in unfinished.items():
            try:
                if final.exists():
                    written.chmod(final.stat().st_mode)
                written.replace(final)
            except OSError as error:
                raise _cannot_write(final, error) from None
    except BrokenPipeError:
        if not unfinished:
            raise
        raise ProfhmmError(
            f"{listed([final.name for final in unfinished.values()])}: not written, since the "
            "reader of another output stopped early; write that one to a file too"
        ) from None
    finally:
        for written in unfinished:
            with suppress(OSError):
                written.unlink()


@contextmanager
def open_output(path: FilePath) -> Iterator[TextIO]:
    """`open_outputs` for one file."""
    with open_outputs(path) as (handle,):
        assert handle is not None
        yield handle
