"""An MCP client of aipm-mcp that works in one window at a time."""

import json
import queue
import subprocess
import sys
import threading

from trial import Broken, Call

# Longer than any tool may take.
REPLY_TIMEOUT_S = 70


class Agent:
    def __init__(self, program):
        # A part of the title of the window that calls go to.
        self.window = None
        self._server = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self._messages = queue.SimpleQueue()
        self._last_id = 0
        threading.Thread(target=self._listen, daemon=True).start()
        client = {"name": "sweep", "version": "1"}
        self._request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        self._send(method="notifications/initialized")

    def close(self):
        self._server.terminate()
        self._server.wait()

    def call(self, call):
        """The tool's reply, in which `ok` is false for any error."""
        arguments = {"title_contains": self.window, **call.arguments}
        result = self._request("tools/call", name=call.tool, arguments=arguments)
        reply = json.loads(result["content"][0]["text"])
        return {**reply, "ok": reply.get("ok", True) and not result.get("isError")}

    def sees(self, text, seconds):
        return self._wait_for(text_contains=text, timeout=seconds)

    def sees_element(self, name, seconds):
        return self._wait_for(element_appears=name, timeout=seconds)

    def outline(self):
        reply = self.call(Call("get_ui_tree", {"format": "outline", "depth": 30, "max_nodes": 600}))
        return reply.get("outline") or json.dumps(reply)

    def _wait_for(self, **condition):
        return self.call(Call("wait_for", condition)).get("satisfied", False)

    def _listen(self):
        for line in self._server.stdout:
            self._messages.put(json.loads(line))

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)

    def _request(self, method, **params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        message = {}
        try:
            while message.get("id") != self._last_id:
                message = self._messages.get(timeout=REPLY_TIMEOUT_S)
        except queue.Empty:
            sys.exit(f"aipm-mcp did not answer {params}")
        if "error" in message:
            raise Broken(f"aipm-mcp rejected {params}: {message['error']}")
        return message["result"]
