"""The exceptions that the library's statuses become."""

import re


class YokeError(RuntimeError):
    """Any failure that the library reports."""

    __module__ = "yoke"


class InputError(YokeError, ValueError):
    """The data or a parameter is at fault."""

    __module__ = "yoke"


class UnsupportedError(YokeError, ValueError, NotImplementedError):
    """Yoke, or this build of it, does not do what was asked."""

    __module__ = "yoke"


class BudgetError(YokeError, MemoryError):
    """The memory budget is too small, or the machine's memory has run out."""

    __module__ = "yoke"


class StorageError(YokeError, OSError):
    """A file could not be read or written."""

    __module__ = "yoke"


class DeviceError(YokeError):
    """A device failed, and no other could take its work."""

    __module__ = "yoke"


class YokeWarning(UserWarning):
    """The job went on, but something about it deserves a look."""

    __module__ = "yoke"


# The command's flags that the library's messages advise, and what Python calls them.
_PARAMETERS = {
    flag: flag.replace("-", "_")
    for flag in (
        *("memory", "device-memory", "devices", "threads", "spill-dir", "policy"),
        *("temp-limit", "power-limit"),
        *("columns", "missing", "format", "delimiter", "max-iter", "tol", "sample"),
        *("decimal", "encoding", "quotes", "comment", "skip-lines", "skip-footer"),
        *("only-numbers", "id"),
        *("scale", "batch-size", "target", "mpp", "keep-glass", "full-resolution", "within"),
    )
} | {
    "restarts": "n_init",
    "learning-rate": "learning_rate_init",
    "validation": "validation_fraction",
    "set": "params",
}
_FLAG = re.compile(
    rf"(?<= )--({'|'.join(_PARAMETERS)})(?![\w-])(?: (\d+[KMGT]|mean|standard|csv|triples)\b)?"
)


# What a terminal would act on or reorder text for, as in src/io/escape.c.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def shown(text: bytes) -> str:
    """The library's text, with controls and bytes that are not UTF-8 spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.decode(errors="backslashreplace"))


def reword(message: str) -> str:
    """A message of the library, with Python's parameters in place of the command's flags."""
    message = message.replace(" --no-header", " header=False").replace(" --header", " header=True")
    message = message.replace("the value is nan;", "the value is NaN;")
    # Python drops no rows, and fills in only those of files.
    message = re.sub(
        "(use|give) --missing drop to leave such rows out", "remove such rows", message
    )
    filling = "or" if message.startswith("the array") else 'or give yoke.Files missing="mean" to'
    message = message.replace("or --missing mean to", filling)
    message = re.sub(r"as in --columns (.+)", r'as in yoke.Files(..., columns="\1")', message)
    return _FLAG.sub(
        lambda found: (
            f'{_PARAMETERS[found[1]]}="{found[2]}"' if found[2] else f"`{_PARAMETERS[found[1]]}`"
        ),
        message,
    )
