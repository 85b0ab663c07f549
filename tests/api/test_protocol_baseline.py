"""The remote protocol changes only with its version. baseline/protocol-N.txt is never rewritten."""

import os
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ("control.h", "line.h", "message.h")
STRUCTS = re.compile(r"yk_(wire_\w+|\w+_state|layout|frame_header|hello|welcome|request|reply)")
CONSTANTS = re.compile(
    r"YK_(PROTOCOL|LINE|PURPOSE|CONTROL|VERB|WIRE|STEP|REPORT|ARGUMENT|SAMPLER|NO_DEVICE|HANDLES)"
)


@pytest.fixture(autouse=True)
def tools(need):
    need(Path(shutil.which("abidw") or "abidw"), "abigail-tools")
    need(Path("/usr/include/CL/cl_icd.h"), "opencl-c-headers")


def describe(sources, scratch):
    """A line for each constant, and for each struct that is sent, with its members' places."""
    lines = "".join(f'#include "remote/wire/{name}"\n' for name in HEADERS)
    (scratch / "probe.c").write_text(f"{lines}int probe;\n")
    compiler = ["gcc", "-g", "-fno-eliminate-unused-debug-types", "-shared", "-nostdlib"]
    folders = [f"-I{folder}" for folder in (sources, ROOT / "src", ROOT / "include")]
    subprocess.run([*compiler, *folders, "probe.c", "-o", "probe.so"], cwd=scratch, check=True)
    abi = ET.fromstring(
        subprocess.check_output(["abidw", "--load-all-types", scratch / "probe.so"])
    )
    found = {
        f"{constant.get('name')} {constant.get('value')}"
        for constant in abi.iter("enumerator")
        if CONSTANTS.match(constant.get("name"))
    }
    for struct in abi.iter("class-decl"):
        if STRUCTS.fullmatch(struct.get("name")):
            places = (
                f"{member[0].get('name')}@{int(member.get('layout-offset-in-bits')) // 8}"
                for member in struct
            )
            size = int(struct.get("size-in-bits")) // 8
            found.add(f"{struct.get('name')} {size}: {' '.join(places)}")
    return sorted(found)


def baseline_of(lines):
    [version] = (line.split()[1] for line in lines if line.startswith("YK_PROTOCOL_VERSION "))
    return Path(__file__).with_name("baseline") / f"protocol-{version}.txt"


def test_the_protocol_is_that_of_its_version(tmp_path):
    lines = describe(ROOT / "src", tmp_path)
    baseline = baseline_of(lines)
    if os.environ.get("YOKE_RENEW_BASELINE") and not baseline.exists():
        baseline.write_text("\n".join(lines) + "\n")
    assert lines == baseline.read_text().splitlines(), "raise YK_PROTOCOL_VERSION"


def test_a_change_is_found(tmp_path):
    wire = shutil.copytree(ROOT / "src/remote/wire", tmp_path / "remote/wire")
    for name, old, new in [
        ("message.h", "handle, profiling;", "profiling, handle;"),
        ("message.h", "X(MOVED, ", 'X(NOVEL, "") X(MOVED, '),
        ("greeting.h", "YK_LABEL_BYTES = 64", "YK_LABEL_BYTES = 80"),
    ]:
        (wire / name).write_text((wire / name).read_text().replace(old, new))
    lines = describe(tmp_path, tmp_path)
    lost = set(baseline_of(lines).read_text().splitlines()) - set(lines)
    assert {"yk_wire_queue", "YK_WIRE_MOVED", "yk_hello"} <= {line.split()[0] for line in lost}
