"""Words for what a system puts in the network's way. A `system` is as `sys.platform`."""


def local_network_advice(system: str) -> str:
    """Return a sentence to append, with its space, or nothing."""
    setting = "System Settings > Privacy & Security > Local Network"
    return f" On a local network, also allow this app in {setting}." * (system == "darwin")


def firewall_advice(system: str, port: int, program: str) -> str:
    """Windows lets traffic in by program, and it is the engine that listens, not its starter."""
    advice = f"If nobody can join, allow UDP port {port}, or {program}, in Windows Firewall."
    return advice * (system == "win32")
