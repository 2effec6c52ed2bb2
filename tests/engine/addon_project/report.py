import bz2
import ctypes
import lzma
import sqlite3
import ssl
import sys

import numpy as np
from prices import HAT

from godot import Node, exposed

NATIVE_MODULES = bz2, ctypes, lzma, sqlite3, ssl


@exposed
class Report(Node):
    def describe(self):
        return f"{sys.version_info[:2]} {np.linalg.det(np.eye(2) * HAT):.0f}"
