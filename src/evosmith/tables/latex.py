"""Any text as LaTeX that pdflatex sets with no package."""

import re
import unicodedata

_GREEK = [*range(0x3B1, 0x3BF), 0x3C0, 0x3C1, *range(0x3C3, 0x3CA), *map(ord, "ΓΔΘΛΞΠΣΦΨΩ")]
_SIGNS = {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "\N{MINUS SIGN}": "-"}
_ONLY_IN_T1 = {"đ": r"\dj", "Đ": r"\DJ", "ð": r"\dh", "Ð": r"\DH", "þ": r"\th", "Þ": r"\TH", '"': r"\textquotedbl"} | {
    hooked: rf"\k{{{plain}}}" for hooked, plain in zip("ąęįųĄĘĮŲ", "aeiuAEIU", strict=True)
}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return rf"$\{name.title() if letter.isupper() else name}$"


_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after \\ they would be its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {chr(code): " " for code in (*range(32), *range(127, 160))}
    | {chr(code): _greek(chr(code)) for code in _GREEK}
    | {sign: f"${command}$" for sign, command in _SIGNS.items()}
    | {letter: rf"{{\fontencoding{{T1}}\selectfont{command}}}" for letter, command in _ONLY_IN_T1.items()}
)


def as_latex(text: str) -> str:
    """Two hyphens stay two, and do not become a dash."""
    return re.sub("-(?=-)", "-{}", unicodedata.normalize("NFC", text).translate(_ESCAPES))
