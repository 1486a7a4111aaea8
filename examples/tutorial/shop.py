"""The real service of the tutorial: it takes orders. Run it as `python3 shop.py PORT`."""

from __future__ import annotations

import json
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ORDERS: dict[str, dict[str, Any]] = {}


class Shop(BaseHTTPRequestHandler):
    def answer(self, status: int, body: dict[str, Any]) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self) -> None:
        order = ORDERS.get(self.path.removeprefix("/orders/"))
        self.answer(200 if order else 404, order or {"error": "no such order"})

    def do_DELETE(self) -> None:
        if order := ORDERS.get(self.path.removeprefix("/orders/")):
            order["status"] = "cancelled"
        self.do_GET()

    def do_POST(self) -> None:
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        order["id"] = str(uuid.uuid4())
        order["status"] = "open"
        order["shipping"] = 0 if order["quantity"] >= 10 else 490
        order["placed"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        ORDERS[order["id"]] = order
        self.answer(201, order)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
