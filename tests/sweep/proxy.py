"""Keeps apps off the network."""

import threading
from contextlib import contextmanager
from socketserver import BaseRequestHandler, TCPServer


def serve(server):
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()


@contextmanager
def dead_proxy():
    """Gives the port of a listener that hangs up on everyone."""
    with TCPServer(("127.0.0.1", 0), BaseRequestHandler) as server:
        serve(server)
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
