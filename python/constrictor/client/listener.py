"""What a `ClientConnection` needs of its owner, and of the sessions that the owner makes."""

from typing import Protocol, TypeVar

from constrictor.wire.messages import Disconnect, Welcome


class SessionLike(Protocol):
    """Lasts from one Welcome to the next. Either `receive` may raise `ProtocolError`."""

    commands_sent: int

    def follow_on(self, commands_sent: int, *, is_resumed: bool) -> None: ...
    def receive_message(self, data: object) -> None: ...
    def receive_snapshot(self, data: object, local_us: int) -> None: ...


SessionT = TypeVar("SessionT", bound=SessionLike)


class ConnectionListener(Protocol[SessionT]):
    """Any but `begin_session` may call `leave`. A subclass needs only the first two."""

    def begin_session(self, welcome: Welcome, local_us: int) -> SessionT: ...

    def run_frame(self, session: SessionT) -> None:
        """Send its Commands. It is called once more as a session ends, to show the last of it."""
        ...

    def recall_tokens(self, fingerprint: str) -> tuple[bytes, ...]:
        """Return those that the server with this key gave on earlier visits, newest last."""
        return ()

    def on_progress(self, text: str) -> None:
        """There is something to tell a player who waits."""
        return

    def on_joined(self, session: SessionT, *, is_change: bool) -> None:
        """`is_change` is false for the first session, and for the first after a lost link."""
        return

    def on_changing(self) -> None:
        """The session has ended, since the server is changing its mode, rules or map."""
        return

    def on_interrupted(self, reason: str) -> None:
        """The link is lost, with any session, and another will be dialled."""
        return

    def on_closed(self, disconnect: Disconnect) -> None:
        """This comes once, and last."""
        return
