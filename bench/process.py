"""Runs a program to its end, and turns its failure into a BenchError."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import BenchError

ROOT = Path(__file__).resolve().parent.parent


def output_of(command: Sequence[object], environment: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=environment, cwd=ROOT, capture_output=True, text=True)
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode:
        raise BenchError(f"`{shlex.join(words)}` ended with {done.returncode}:\n{done.stderr}")
    return done.stdout
