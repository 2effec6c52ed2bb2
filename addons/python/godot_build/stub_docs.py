"""The engine's class reference, which is BBCode, as the stubs' docstrings, which are Markdown."""

import re

from godot_build.dump import Entry

_CODE = re.compile(r"\[(code|codeblock|gdscript)(?: [^\]]*)?\](.*?)\[/\1\]", re.DOTALL)
_C_SHARP = re.compile(r"\[csharp[^\]]*\].*?\[/csharp\]\n?|\[/?codeblocks\]\n?", re.DOTALL)
_REFERENCE = "method|member|constant|signal|enum|param|annotation|constructor|operator|theme_item"
_PROSE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"\[(?:{_REFERENCE}) ([^\]]+)\]", r"`\1`"),
        (r"\[(@?[A-Z]\w*|int|float|bool)\]", r"`\1`"),
        (r"\[url=\$DOCS_URL([^\]]*)\]", r"[url=https://docs.godotengine.org/en/stable\1]"),
        (r"\[url=([^\]]+)\](.*?)\[/url\]", r"[\2](\1)"),
        (r"\[/?b\]", "**"),
        (r"\[/?i\]", "*"),
        (r"\[/?kbd\]", "`"),
        (r"\[/?(?:u|center|url|color[^\]]*)\]", ""),
        (r"\[lb\]", "["),
        (r"\[rb\]", "]"),
        (r"\n|\[br\]", "\n\n"),
    )
]


def docstring(entry: Entry) -> list[str]:
    """Return the lines of an entry's docstring. There are none if the engine has no text for it."""
    parts = (entry.get(key, "") for key in ("brief_description", "description"))
    text = _markdown("\n".join(filter(None, parts)))
    if not text:
        return []
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    ending = "\n" if "\n" in text or text.endswith('"') else ""
    return f'"""{text}{ending}"""'.split("\n")


def _markdown(bbcode: str) -> str:
    pieces = _CODE.split(_C_SHARP.sub("", bbcode))
    text = _prose(pieces[0])
    for tag, code, prose in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        text += f"`{code}`" if tag == "code" else f"```gdscript\n{code.strip()}\n```"
        text += _prose(prose)
    return text.strip()


def _prose(text: str) -> str:
    for pattern, replacement in _PROSE if "[" in text or "\n" in text else ():
        text = pattern.sub(replacement, text)
    return text
