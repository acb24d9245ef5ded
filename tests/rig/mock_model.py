"""Scripted loopback model that speaks the Anthropic, OpenAI Responses and Gemini wire formats.

Each agent-loop request consumes one step of the script. A step is either a string (the
assistant's reply) or a Tool. Side requests (titles, routing, token counts) consume nothing.
"""

from __future__ import annotations

import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Tool:
    name: str
    args: dict | str  # a str is the source text of a Codex free-form tool (code mode)
    namespace: str | None = None  # Codex groups MCP tools by namespace


def _id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:20]


def _sse(events: list[dict]) -> str:
    return "".join(
        (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events
    )


def _anthropic(step, body):
    tool = isinstance(step, Tool)
    stop = "tool_use" if tool else "end_turn"
    message = {
        "id": _id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": body.get("model"),
        "content": [],
        "stop_reason": None,
        "usage": {"input_tokens": 10, "output_tokens": 1},
    }
    if tool:
        block = {"type": "tool_use", "id": _id("toolu_"), "name": step.name, "input": step.args}
        empty, delta = (
            {**block, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(step.args)},
        )
    else:
        block = {"type": "text", "text": step}
        empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": step}
    if not body.get("stream"):
        return {**message, "content": [block], "stop_reason": stop}
    return _sse(
        [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": empty},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}},
            {"type": "message_stop"},
        ]
    )


def _responses(step):
    if isinstance(step, Tool) and isinstance(step.args, str):
        item = {
            "type": "custom_tool_call",
            "id": _id("ctc_"),
            "call_id": _id("call_"),
            "name": step.name,
            "input": step.args,
        }
    elif isinstance(step, Tool):
        item = {
            "type": "function_call",
            "id": _id("fc_"),
            "call_id": _id("call_"),
            "name": step.name,
            "arguments": json.dumps(step.args),
        }
        if step.namespace:
            item["namespace"] = step.namespace
    else:
        item = {
            "type": "message",
            "id": _id("msg_"),
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    rid = _id("resp_")
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return _sse(
        [
            {"type": "response.created", "response": {"id": rid}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {"id": rid, "usage": usage}},
        ]
    )


def _gemini(step, stream, tokens):
    part = (
        {"functionCall": {"name": step.name, "args": step.args}} if isinstance(step, Tool) else {"text": step}
    )
    reply = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": 5,
            "totalTokenCount": tokens + 5,
        },
    }
    return _sse([reply]) if stream else reply


class MockModel:
    """Context manager. `.url` is the model; `.proxy_url` refuses everything and logs to `.refused`."""

    def __init__(self, script=(), tokens=10):
        self.tokens = tokens  # the size of each request, as Gemini is told it
        self.script = list(script)
        self.requests: list[dict] = []  # agent-loop request bodies
        self.side_requests: list[dict] = []
        self.refused: list[str] = []

    def _answer(self, path: str, body: dict):
        if "count_tokens" in path or "countTokens" in path:
            return {"input_tokens": 10, "totalTokens": 10}
        structured = (body.get("text") or {}).get("format")
        main = not structured if "/responses" in path else bool(body.get("tools"))
        (self.requests if main else self.side_requests).append(body)
        step = self.script.pop(0) if main and self.script else "MOCK_REPLY"
        if "/messages" in path:
            return _anthropic(step, body)
        if "/responses" in path:
            return _responses(step)
        return _gemini(step, "streamGenerateContent" in path, self.tokens)

    def __enter__(self):
        mock = self

        class Quiet(BaseHTTPRequestHandler):
            def log_message(self, *args):
                pass

            def reply(self, status, payload):
                stream = isinstance(payload, str)
                data = (payload if stream else json.dumps(payload)).encode()
                self.send_response(status)
                self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

        class Model(Quiet):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
                self.reply(200, mock._answer(self.path, body))

            def do_GET(self):
                self.reply(404, {})

        class Refuse(Quiet):
            def do_GET(self):
                mock.refused.append(f"{self.command} {self.path}")
                self.reply(403, {})

            do_CONNECT = do_POST = do_HEAD = do_GET

        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), h) for h in (Model, Refuse)]
        self.url, self.proxy_url = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc):
        for server in self._servers:
            server.shutdown()
            server.server_close()
