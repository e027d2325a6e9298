"""Fills in the template of a page. Every value is escaped, and templates/base.html lets a page load nothing else."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from pegasus.reporting import palette, wording
from pegasus.reporting.escaping import printable
from pegasus.version import VERSION

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> bytes:
    """`template` is a path inside the package, so that a tool keeps its page beside its code."""
    return printable(_environment().get_template(template).render(values)).encode("utf-8", "backslashreplace")


def with_index_link(page: bytes, link: str) -> bytes:
    """The page with a link back to an index above its heading, in place of any that it had."""
    above = Markup('<header>\n<nav aria-label="Index"><a href="{}">&larr; Index</a></nav>\n<h1>').format(link).encode()
    return re.sub(b"<header>.*?<h1>", lambda _: above, page, count=1, flags=re.DOTALL)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("pegasus", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"version": VERSION, "palette": palette, "the_player": wording.the_player}
    for name in ("average", "percent", "plural", "share_interval"):
        environment.filters[name] = getattr(wording, name)
    environment.filters["with_anchors"] = _with_anchors
    return environment


def _with_anchors(content: Markup) -> tuple[Markup, dict[str, Markup]]:
    """Gives each `<h2>` an id, and also returns the headings by id. A designer's text is escaped, so it has no tags."""
    headings: dict[str, Markup] = {}

    def anchor(found: re.Match[str]) -> str:
        id = f"part-{len(headings) + 1}"
        headings[id] = Markup(found[1])
        return f'<h2 id="{id}">{found[1]}</h2>'

    return Markup(re.sub("<h2>(.*?)</h2>", anchor, str(content), flags=re.DOTALL)), headings
