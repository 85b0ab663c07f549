"""Adds a folder to earlier_saves/: what the command has saved when it is killed.

    python tests/cli/store_save.py build/yoke 1-knn-search 3 knn search x.csv -k 2

kills it after about 3 saves. It prints what each journal holds: try until that is what you want.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from saves import list_saves, read_save
from test_checkpoints import OFTEN, Watch
from test_earlier_files import write_inputs


def store(program, name, times, *words):
    command = [Path(program).resolve(), *words, *OFTEN.split()]
    folder = Path(__file__).resolve().with_name("earlier_saves") / name
    line = " ".join(words)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_inputs(line)
        watch = Watch("saves")
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job:
            watch.wait(job, times=int(times))
            job.kill()
        saves = list_saves("saves")
        if not saves:
            sys.exit("the job ended first; ask for fewer saves")
        for path, journal in read_save(saves[-1]).items():
            print(path, *journal.arrays, f"{len(journal.records)} records")
        spare = [path.name for path in saves[:-1]]
        shutil.copytree("saves", folder, ignore=shutil.ignore_patterns("*.part", "*-lock", *spare))
    (folder / "command").write_text(f"{line}\n")


if __name__ == "__main__":
    store(*sys.argv[1:])
