"""The public headers stand alone, and the shared library exports exactly what they declare."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / os.environ.get("YOKE_BUILD", "build") / "libyoke.so"
HEADERS = sorted((ROOT / "include/yoke").glob("*.h"))
COMPILERS = {"c": ["cc", "-std=c11"], "c++": ["c++", "-std=c++11"]}


def compile_source(language, source, *options):
    command = [*COMPILERS[language], "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    command += ["-x", language, "-", "-x", "none", *options]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def declared():
    text = "".join(header.read_text() for header in HEADERS)
    return set(re.findall(r"^YK_API\b[^(;]*?(\w+)\(", text, re.MULTILINE))


@pytest.mark.parametrize("language", COMPILERS)
@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_a_header_compiles_alone_and_twice(header, language):
    compile_source(language, f"#include <yoke/{header.name}>\n" * 2, "-pedantic", "-fsyntax-only")


def test_the_umbrella_header_includes_every_other():
    included = re.findall(r'#include "yoke/(.+)"', (ROOT / "include/yoke/yoke.h").read_text())
    assert included == [header.name for header in HEADERS if header.name != "yoke.h"]


def test_the_library_exports_the_declared_functions_and_nothing_else():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
    exported = {line.split()[-1] for line in listing.splitlines()}
    assert exported == declared()
    assert {name[:3] for name in exported} == {"yk_"}


@pytest.mark.parametrize("language", COMPILERS)
def test_a_program_links_with_every_function(language, tmp_path):
    uses = "".join(f"use = (void (*)(void)){name};\n" for name in sorted(declared()))
    source = f"#include <yoke/yoke.h>\nvoid (*volatile use)(void);\nint main(void) {{ {uses} }}"
    compile_source(language, source, LIBRARY, "-o", tmp_path / "program")
