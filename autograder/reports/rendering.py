"""Turns a student's markdown and outputs into HTML that cannot run or load anything."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import nh3
import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.model.notebook import Cell, multiline
from autograder.model.pictures import without_pasted_pictures
from autograder.reports.maths import MATH_ATTRIBUTES, MATH_TAGS, Formulas
from autograder.text import clip

_MAX_TEXT = 100_000
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")
_PICTURE = re.compile(r'src="(?:attachment:|\./)?([^"]*)"')
_MOST_PICTURES = 20
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
_TAG = re.compile(r"""</?(\w+)(\s+[\w-]+\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))*\s*/?>|<!--.*-->""", re.S)
_TAGS = nh3.ALLOWED_TAGS | MATH_TAGS
_PYTHON, _SPANS = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True, classprefix="py-")


def _keep(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _IMAGE.match(value) else None
    if attribute == "class":
        return value if re.fullmatch(r"py-\w+", value) else None
    return value if attribute != "href" or re.match(r"https?://", value) else None


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes=nh3.ALLOWED_ATTRIBUTES
    | dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES)
    | {"span": {"class"}, "math": {"display", "alttext"}},
    url_schemes={"http", "https", "data"},
    attribute_filter=_keep,
)


def highlighted(code: str) -> Markup:
    return Markup(pygments.highlight(clip(code, _MAX_TEXT), _PYTHON, _SPANS).removesuffix("\n"))


def _inline_tag(renderer: Any, tokens: Sequence[Token], position: int, *more: Any) -> str:
    """`C<Copt and C>Copt` has the shape of a tag, and is meant as text."""
    text = tokens[position].content
    tag = _TAG.fullmatch(text)
    is_html = tag and (tag[1] is None or tag[1].lower() in (*_TAGS, "font", "script", "style"))
    return text if is_html else str(escape(text))


def _fenced(code: str, language: str, attributes: str) -> str:
    return highlighted(code) if language in ("python", "py") else ""


_MARKDOWN = MarkdownIt(options_update={"highlight": _fenced}).enable(["table", "strikethrough"])
_MARKDOWN.add_render_rule("html_inline", _inline_tag)


def markdown(text: str, pictures: Mapping[str, Any] = {}) -> Markup:
    """`pictures` are by name, and then by media type, as a cell's attachments are."""
    text, pasted = without_pasted_pictures(text)

    def embed(link: re.Match[str]) -> str:
        by_type = pasted.get(link[1]) or pictures.get(unquote(link[1]))
        for kind, data in by_type.items() if isinstance(by_type, dict) else ():
            address = escape(f"data:{kind};base64,{multiline(data)}")
            return f'src="{address}"'
        return link[0]

    formulas = Formulas()
    html = formulas.put_back(_MARKDOWN.render(formulas.take_out(clip(text, _MAX_TEXT))))
    return Markup(_CLEANER.clean(_PICTURE.sub(embed, html, _MOST_PICTURES)))


def outputs(cell: Cell) -> Iterator[Markup]:
    """Yield what was saved with the notebook, which is the student's word and not the grader's."""
    for output in cell.outputs[:100]:
        if isinstance(output, dict):
            data = output.get("data")
            yield _output(data if isinstance(data, dict) else output)


def _output(data: dict[str, Any]) -> Markup:
    for kind in ("png", "jpeg", "gif", "svg+xml"):
        if picture := multiline(data.get(f"image/{kind}")):
            # Inside an <img>, a browser runs none of an SVG's scripts.
            encoded = base64.b64encode(picture.encode()).decode() if "svg" in kind else picture
            return Markup('<img alt="Figure" src="data:image/{};base64,{}">').format(kind, encoded)
    if html := multiline(data.get("text/html")):
        return Markup(_CLEANER.clean(html[:_MAX_TEXT]))
    if text := multiline(data.get("text/markdown") or data.get("text/latex")):
        return markdown(text)
    text = multiline(data.get("text/plain") or data.get("text") or data.get("evalue"))
    return Markup("<pre>{}</pre>").format(clip(_COLOUR_CODES.sub("", text[:20_000]), 5000))
