"""A Source RCON server that listens on a free port of the loopback interface."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

ADDRESS = "127.0.0.1"
_LOGIN, _LOGIN_REPLY, _REPLY, _REFUSED = 3, 2, 0, -1
_LARGEST_PACKET = 1 << 24


@contextmanager
def rcon_server(answer: Callable[[str], str], password: str) -> Iterator[int]:
    """Serves `answer(command)` and yields the port."""

    class Handler(StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            logged_in = False
            while packet := self._receive():
                number, kind, text = packet
                if kind == _LOGIN:
                    logged_in = text == password
                if not logged_in:
                    return self._send(_REFUSED, _LOGIN_REPLY, "")
                self._send(number, *((_LOGIN_REPLY, "") if kind == _LOGIN else (_REPLY, answer(text))))

        def _receive(self) -> tuple[int, int, str] | None:
            size = int.from_bytes(self.rfile.read(4), "little")
            if not 10 <= size <= _LARGEST_PACKET or len(body := self.rfile.read(size)) < size:
                return None
            number, kind = struct.unpack_from("<ii", body)
            return number, kind, body[8:-2].decode("utf-8", "replace")

        def _send(self, number: int, kind: int, text: str) -> None:
            body = struct.pack("<ii", number, kind) + text.encode("utf-8") + b"\0\0"
            self.wfile.write(struct.pack("<i", len(body)) + body)

    with ThreadingTCPServer((ADDRESS, 0), Handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
