"""Keeps formulas away from the markdown parser, as Jupyter does, and turns them into MathML.

That serves in a file with no scripts. In the web pages, KaTeX sets each again from its `alttext`.
"""

import re

from latex2mathml.converter import convert
from markupsafe import escape

MATH_TAGS = {
    *("math", "mi", "mn", "mo", "ms", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot"),
    *("mstyle", "mpadded", "mphantom", "menclose", "msub", "msup", "msubsup", "munder", "mover"),
    *("munderover", "mtable", "mtr", "mtd"),
}
MATH_ATTRIBUTES = {"mathvariant", "stretchy", "fence", "accent", "width", "columnalign"}
MATH_ATTRIBUTES |= {"linethickness", "displaystyle", "minsize", "maxsize"}
_FORMULA = re.compile(
    r"(?P<code>^(?:```|~~~).*?(?:^(?:```|~~~)|\Z)|(?P<ticks>`{1,3})[^`]+(?P=ticks)|\\\$)"
    r"|\$\$(?P<display>.{1,5000}?)\$\$|\\\\\[(?P<bracketed>.{1,5000}?)\\\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\}.{0,5000}?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:\\.|[^$\\\n]|\n(?![ \t]*\n)){1,2000})\$|\\\\\((?P<round>.{1,2000}?)\\\\\)",
    re.M | re.S,
)
_MARK = re.compile("\ue000([0-9]+)\ue001")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|eqnarray|split|gathered)\*?\}")


class Formulas:
    def __init__(self) -> None:
        self._html: list[str] = []

    def take_out(self, text: str) -> str:
        return _FORMULA.sub(self._mark, text.replace("\ue000", ""))

    def put_back(self, html: str) -> str:
        return _MARK.sub(lambda mark: "".join(self._html[int(mark[1][:9]) :][:1]), html)

    def _mark(self, found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        inline = found["inline"] or found["round"]
        latex = inline or found["display"] or found["bracketed"] or found["environment"]
        display = "inline" if inline else "block"
        opening = f'<math display="{display}" alttext="{escape(latex)}">'
        self._html.append(f"{opening}{_as_mathml(latex, display)}</math>")
        return f"\ue000{len(self._html) - 1}\ue001"


def _as_mathml(latex: str, display: str) -> str:
    # The converter knows few of the aligned environments, and would print an operator's star.
    known = _ALIGNED.sub(r"\1{align*}", latex).replace(r"\operatorname*", r"\operatorname")
    try:
        return convert(known, display=display).partition(">")[2].removesuffix("</math>")
    except Exception:  # It has no common base class for what it cannot read.
        return f"<mtext>{escape(latex)}</mtext>"
