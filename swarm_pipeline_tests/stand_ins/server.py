"""A loopback server that stands in for an outside service: it counts requests and can be told to misbehave."""

import json
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

FAULTS = (429, 403, 500, "hang", "cut_off", "empty")


@dataclass
class Request:
    method: str
    host: str
    path: str
    params: dict[str, list[str]]
    headers: Message
    body: bytes

    @property
    def query(self):
        return {name: values[-1] for name, values in self.params.items()}

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""  # bytes, text, or anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class _Fault:
    kind: object
    matching: str
    times: float


class StandIn:
    """Subclass it, name the real `hosts`, and write `answer`. Start it with `with`, or with the `serve` fixture."""

    hosts: tuple[str, ...] = ()

    def __init__(self):
        self.requests: list[Request] = []
        self._faults: list[_Fault] = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def answer(self, request: Request):
        """A Reply, or just the body of a successful one."""
        raise NotImplementedError

    def refusal(self, status: int) -> Reply:
        """How this service words an injected HTTP error."""
        return Reply(f"Error {status}", status)

    def fail(self, kind, matching="", times=float("inf")):
        """Answer requests whose URL or body holds `matching` with one of FAULTS, any status, or a given Reply."""
        self._faults.append(_Fault(kind, matching, times))

    def recover(self):
        self._faults.clear()

    def count(self, path=""):
        return sum(path in request.path for request in self.requests)

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _receive(self, request, text):
        """Counts the request, and returns the fault that it is to meet."""
        with self._lock:
            self.requests.append(request)
            for fault in self._faults:
                if fault.times > 0 and fault.matching in text:
                    fault.times -= 1
                    return fault.kind
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stand_in, url = self.server.stand_in, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        host = self.headers["Host"]
        request = Request(self.command, host, url.path, parse_qs(url.query), self.headers, sent)
        fault = stand_in._receive(request, f"{host}{self.path} {sent.decode(errors='replace')}")
        if fault == "hang":
            stand_in._closing.wait()
        elif isinstance(fault, int):
            self._send(stand_in.refusal(fault))
        elif fault == "empty":
            self._send(Reply())
        else:
            self._send(fault if isinstance(fault, Reply) else stand_in.answer(request), cut_off=fault == "cut_off")

    do_POST = do_PATCH = do_DELETE = do_GET

    def _send(self, reply, cut_off=False):
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body, headers = reply.body, reply.headers
        if not isinstance(body, bytes | str):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut_off else body)

    def log_message(self, *_):
        pass
