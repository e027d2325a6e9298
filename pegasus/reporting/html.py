"""Fills the templates. Every value is escaped, and a page may load nothing from outside itself."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pegasus.reporting import pictures as palette
from pegasus.reporting import wording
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
    for name in ("average", "number", "percent", "plural", "share_interval", "with_interval"):
        environment.filters[name] = getattr(wording, name)
    return environment
