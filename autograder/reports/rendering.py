"""Turns a student's markdown and outputs into HTML that cannot run or load anything."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.model.notebook import Cell, multiline
from autograder.text import clip

_MAX_TEXT = 100_000
_MATH_TAGS = (
    "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup "
    "msubsup munder mover munderover mtable mtr mtd"
)
_MATH_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "accent", "width", "columnalign"}
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|svg\+xml);base64,")
_ATTACHMENT = re.compile(r'src="attachment:([^"]*)"')
_MOST_PICTURES = 20
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")


def _keep(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _IMAGE.match(value) else None
    return value if attribute != "href" or re.match(r"https?://", value) else None


_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(_MATH_TAGS.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH_TAGS.split(), _MATH_ATTRIBUTES),
    url_schemes={"http", "https", "data"},
    attribute_filter=_keep,
)


def _math(latex: str, options: dict[str, Any]) -> str:
    try:
        latex = latex.replace(r"\operatorname*", r"\operatorname")  # It would print the star.
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # The converter has no common base class for what it cannot read.
        return f"<code>{escape(latex)}</code>"


_MARKDOWN = (
    MarkdownIt()
    .enable("table")
    .use(dollarmath_plugin, double_inline=True, renderer=_math)
    .use(amsmath_plugin, renderer=lambda latex: _math(latex, {"display_mode": True}))
)


def markdown(text: str, attachments: Mapping[str, Any] = {}) -> Markup:
    def embed(link: re.Match[str]) -> str:
        by_type = attachments.get(unquote(link[1]))
        for kind, data in by_type.items() if isinstance(by_type, dict) else ():
            address = escape(f"data:{kind};base64,{multiline(data)}")
            return f'src="{address}"'
        return link[0]

    html = _MARKDOWN.render(clip(text, _MAX_TEXT))
    return Markup(_CLEANER.clean(_ATTACHMENT.sub(embed, html, _MOST_PICTURES)))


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
