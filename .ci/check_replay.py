"""check_replay.py FOLDER: each cassette or HAR file alone must replay as it was recorded.

The files are read here, not by the product. Without redaction, answers must be equal but for times.
With it, a few bytes may differ too, since a pseudonym is as long as its secret.
"""

import base64
import gzip
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import yaml  # type: ignore[import]

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "tracelore"
TRANSFER = {"content-length", "content-encoding", "transfer-encoding", "host", "connection"}
TIME = re.compile(rb"(\d{4}-\d\d-\d\d[T ]|\w{3}, \d\d \w{3} \d{4} )\d\d:\d\d:\d\d(\.\d+)?")
MOST_SECRET_BYTES = 200

yaml.CSafeLoader.add_constructor("!binary", yaml.CSafeLoader.construct_yaml_binary)
yaml.CSafeLoader.add_multi_constructor("", lambda loader, _, node: loader.construct_scalar(node))


@dataclass
class Entry:
    number: int
    method: str
    url: str
    headers: dict[str, str]
    sent: bytes
    status: int
    answered: bytes


def first(value: Any) -> str:
    return str(value[0] if isinstance(value, list) else value)


def as_bytes(body: Any) -> bytes:
    if isinstance(body, dict):
        encoded = body.get("base64_string")
        body = base64.b64decode(encoded) if encoded else body.get("string")
    data = body if isinstance(body, bytes) else (body or "").encode()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def cassette_entries(cassette: dict[str, Any]) -> Iterator[Entry]:
    for number, entry in enumerate(
        cassette.get("http_interactions") or cassette["interactions"], 1
    ):
        request, response = entry["request"], entry["response"]
        headers = request.get("headers") or {}
        yield Entry(
            number,
            request["method"].upper(),
            request.get("uri") or request["url"],
            {name: first(value) for name, value in headers.items() if value},
            as_bytes(request.get("body")),
            response.get("code") or response["status"]["code"],
            as_bytes(response.get("body")),
        )


def har_entries(path: Path, log: dict[str, Any]) -> Iterator[Entry]:
    numbered = sorted(enumerate(log["entries"], 1), key=lambda e: str(e[1]["startedDateTime"]))
    for number, entry in numbered:
        request, content = entry["request"], entry["response"].get("content", {})
        posted = request.get("postData") or {}
        form = urlencode([(p["name"], p.get("value", "")) for p in posted.get("params") or []])
        text = content.get("text") or ""
        body = base64.b64decode(text) if content.get("encoding") == "base64" else text
        if text.startswith('["1f8b'):  # Polly keeps gzip as chunks in hexadecimal.
            body = bytes.fromhex("".join(json.loads(text)))
        if "_file" in content and (path.parent / content["_file"]).exists():
            body = (path.parent / content["_file"]).read_bytes()
        yield Entry(
            number,
            request["method"],
            request["url"],
            {header["name"]: first(header["value"]) for header in request["headers"]},
            (posted.get("text") or form).encode(),
            entry["response"]["status"],
            b"" if entry["response"]["status"] == 304 else as_bytes(body),
        )


def read(path: Path) -> list[Entry]:
    text = path.read_text("utf-8-sig")
    document = yaml.load(text, yaml.CSafeLoader) if ".y" in path.suffix else json.loads(text)
    is_har = "log" in document
    return list(har_entries(path, document["log"]) if is_har else cassette_entries(document))


def is_same(recorded: bytes, served: bytes, is_redacted: bool) -> bool:
    ours, theirs = (TIME.sub(b"", body) for body in (served, recorded))
    if not is_redacted or len(ours) != len(theirs):
        return ours == theirs
    return sum(a != b for a, b in zip(ours, theirs, strict=True)) <= MOST_SECRET_BYTES


def wrong_answers(path: Path, entries: list[Entry], is_redacted: bool) -> Iterator[str]:
    command = [str(PROGRAM), "serve", str(path), "--port", "0"]
    command += [] if is_redacted else ["--no-redact"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            client = HTTPConnection(server.stdout.readline().strip().rpartition("/")[2], timeout=10)
            for entry in entries:
                headers = {
                    name: value.encode().decode("latin-1")
                    for name, value in entry.headers.items()
                    if name.lower() not in TRANSFER and not name.startswith(":")
                }
                url = quote(entry.url.partition("#")[0], safe="%/:?&=@+,;$!*'()[]|~")
                client.request(entry.method, url, entry.sent, headers)
                reply = client.getresponse()
                body = reply.read()
                if reply.status != entry.status or not is_same(entry.answered, body, is_redacted):
                    at = max(0, len(os.path.commonprefix([entry.answered, body])) - 30)
                    yield (
                        f"entry {entry.number}: {entry.method} {url[:80]}: {reply.status}"
                        f" {body[at : at + 70]!r} for {entry.status}"
                        f" {entry.answered[at : at + 70]!r}"
                    )
        finally:
            server.terminate()


def main() -> int:
    samples = Path(sys.argv[1])
    paths = [p for kind in ("har", "vcr", "corpus-*") for p in sorted(samples.glob(f"{kind}/*"))]
    answers = skipped = wrong = 0
    for path in paths:
        command = [str(PROGRAM), "inspect", str(path), "--format", "json"]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        left_out = re.findall(r"entry (\d+)", json.dumps(report["skipped_records"]))
        entries = [entry for entry in read(path) if str(entry.number) not in left_out]
        # The report names only the first few of each reason.
        entries = [entry for entry in entries if entry.status != HTTPStatus.TOO_MANY_REQUESTS]
        assert len(entries) == report["exchanges"], path
        skipped += report["skipped"]
        if not report["exchanges"]:
            continue
        answers += len(entries)
        for is_redacted in (False, True):
            for line in wrong_answers(path, entries, is_redacted):
                print(f"{path.name}{', redacted' if is_redacted else ''}: {line}")
                wrong += 1
    print(f"replay: {len(paths)} files, {answers} answers, {skipped} skipped, {wrong} wrong")
    return 1 if wrong or not answers else 0


if __name__ == "__main__":
    sys.exit(main())
