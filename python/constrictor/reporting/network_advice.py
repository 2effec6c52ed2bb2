"""Words for what a system puts in the network's way. A `system` is as `sys.platform`."""

from constrictor_kit.address import Address

NARROW_PATH = (
    "Small packets arrive from the server, but large ones do not. "
    "The way to it, perhaps a VPN, must carry packets of 1,200 bytes (its MTU)."
)


def no_server(address: Address, system: str, was_blocked: bool) -> str:
    check = "this computer's network" if was_blocked else "that UDP is open"
    is_loopback = address.host == "localhost" or address.host.startswith("127.")
    advice = "" if is_loopback else local_network_advice(system)
    return f"No server answered at {address}. Check the address, and {check}.{advice}"


def local_network_advice(system: str) -> str:
    """Return a sentence to append, with its space, or nothing."""
    setting = "System Settings > Privacy & Security > Local Network"
    return f" On a local network, also allow this app in {setting}." * (system == "darwin")


def firewall_advice(system: str, port: int, program: str) -> str:
    """Windows lets traffic in by program, and it is the engine that listens, not its starter."""
    advice = f"If nobody can join, allow UDP port {port}, or {program}, in Windows Firewall."
    return advice * (system == "win32")
