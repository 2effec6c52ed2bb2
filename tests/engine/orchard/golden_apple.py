from godot import *

from .apple import Apple


@exposed
class GoldenApple(Apple):
    def __init__(self):
        self.worth = 5
