"""The pages of the manual, and the examples on them."""

import re
import shutil
from pathlib import Path

from support import ROOT
from support.worlds import write

PAGES = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.md"))}
PAGES["README.md"] = (ROOT / "README.md").read_text("utf-8")
# The example that a page's fragments belong in. For other pages it is the world that opens docs/worlds.md.
_EXAMPLES = {
    "docs/ci.md": "tutorial",
    "docs/validation.md": "tutorial",
    "docs/balancing.md": "paper",
    "docs/rpg-maker.md": "rpg-maker",
}
# These build their worlds in steps, and have tests of their own.
_IN_STEPS = ("docs/cookbook.md", "docs/tutorial.md")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


XML = {
    f"{page}-{number}": (page, block)
    for page in PAGES
    if page not in _IN_STEPS
    for number, block in enumerate(blocks(page, "xml"), 1)
}


def with_fragment(world, fragment):
    return world.replace("</world>", fragment + "</world>")


def world_of(page, block):
    """Writes a whole world that has the block in it."""
    tables = dict(re.findall(r"`(\S+\.csv)`:\n\n```csv\n(.*?)```", PAGES[page], re.DOTALL))
    for name, table in zip(re.findall(r'file="(.*?\.csv)"', block), blocks(page, "csv"), strict=False):
        table = tables.get(name, table)
        write(name, table)
    if page in _EXAMPLES:
        shutil.copytree(ROOT / "worlds" / _EXAMPLES[page], ".", dirs_exist_ok=True)
    if block.rstrip().endswith("</world>"):
        return write("world.xml", block.replace('"lantern/game"', '"game"'))
    host = Path("world.xml").read_text("utf-8") if page in _EXAMPLES else blocks("docs/worlds.md", "xml")[0]
    if block.startswith("<world"):  # only the opening tag
        return write("world.xml", re.sub("<world[^>]*>", block, host))
    return write("world.xml", with_fragment(host, block))
