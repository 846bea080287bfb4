"""The calls of rhumb.h, through ctypes, which lets go of the GIL during each."""

import ctypes
import json
import os
import threading
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import TypedDict


class Error(Exception):
    """A failure in rhumb. `code` is the name of Presto's error code, such as "SYNTAX_ERROR"."""

    __module__ = "rhumb"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Signature(TypedDict):
    """One overload of a function. Types have their SQL names, and `kind` is scalar, aggregate or cast."""

    name: str
    spelling: str
    kind: str
    parameters: list[str]
    arguments: list[str]
    returns: str
    description: str
    family: str
    origin: str
    example: str
    result: str


class _Error(ctypes.Structure):
    _fields_ = [("code", c_char_p), ("message", c_char_p), ("row", c_int64)]


class _Options(ctypes.Structure):
    _fields_ = [("version", c_int32), ("threads", c_int32), ("memory_bytes", c_int64), ("functions", c_int32)]


_VERSION = 1000  # the RHUMB_VERSION whose declarations this file repeats
_CATALOGUE_JSON = 0
_PARAMETERS = {
    "rhumb_start": [POINTER(_Options)],
    "rhumb_catalogue": [c_int32, POINTER(c_char_p)],
    "rhumb_close": [c_uint64],
    "rhumb_open_query": [c_char_p, POINTER(c_uint64)],
    "rhumb_query_add_table": [c_uint64, c_char_p, c_void_p],
    "rhumb_query_allow_urls": [c_uint64],
    "rhumb_query_run": [c_uint64, c_void_p],
    "rhumb_query_warnings": [c_uint64, POINTER(c_char_p)],
}


class Library:
    """The started librhumb.so."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self._c = ctypes.CDLL(str(Path(__file__).parent / "lib" / "librhumb.so"))
        self._c.rhumb_free.argtypes, self._c.rhumb_free.restype = [c_void_p], None
        for name, parameters in _PARAMETERS.items():
            function = getattr(self._c, name)
            function.argtypes, function.restype = parameters, POINTER(_Error)
        self.call("rhumb_start", _Options(_VERSION))

    def call(self, name: str, *arguments: object) -> None:
        """Calls a function, and raises its error."""
        if failure := getattr(self._c, name)(*arguments):
            error = Error(failure.contents.code.decode(), failure.contents.message.decode())
            self._c.rhumb_free(failure)
            raise error

    def text(self, name: str, *arguments: object) -> str:
        """Calls a function whose last parameter receives text."""
        out = c_char_p()
        self.call(name, *arguments, byref(out))
        text = (out.value or b"").decode()
        self._c.rhumb_free(out)
        return text


_loaded: Library | None = None
_loading = threading.Lock()


def library() -> Library:
    """Loads the library on first use, so that a process may import rhumb and then fork."""
    global _loaded
    if _loaded is None:
        with _loading:
            _loaded = _loaded or Library()
    # Go's threads do not survive a fork, and a call would wait for them for ever.
    if _loaded.process != os.getpid():
        raise Error(
            "NOT_SUPPORTED",
            "this process was forked from one that had used rhumb: "
            'start it with multiprocessing.get_context("spawn") instead',
        )
    return _loaded


def configure(*, threads: int = 0, memory_limit: int = 0) -> None:
    """Sets both limits for the process's later queries.

    `threads` is how many cores they use, with 0 for all. `memory_limit` is the bytes that a join may
    hold before it spills to the temporary directory, and that a sort or an aggregation may hold before
    it fails, with 0 for no limit. It does not cover the tables or the result.
    """
    # ctypes would silently wrap a number that is too large.
    for name, value, bits in (("threads", threads, 15), ("memory_limit", memory_limit, 63)):
        if not isinstance(value, int) or not 0 <= value < 2**bits:
            raise ValueError(f"{name} is {value!r}: use a whole number from 0 to {2**bits - 1}")
    library().call("rhumb_start", _Options(_VERSION, threads, memory_limit))


def functions() -> list[Signature]:
    """Lists the geospatial functions, sorted by name."""
    signatures: list[Signature] = json.loads(library().text("rhumb_catalogue", _CATALOGUE_JSON))
    return signatures
