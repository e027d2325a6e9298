"""Reads one XML file into nodes that fit the schema, and writes nodes as XML.

When a file is not well formed, the parser's complaint is put in a designer's words, with its fix.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from pegasus.version import FORMAT
from pegasus.world import files, limits
from pegasus.world.names import keyword, strip_invisible
from pegasus.world.nodes import Node, Value
from pegasus.world.problems import Problems, Source
from pegasus.world.schema import TAGS

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
# A comment, a processing instruction, CDATA or an opening tag. Group 1 is set only for the last, to its inside.
MARKUP = re.compile(r"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?]]>|<([^/](?:[^>"']+|"[^"]*"|'[^']*')*+)>""", re.DOTALL)
ATTRIBUTE = re.compile(r"""(?<=\s)([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PROLOG = re.compile(r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+(?=<!DOCTYPE)", re.DOTALL | re.IGNORECASE)
_NO_DOCTYPE = "a world file may not have a DOCTYPE; remove it"
_LONG_VALUE = f"a value may be at most {limits.VALUE_LENGTH:,} characters long"
_AS_UTF_8 = 'save the file as UTF-8, and write encoding="UTF-8" here'
# What to say in place of each of the parser's errors.
_FIXES: dict[int, str] = {
    etree.ErrorTypes.ERR_LT_IN_ATTRIBUTE: "XML allows no bare '<' in a value; write &lt; or turn the comparison round",
    etree.ErrorTypes.ERR_NAME_REQUIRED: "a name is missing after '<' or '&'; in text, write &lt; or &amp;",
    etree.ErrorTypes.ERR_ENTITYREF_SEMICOL_MISSING: "XML allows no bare '&'; write &amp;",
    etree.ErrorTypes.ERR_UNDECLARED_ENTITY: "XML lacks HTML's names, such as &nbsp;. Write the character itself",
    etree.ErrorTypes.ERR_ATTRIBUTE_NOT_STARTED: 'a value needs straight quotes around it, as in life="10"',
    etree.ErrorTypes.ERR_INVALID_ENCODING: "this is not UTF-8 text; save the file as UTF-8",
    etree.ErrorTypes.ERR_UNSUPPORTED_ENCODING: f"this encoding is unknown; {_AS_UTF_8}",
    etree.ErrorTypes.ERR_SPACE_REQUIRED: "a quote, a space between attributes or the tag's closing > is missing",
    etree.ErrorTypes.ERR_HYPHEN_IN_COMMENT: "XML allows no '--' inside a comment",
    etree.ErrorTypes.ERR_RESERVED_XML_NAME: "nothing may come before <?xml ...?>, not even an empty line",
    etree.ErrorTypes.ERR_DOCUMENT_EMPTY: "the file must be plain text that starts with a tag, such as <world>",
    etree.ErrorTypes.ERR_DOCUMENT_END: "something follows the root's closing tag; move it inside, or remove it",
}
# What two of those errors mean when the parser stops at the first tag of a line.
_LEFT_OPEN: dict[int, str] = {
    etree.ErrorTypes.ERR_LT_IN_ATTRIBUTE: "a value lacks its closing quote",
    etree.ErrorTypes.ERR_NAME_REQUIRED: "a tag lacks its closing /> or >",
}
# The parser's own limits share one error code, so they are told apart by their wording.
_TOO_LARGE = {"Excessive depth": "tags are nested too deep; one may lack its closing />", "XML_PARSE_HUGE": _LONG_VALUE}
_MISMATCH = re.compile(r"Opening and ending tag mismatch: (\S+) line (\d+) and ([^\s,]+)")
_DECLARED_WIDE = re.compile(r"""<\?xml[^>]*encoding=["'](utf-?(?:16|32)|unicode)""", re.IGNORECASE)


def read(path: Path, roots: tuple[str, ...], wanted_at: Source, problems: Problems) -> Node | None:
    """The file's root, which must be one of `roots`. Whatever does not fit the schema is reported and left out."""
    data = files.read(path, wanted_at, problems)
    if data is None:
        return None
    problems.check_limit(limits.ALL_TAGS, _count_tags(data), wanted_at)
    problems.check_limit(limits.WRITTEN_OUT, data.count(b"="), wanted_at)  # each value has an =
    text = _decode(data)
    root = _parse(str(path), data, text, problems)
    if root is None:
        return None
    elements = list(root.iter(etree.Element))
    problems.count(limits.ALL_TAGS, len(elements), wanted_at)
    for element in elements:
        if len(element.attrib) > limits.TAG_VALUES:  # lxml takes quadratic time to list them
            problems.stop(
                Source(str(path), element.sourceline), f"a tag may have at most {limits.TAG_VALUES} attributes"
            )
    return _NodeBuilder(path, dict(zip(elements, _lines(text), strict=False)), problems).root(root, roots)


def write(root: Node) -> bytes:
    def element(node: Node) -> etree._Element:
        built = etree.Element(node.tag, {name: value.text for name, value in node.values.items()})
        built.extend(element(child) for child in node.children)
        return built

    return etree.tostring(element(root), encoding="UTF-8", xml_declaration=True, pretty_print=True)


def as_xml_text(text: str) -> str:
    """The text, with a replacement mark for each character that XML cannot hold."""
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


def root_tag(path: Path) -> str | None:
    return next(iter(outline(path)), None)


def outline(path: Path) -> list[str]:
    """The tag of the file's root and then those of its children, as far as they can be made out."""
    data = files.read(path, Source(str(path)), Problems()) or b""
    if _count_tags(data) > limits.ALL_TAGS.most or data.count(b"=") > limits.WRITTEN_OUT.most:
        data = data[: 2**16]
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, recover=True))
    except etree.XMLSyntaxError:
        return []
    elements = [] if root is None else [root, *root.iterchildren(etree.Element)]
    return [keyword(str(element.tag).rpartition("}")[2]) for element in elements]


def exact_encoding(data: bytes) -> str:
    """The encoding with which decoding and encoding again gives the same bytes, even a byte order mark."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data[:1] == b"\xff" else "-be")
    return encoding


def _parse(file: str, data: bytes, text: str, problems: Problems) -> etree._Element | None:
    if prolog := _PROLOG.match(text):  # refused here, so that the parser never meets a DOCTYPE's entities
        problems.add(Source(file, 1 + prolog[0].count("\n")), "doctype", _NO_DOCTYPE)
        return None
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))
    except etree.XMLSyntaxError as error:
        line, cause = _explain_syntax_error(error, data, text)
        problems.add(Source(file, line), "bad-xml", f"not well-formed XML: {cause}")
        return None
    if root.getroottree().docinfo.doctype:  # an encoding such as UTF-7 can hide it from the test above
        problems.add(Source(file, 1), "doctype", _NO_DOCTYPE)
        return None
    return root


def _count_tags(data: bytes) -> int:
    """An estimate to check before parsing, since a parsed tag takes fifty times its bytes in memory."""
    return data.count(b"<") - data.count(b"</")


def _decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def _lines(text: str) -> Iterator[list[int]]:
    """For each element in turn, the line of its tag and then of each attribute. lxml knows only where a tag ends."""
    line, counted = 1, 0
    for tag in MARKUP.finditer(text):
        if tag[1] is None:
            continue
        attributes = ATTRIBUTE.finditer(text, *tag.span(1))
        lines = []
        for start in (tag.start(), *(found.start() for found in attributes if found[1].split(":")[0] != "xmlns")):
            line += text.count("\n", counted, start)
            counted = start
            lines.append(line)
        yield lines


class _NodeBuilder:
    """Turns lxml's elements into nodes, and reports whatever the schema does not allow."""

    def __init__(self, path: Path, lines: dict[etree._Element, list[int]], problems: Problems) -> None:
        self.file, self.lines, self.problems = str(path), lines, problems

    def source(self, element: etree._Element, position: int = 0) -> Source:
        """Where the element's tag is, or with a `position` from 1, where that XML attribute is."""
        lines = self.lines.get(element, [])
        return Source(self.file, lines[position] if position < len(lines) else element.sourceline)

    def root(self, element: etree._Element, roots: tuple[str, ...]) -> Node | None:
        source, tag = self.source(element), etree.QName(element).localname
        # The format is checked first, or a newer format's tags would all be reported as unknown.
        written = next((text.strip() for name, text in element.items() if keyword(name) == "format"), "1")
        if not re.fullmatch("[1-9][0-9]{0,8}", written):
            self.problems.add(source, "bad-value", f'format="{written}" must be a whole number from 1')
        elif int(written) > FORMAT:
            message = f"this file has format {written} and this version reads up to {FORMAT}: upgrade Pegasus"
            self.problems.add(source, "newer-format", message)
            return None
        if keyword(tag) not in roots:
            wanted = " or ".join(f"<{root}>" for root in roots)
            self.problems.add(source, "wrong-root", f"this file's root is <{tag}>, where {wanted} is needed")
            return None
        return self.node(element, keyword(tag))

    def node(self, element: etree._Element, tag: str) -> Node | None:
        node = Node(tag, self.source(element))
        self.read_values(element, node)
        self.read_children(element, node)
        missing = [name for name, field in TAGS[tag].fields.items() if field.required and name not in node.values]
        for name in missing:
            self.problems.add(node.source, "missing-attribute", f'<{tag}> needs {name}="..."')
        return None if missing else node

    def read_values(self, element: etree._Element, node: Node) -> None:
        fields = TAGS[node.tag].fields
        for position, (written, text) in enumerate(element.items(), 1):
            name, source = keyword(written), self.source(element, position)
            if len(text) > limits.VALUE_LENGTH:
                self.problems.stop(source, _LONG_VALUE)
            if name in node.values:
                self.problems.add(source, "duplicate", f"<{node.tag}> has '{name}' twice")
            # A character may have declared attributes, which are checked later. A { marks another XML namespace.
            elif name in fields or (node.tag == "character" and "{" not in name):
                node.values[name] = Value(name, strip_invisible(text).strip(), source)
            elif not written.startswith(_XSI):
                message = f"<{node.tag}> has no attribute '{written}'"
                self.problems.unknown(source, "unknown-attribute", message, name, fields)

    def read_children(self, element: etree._Element, node: Node) -> None:
        allowed = TAGS[node.tag].children
        stray = "".join([element.text or "", *(child.tail or "" for child in element)]).split()
        if stray:
            message = f"<{node.tag}> holds the text '{' '.join(stray)[:40]}'; values go in attributes, remarks in note"
            self.problems.add(node.source, "stray-text", message)
        children = list(element.iterchildren(etree.Element))
        for child in children:
            written = etree.QName(child).localname
            if keyword(written) not in allowed:
                message = f"<{node.tag}> cannot hold <{written}>"
                self.problems.unknown(self.source(child), "unknown-tag", message, written, allowed)
            elif built := self.node(child, keyword(written)):
                node.children.append(built)
        node.lost_children = len(node.children) < len(children)


def _explain_syntax_error(error: etree.XMLSyntaxError, data: bytes, text: str) -> tuple[int, str]:
    """The line and the cause of the error. `text` is `data` decoded, with a plain newline ending each line."""
    if declared := _DECLARED_WIDE.match(data[:100].decode("latin-1")):
        return 1, f"this file says that it is {declared[1]}, but is not; {_AS_UTF_8}"
    line, column = max(error.position[0], 1), error.position[1]
    *above, culprit = text.split("\n", line)[:line]
    if culprit.startswith("<<<<<<<"):
        return line, "this is a merge conflict; keep one side, and remove the marks"
    # The parser notices what was left open only when it meets the next line's tag.
    if error.code in _LEFT_OPEN and culprit[:column].strip() == "<" and "".join(above).strip():
        return "\n".join(above).rstrip().count("\n") + 1, _LEFT_OPEN[error.code]
    if mismatch := _MISMATCH.match(error.msg):
        opened, at, closed = mismatch.groups()
        return line, f"found </{closed}> while the <{opened}> of line {at} is open; end that with </{opened}> or />"
    if culprit[column - 1 : column] == "\N{NO-BREAK SPACE}":
        return line, f"column {column} holds a no-break space; type an ordinary one"
    fix = next((cause for words, cause in _TOO_LARGE.items() if words in error.msg), _FIXES.get(error.code))
    return line, fix or re.sub(r",\s*line \d+, column \d+$", "", error.msg).strip()
