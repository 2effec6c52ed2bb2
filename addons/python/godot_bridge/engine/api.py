"""The engine's API data, as the build left it."""

import marshal
import os
from functools import cache

from godot_bridge.api_format import API_FILE_NAME, ApiData, ClassData

data = ApiData(classes={}, values={}, singletons=set(), constants={}, utilities={})


def load(folder: str) -> None:
    with open(os.path.join(folder, API_FILE_NAME), "rb") as file:
        data.update(marshal.loads(file.read()))


def constant(name: str) -> int:
    return data["constants"][name]


@cache
def class_data(name: str) -> ClassData:
    decoded: ClassData = marshal.loads(data["classes"][name])
    return decoded
