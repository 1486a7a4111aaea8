#!/usr/bin/env python3
"""Records one run against gRPC services of many styles, and gives each stand-in new values."""

from __future__ import annotations

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
from wire import Schema

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fidelity"))
from suite import listening  # noqa: E402

WORDS = "amber basalt cedar delta ember fjord garnet harbor indigo juniper kelp lagoon".split()
KEYS: dict[str, Callable[[int], Any]] = {
    "uuid": lambda _: str(uuid.uuid4()),
    "prefixed": lambda count: f"item-{count}",
    "counted": lambda count: count,
    "from 1001": lambda count: 1000 + count,
}
VERBS = [
    ("CreateBook", "GetBook", "ListBooks", "DeleteBook", "UpdateBook"),
    ("Create", "Get", "List", "Delete", "Update"),
    ("AddItem", "FetchItem", "StreamItems", "RemoveItem", "ChangeItem"),
]


@dataclass(frozen=True)
class Style:
    key: str
    verbs: tuple[str, ...]
    wraps: bool  # Each record travels inside another message.

    def proto(self) -> str:
        key = "int64" if isinstance(KEYS[self.key](1), int) else "string"
        create, get, stream, delete, update = self.verbs
        record, draft = ("Wrapped", "Wrapped") if self.wraps else ("Book", "Draft")
        return f"""syntax = "proto3"; package shelf;
            message Book {{ {key} id = 1; string title = 2; int32 pages = 3; string author = 4;
                            int64 created_at = 5; }}
            message Draft {{ string title = 1; string author = 2; int32 pages = 3; }}
            message Wrapped {{ Book book = 1; }}
            message Key {{ {key} id = 1; }}
            message Filter {{ string author = 1; }}
            message Done {{ bool deleted = 1; }}
            service Shelf {{
              rpc {create}({draft}) returns ({record}); rpc {get}(Key) returns ({record});
              rpc {stream}(Filter) returns (stream Book); rpc {delete}(Key) returns (Done);
              rpc {update}({record}) returns ({record}); }}"""

    def wrap(self, record: dict[str, Any]) -> dict[str, Any]:
        return {"book": record} if self.wraps else record

    def unwrap(self, message: dict[str, Any]) -> dict[str, Any]:
        return dict(message.get("book", {}) if self.wraps else message)


def handlers(style: Style) -> dict[str, Callable[..., Any]]:
    books: dict[str, dict[str, Any]] = {}
    counts = itertools.count(1)

    def find(request: dict[str, Any], context: Any) -> dict[str, Any]:
        if request["id"] not in books:
            context.abort(grpc.StatusCode.NOT_FOUND, f"book {request['id']} not found")
        return books[request["id"]]

    def create(request: dict[str, Any], _: Any) -> dict[str, Any]:
        key = str(KEYS[style.key](next(counts)))
        books[key] = {**style.unwrap(request), "id": key, "created_at": int(time.time())}
        return style.wrap(books[key])

    def update(request: dict[str, Any], context: Any) -> dict[str, Any]:
        book = find(style.unwrap(request), context)
        book.update(style.unwrap(request))
        return style.wrap(book)

    def stream(request: dict[str, Any], _: Any) -> Iterator[dict[str, Any]]:
        return (book for book in books.values() if request.get("author") in (None, book["author"]))

    steps: list[Callable[..., Any]] = [
        create,
        lambda request, context: style.wrap(find(request, context)),
        stream,
        lambda request, context: {"deleted": bool(books.pop(find(request, context)["id"]))},
        update,
    ]
    return dict(zip(style.verbs, steps, strict=True))


def workflow(
    style: Style, schema: Schema, authority: str, count: int
) -> Iterator[tuple[str, bool]]:
    """Says of each call whether its answer is right."""
    rng = random.Random(count)
    with grpc.insecure_channel(authority) as channel:

        def call(step: int, request: dict[str, Any]) -> Any:
            try:
                return schema.call(channel, f"shelf.Shelf/{style.verbs[step]}", request)[0]
            except grpc.RpcError as error:
                return {"code": error.code(), "details": error.details()}

        authors = [word.title() for word in rng.sample(WORDS, 2)]
        books = []
        for i in range(count):
            title = " ".join(rng.sample(WORDS, 2))
            draft = {"title": title, "author": authors[i % 2], "pages": rng.randint(20, 900)}
            books.append(style.unwrap(call(0, style.wrap(draft))))
            is_new = len({book.get("id") for book in books}) == len(books)
            yield "create", is_new and draft.items() < books[-1].items()
        for book in books:
            yield "get", call(1, {"id": book.get("id")}) == style.wrap(book)
        yield "list", call(2, {}) == books
        change = {"id": books[-1].get("id"), "title": " ".join(rng.sample(WORDS, 3))}
        books[-1].update(change)
        yield "update", call(4, style.wrap(change)) == style.wrap(books[-1])
        yield "get changed", call(1, {"id": change["id"]}) == style.wrap(books[-1])
        yield "filter", call(2, {"author": authors[0]}) == books[::2]
        gone = books.pop(count - 2).get("id")
        yield "delete", call(3, {"id": gone}) == {"deleted": True}
        for key in (gone, KEYS[style.key](90 + count)):
            answer = call(1, {"id": key})
            yield "not found", answer.get("code") == grpc.StatusCode.NOT_FOUND
            yield "its message", answer.get("details") == f"book {key} not found"
        yield "list after", call(2, {}) == books


def measure(program: str, style: Style, folder: Path) -> Iterator[tuple[str, list[str], int]]:
    """With and without the schema: the steps that went wrong, and the number of all."""
    (folder / "shelf.proto").write_text(style.proto(), encoding="utf-8")
    compiled = subprocess.check_output(["protoc", "-o/dev/stdout", "shelf.proto"], cwd=folder)
    schema = Schema(compiled)
    server = grpc.server(ThreadPoolExecutor(2), [schema.handler("shelf.Shelf", handlers(style))])
    upstream = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    path = str(folder / "shelf.har")
    record = [program, "record", "--upstream", upstream, "-o", path, "--overwrite", "--port", "0"]
    with listening(record, quiet=True) as (authority, _):
        assert all(is_right for _, is_right in workflow(style, schema, authority, 3))
    server.stop(0).wait()
    for name in ("schema", "numbers"):
        flags = ["--proto", str(folder)] if name == "schema" else []
        with listening([program, "serve", path, "--port", "0", *flags], True) as (authority, _):
            steps = list(workflow(style, schema, authority, 5))
        yield name, [step for step, is_right in steps if not is_right], len(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    args = parser.parse_args()
    shares: dict[str, list[float]] = {"schema": [], "numbers": []}
    with tempfile.TemporaryDirectory() as folder:
        for key, verbs, wraps in itertools.product(KEYS, VERBS, (False, True)):
            for name, wrong, count in measure(args.bin, Style(key, verbs, wraps), Path(folder)):
                shares[name].append(1 - len(wrong) / count)
                if wrong:
                    print(f"{key}, {verbs[0]}, {wraps=}, {name}: {', '.join(dict.fromkeys(wrong))}")
    print("styles:", " ".join(f"{name}={sum(own) / len(own):.3f}" for name, own in shares.items()))


if __name__ == "__main__":
    main()
