"""The manual's C compiles against the public headers, fragments included."""

from pathlib import Path

from tests.examples.conftest import _own_folder, run  # noqa: F401

from .pages import PAGES, ROOT, listings

# These pages' listings are whole, and the tests of tests/examples build them.
BUILT = {"api.md", "graphs-on-clusters.md", "operators.md", "plugins.md", "tutorial.md"}

# What each of the other pages takes for granted.
GIVEN = {
    "checkpoints.md": "yk_dataset *data; yk_kmeans_options kmeans; yk_match_sink labels;"
    "yk_kmeans_model *model;",
    "clusters.md": "yk_status work(const yk_runtime_options *);",
    "governor.md": "",
    "leases.md": "enum { UNIT = 1 }; int64_t total, count_primes(int64_t, int64_t);"
    "yk_journal *journal;",
    "mapreduce.md": "const char *const *paths; size_t count;",
    "power.md": "",
}


def as_c(listing):
    """Puts what follows a listing's last function into one."""
    functions, end, rest = listing.rpartition("\n}\n\n")
    return f"{functions}{end}yk_status fragment(void) {{\n{rest}\nreturn YK_OK; }}\n"


def test_every_page_with_c_is_compiled():
    with_c = {Path(page.name).name for page in PAGES for one in page.blocks if one.kind == "c"}
    assert with_c - {"kernels.md"} == BUILT | set(GIVEN)


def test_the_fragments_compile():
    start = (
        "#include <inttypes.h>\n#include <stdio.h>\n#include <yoke/yoke.h>\nyk_runtime *runtime;"
    )
    for page, given in GIVEN.items():
        for number, listing in enumerate(listings(page, "c")):
            Path(f"{page}-{number}.c").write_text(f"{start}\n{given}\n{as_c(listing)}")
    flags = ["-fsyntax-only", "-Wall", "-Werror", "-Wno-unused", "-I", ROOT / "include"]
    run("cc", *flags, *Path().glob("*.c"))
