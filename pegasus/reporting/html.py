"""Fills in the template of a page. Every value is escaped, and templates/base.html lets a page load nothing else."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pegasus.reporting import palette, wording
from pegasus.reporting.escaping import printable
from pegasus.version import VERSION


def render(template: str, **values: Any) -> bytes:
    """`template` is a path inside the package, so that a tool keeps its page beside its code."""
    return printable(_environment().get_template(template).render(values)).encode("utf-8", "backslashreplace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pegasus", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"version": VERSION, "palette": palette}
    for name in ("average", "percent", "plural", "share_interval"):
        environment.filters[name] = getattr(wording, name)
    return environment
