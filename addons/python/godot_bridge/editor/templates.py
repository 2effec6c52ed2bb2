"""The code that the editor writes: new scripts, and methods for the Signals dock."""

import ast
import json
import keyword
import re

from godot_bridge.api_format import python_name

INDENT = "    "
_HEAD = "from godot import _BASE_, exposed\n\n\n@exposed\nclass _CLASS_(_BASE_):\n"
NODE = f"""{_HEAD}\
    def _ready(self) -> None:
        pass

    def _process(self, delta: float) -> None:
        pass
"""
EMPTY = _HEAD + "    pass\n"
BUILT_IN = {  # By the class that a template is for.
    "Object": {"name": "Empty", "description": "A class with nothing in it", "content": EMPTY},
    "Node": {"name": "Default", "description": "A class with _ready and _process", "content": NODE},
}
_NATIVE_TYPES = {"bool": "bool", "int": "int", "float": "float", "String": "str"}
_NATIVE_TYPES |= {"StringName": "str", "PackedByteArray": "bytes"}


def string_literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # Unlike `repr`, always in double quotes.


def new_script(template: str, file_stem: str, base: str) -> str:
    """The marks are those of Godot's own templates, so `script_templates/` can hold `.py` too."""
    name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", file_stem))
    if not name.isidentifier() or keyword.iskeyword(name) or name == base:
        name = f"My{name}"
    text = (template or EMPTY).replace("_TS_", INDENT)
    return text.replace("_BASE_", base).replace("_CLASS_", name)


def new_method(name: str, parameters: list[str]) -> str:
    """Each parameter is `name: EngineType`. Only types that need no import are kept."""
    spelt = ["self"]
    for parameter in parameters:
        word, _, kind = (part.strip() for part in parameter.partition(":"))
        word = python_name(word)
        spelt.append(f"{word}: {_NATIVE_TYPES[kind]}" if kind in _NATIVE_TYPES else word)
    return f"{INDENT}def {name}({', '.join(spelt)}) -> None:\n{INDENT * 2}pass\n"


def move_into_class(source: str, method: str, class_name: str) -> str:
    """The editor puts a new method at the end of the file, which need not be inside the class."""
    before = source.rstrip().removesuffix(method.rstrip()).rstrip()
    try:
        classes = [node for node in ast.parse(before).body if isinstance(node, ast.ClassDef)]
    except SyntaxError:
        return source
    end = next((node.end_lineno for node in classes if node.name == class_name), None)
    if end is None or before == source.rstrip():
        return source
    lines = before.split("\n")
    return "\n".join([*lines[:end], "", method.rstrip(), *lines[end:], ""])
