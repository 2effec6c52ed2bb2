"""Whoever changes what crosses the network must raise PROTOCOL, so that old clients are told."""

import dataclasses
import hashlib
import struct
import typing

import numpy as np
import pytest

from constrictor.shared import body, commands
from constrictor.wire import fragments, messages, packets
from constrictor_kit.interpolation_clock import INTERPOLATION_MAX_US

FINGERPRINTS = {2: "0444e5ce2c50923f", 3: "ca58fadd05d6e7ff"}
"""Add a row for each new number. Never edit a released one."""


def describe(shape) -> object:
    """Reduce a type to what the wire sees of it: order, kinds and limits, but no names."""
    if dataclasses.is_dataclass(shape) and not isinstance(shape, type):
        return dataclasses.astuple(shape)
    if dataclasses.is_dataclass(shape) or hasattr(shape, "_fields"):
        return list(map(describe, typing.get_type_hints(shape, include_extras=True).values()))
    if arguments := typing.get_args(shape):
        return typing.get_origin(shape) in (tuple, dict), list(map(describe, arguments))
    return getattr(shape, "__name__", repr(shape))


def fingerprint() -> str:
    found = {"INTERPOLATION_MAX_US": INTERPOLATION_MAX_US}
    for module in (body, commands, packets, fragments, messages):
        for name, value in vars(module).items():
            if isinstance(value, np.dtype):
                found[name] = str(value.descr)
            elif isinstance(value, struct.Struct):
                found[name] = value.format
            elif isinstance(value, messages.Codec):
                found[name] = value.bytes_max, {n: describe(k) for n, k in value.by_id.items()}
            elif name.isupper() and isinstance(value, int | bytes) and name != "PROTOCOL":
                found[name] = value
    return hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest()[:16]


def test_the_wire_is_as_it_was_when_the_protocol_got_its_number():
    assert FINGERPRINTS.get(messages.PROTOCOL) == fingerprint(), "raise PROTOCOL, and add a row"


@pytest.mark.parametrize("ids", [(1, 1), (0, messages.ID_MAX + 1)])
def test_an_id_that_is_taken_or_begins_a_fragment_is_refused(ids):
    kinds = typing.Annotated[messages.Say, ids[0]], typing.Annotated[messages.Leave, ids[1]]
    with pytest.raises(ValueError, match="each message needs one id"):
        messages.Codec(kinds, bytes_max=100)


def test_a_changed_layout_is_noticed(monkeypatch):
    before = fingerprint()
    monkeypatch.setattr(packets, "POSE", np.dtype(packets.POSE.descr[::-1]))
    assert fingerprint() != before
