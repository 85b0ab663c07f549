"""Reads the manual's Markdown: its blocks, commands, inline code, links and headings."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.M | re.S)
SPAN = re.compile(r"(`+)(.+?)\1", re.S)
# A line with those that a backslash or a here-document joins to it.
COMMAND = re.compile(r"[^\n]*<<'(\w+)'\n.*?\n\1\n|(?:[^\n]*\\\n)*[^\n]*\n", re.S)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    kind: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def commands(self):
        found = (match[0].strip() for match in COMMAND.finditer(self.text))
        return [command for command in found if command and not command.startswith("#")]


class Page:
    def __init__(self, name, text=None):
        self.name = name
        self.text = (ROOT / name).read_text() if text is None else text
        self.blocks = [
            Block(name, self.text.count("\n", 0, match.start()) + 1, match[2], match[3])
            for match in FENCE.finditer(self.text)
        ]
        self.prose = FENCE.sub("", self.text)

    def __str__(self):
        return self.name

    def output_of(self, block):
        """What the page shows that a block prints, or None."""
        following = self.blocks[self.blocks.index(block) + 1 :]
        return following[0].text if following and following[0].kind == "output" else None

    @property
    def spans(self):
        """The code within sentences and tables."""
        return [" ".join(code.replace("\\|", "|").split()) for _, code in SPAN.findall(self.prose)]

    @property
    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", SPAN.sub("", self.prose))

    @property
    def anchors(self):
        """As GitHub names them."""
        found = []
        for heading in re.findall(r"^#+ (.*)", self.prose, re.M):
            name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            repeats = sum(bool(re.fullmatch(rf"{name}(-\d+)?", other)) for other in found)
            found.append(f"{name}-{repeats}" if name in found else name)
        return found


DOCS = sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))
PAGES = [Page(name) for name in ("README.md", "CONTRIBUTING.md", *DOCS)]


def listings(page, kind):
    """The text of each block of one kind, on a page of docs/."""
    return [block.text for block in Page(f"docs/{page}").blocks if block.kind == kind]
