"""What a relay says when it ends a connection. A player reads these."""

from constrictor_kit.relay_protocol import RelayError

UNKNOWN_CODE = (
    "The relay knows no game with that code. Check the code, and that you and the host use "
    "the same relay. The host may have stopped."
)
HOST_LEFT = "The host has just left the relay. Ask whether the game is still on, and try again."
FULL = "The relay is full. Try again in a few minutes, or use another relay."
NO_CIRCUITS = (
    "This relay only introduces players, and that has not worked. Ask the host to use another."
)
HOST_FULL = "That game has as many relayed players as the relay allows. Try again in a minute."
TOO_MANY_HOSTS = "Too many games on this relay are hosted from your address. Stop one of them."
TOO_MANY_CIRCUITS = (
    "Too many players at your address are being relayed. Wait 15 seconds, and try again."
)
TOO_MANY_TRIES = "There have been too many tries from your address. Wait a minute, and try again."
BUSY = "The relay is busy. Try again in a few seconds."
TOO_FAST = "The game sent the relay too many messages. Try again, or update the game."
CODE_TAKEN = "Another game has this join code already. Use another relay, or a new key."
TOO_SLOW = "The game took too long to answer the relay. Check your connection, and try again."
OUT_OF_TURN = RelayError("a message out of turn")


def not_understood(error: RelayError) -> str:
    return (
        f"The relay was sent {str(error)[:100]}. "
        "Update the game, or use a relay of the same version as the game."
    )
