"""Asks the router to forward the game's port, by the engine's UPnP, on a thread of its own."""

import ipaddress
import sys
import threading
from typing import NamedTuple

import godot
from constrictor.reporting.network_advice import local_network_advice

LEASE_S = 1800
"""Renewed at half time. So the mapping of a server that was killed lapses by itself."""
FIRST_RETRY_S, RETRY_S = 10, 300
"""The wait doubles. It is short at first, since macOS refuses a search while it asks its user."""
_SEARCH_MS, _SEARCH_HOPS = 2000, 2
_CLOSE_WAIT_S = 10.0
_ADVICE = local_network_advice(sys.platform)
_NO_ROUTER = f"no router answered; it may have UPnP turned off.{_ADVICE}".rstrip(".")
_BEHIND_ANOTHER = "the router has no public address, so another router or the provider's is ahead"
_NO_MODULE = "this engine was built without its UPnP module"


class MappingOutcome(NamedTuple):
    state: str
    """As `ServerStatus.upnp`."""
    public_address: str = ""
    problem: str = ""


class PortMapping:
    def __init__(self, port: int) -> None:
        self.outcome = MappingOutcome("searching")
        self._port, self._closing = port, threading.Event()
        self._mapped_by: godot.UPNPDevice | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Remove the mapping."""
        self._closing.set()
        self._thread.join(_CLOSE_WAIT_S)

    def _run(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self._closing.is_set():
            self.outcome = self._map()
            self._closing.wait(LEASE_S / 2 if self.outcome.state == "mapped" else retry_s)
            retry_s = min(2 * retry_s, RETRY_S)
        if self._mapped_by:
            self._mapped_by.delete_port_mapping(self._port, "UDP")
            self._mapped_by = None

    def _map(self) -> MappingOutcome:
        if not godot.ClassDB.class_exists("UPNP"):
            return MappingOutcome("failed", problem=_NO_MODULE)
        from godot import UPNP, UPNPDevice

        upnp = UPNP()
        # The engine's own filter drops a router that answers only as a service or a root device.
        upnp.discover(_SEARCH_MS, _SEARCH_HOPS, "")
        devices = [upnp.get_device(index) for index in range(upnp.get_device_count())]
        router = next((device for device in devices if device.is_valid_gateway()), None)
        if router is None:
            is_cut_off = any(d.igd_status == UPNPDevice.IGD_STATUS_DISCONNECTED for d in devices)
            return MappingOutcome("failed", problem=_BEHIND_ANOTHER if is_cut_off else _NO_ROUTER)
        if not _is_public(address := router.query_external_address()):
            return MappingOutcome("failed", problem=_BEHIND_ANOTHER)
        port = self._port
        result = router.add_port_mapping(port, port, "Constrictor", "UDP", LEASE_S)
        if result == UPNP.UPNP_RESULT_ONLY_PERMANENT_LEASE_SUPPORTED:
            result = router.add_port_mapping(port, port, "Constrictor", "UDP", 0)
        if result != UPNP.UPNP_RESULT_SUCCESS:
            return MappingOutcome("failed", problem=_refusal(result))
        self._mapped_by = router
        return MappingOutcome("mapped", address)


def _refusal(result: int) -> str:
    from godot import UPNP

    causes: dict[int, str] = {
        UPNP.UPNP_RESULT_NOT_AUTHORIZED: "the router does not allow it",
        UPNP.UPNP_RESULT_CONFLICT_WITH_OTHER_MAPPING: "the router forwards that port elsewhere",
        UPNP.UPNP_RESULT_NO_PORT_MAPS_AVAILABLE: "the router has no room for another mapping",
    }
    return causes.get(result, f"the router refused, with UPnP result {result}")


def _is_public(address: str) -> bool:
    try:
        return ipaddress.IPv4Address(address).is_global
    except ValueError:
        return False
