"""A lending library on json-graphql-server, which derives its whole schema from sample rows."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Workload, running

PORT = 28501 + PORT_SHIFT
GENRES = ["crime", "history", "poetry", "science"]
ROWS = {
    "authors": [
        {"id": 1, "name": "Ada Winter", "country": "NO"},
        {"id": 2, "name": "Luis Prado", "country": "CL"},
    ],
    "books": [
        {
            "id": 1,
            "title": "Salt roads",
            "genre": "history",
            "pages": 412,
            "available": True,
            "author_id": 1,
        },
        {
            "id": 2,
            "title": "Low tide",
            "genre": "poetry",
            "pages": 88,
            "available": False,
            "author_id": 2,
        },
    ],
    "reviews": [{"id": 1, "text": "Slow at first", "stars": 4, "book_id": 1}],
}
SERVER = f"""
const express = require("express");
const {{ jsonGraphqlExpress }} = require("json-graphql-server/node");
const rows = {json.dumps(ROWS)};
let handler = jsonGraphqlExpress(structuredClone(rows));
express()
  .post("/reset", (_, reply) => {{
    handler = jsonGraphqlExpress(structuredClone(rows));
    reply.end();
  }})
  .use("/graphql", (...exchange) => handler(...exchange))
  .listen({PORT}, "127.0.0.1");
"""
RESET_PATH = "/reset"
FAILURE = r'"errors":|^\{"data":\{"\w+":null\}\}'


def id_sites(kind: str) -> list[dict[str, str]]:
    key = f"{kind.lower()}_id"
    return [
        *({"at": f"body/**/{verb}{kind}/id"} for verb in ("", "create", "update", "remove")),
        *({"at": f"body/**/{prefix}{kind}s/#/id"} for prefix in ("", "all")),
        {"at": f"body/**/{key}"},
        {"at": "body/variables/id", "when": rf'"operationName": "[A-Z][a-z]+{kind}"'},
    ]


MANIFEST = {
    "name": "json-graphql",
    "product": "json-graphql-server",
    "version": "3.3.2",
    "licence": "MIT",
    "style": "GraphQL: selection sets, variables, aliases, mutations, nested relations, filters, "
    "sorting, paging, counts, null for what is missing, errors under status 200",
    "isolation": "State is reset before each session to five fixed rows.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": kind.lower(), "sites": id_sites(kind)} for kind in ("Author", "Book", "Review")
    ],
    "ignored": [],
    "unordered": [],
}
SELECTIONS = {
    "Author": ["id name country", "id name", "id name Books { id title }"],
    "Book": [
        "id title genre pages available author_id",
        "id title available",
        "id title Author { id name }",
        "id title pages Reviews { id stars text }",
    ],
    "Review": ["id text stars book_id", "id stars Book { id title }"],
}
TYPES = {
    "id": "ID",
    "name": "String",
    "country": "String",
    "title": "String",
    "genre": "String",
    "pages": "Int",
    "available": "Boolean",
    "author_id": "ID",
    "text": "String",
    "stars": "Int",
    "book_id": "ID",
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "server.js").write_text(SERVER)
    with running(["node", "server.js"], PORT, folder):
        yield


def reset() -> None:
    assert Client(PORT).call("POST", RESET_PATH).ok


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[str]] = {"Author": [], "Book": [], "Review": []}
        self.gone: dict[str, list[str]] = {"Author": [], "Book": [], "Review": []}
        if self.chance(0.7):
            self.create_author()
        self.create_book()

    def operations(self) -> Operations:
        return [
            (0.7, self.create_author),
            (2, self.create_book),
            (1.8, self.create_review),
            (2.6, lambda: self.get("Book")),
            (1.2, lambda: self.get("Author")),
            (0.5, lambda: self.get("Review")),
            (1.8, self.update_book),
            (0.6, self.rename_author),
            (0.9, lambda: self.remove("Book")),
            (0.6, lambda: self.remove("Review")),
            (2.2, self.list_books),
            (0.8, self.list_reviews),
            (0.7, self.counts),
            (0.4, self.unknown_field),
        ]

    def send(self, name: str, document: str, variables: dict[str, Any]) -> Any:
        body = {"operationName": name, "query": document, "variables": variables}
        return self.call("POST", "/graphql", body, {"Accept": "application/json"}).json.get("data")

    def field(self, name: str, field: str, selection: str, values: dict[str, Any]) -> Any:
        """Sends an operation of one field, with each of its arguments as a variable."""
        keyword = "query" if field[0].isupper() else "mutation"
        declared = ", ".join(f"${key}: {TYPES[key]}!" for key in values)
        passed = ", ".join(f"{key}: ${key}" for key in values)
        document = f"{keyword} {name}({declared}) {{ {field}({passed}) {{ {selection} }} }}"
        return (self.send(name, document, values) or {}).get(field)

    def id(self, kind: str) -> str:
        return self.target(self.live[kind], self.gone[kind], str(self.rng.randint(1000, 99999)))

    def create(self, kind: str, **values: Any) -> None:
        row = self.field(f"Create{kind}", f"create{kind}", self.pick(SELECTIONS[kind]), values)
        if row:
            if row["id"] in self.gone[kind]:  # the server reuses the highest id
                self.gone[kind].remove(row["id"])
            self.live[kind].append(row["id"])

    def create_author(self) -> None:
        self.create("Author", name=self.phrase(), country=self.pick(["NO", "CL", "KE", "JP"]))

    def create_book(self) -> None:
        self.create(
            "Book",
            title=None if self.chance(0.06) else self.phrase(),
            genre=self.pick(GENRES),
            pages=self.name() if self.chance(0.06) else self.rng.randint(40, 900),
            available=self.chance(0.7),
            author_id=self.pick(self.live["Author"] or ["1", "2"]),
        )

    def create_review(self) -> None:
        if self.live["Book"]:
            stars = self.rng.randint(1, 4) + (0.5 if self.chance(0.12) else 1)
            self.create(
                "Review", text=self.phrase(), stars=stars, book_id=self.pick(self.live["Book"])
            )

    def get(self, kind: str) -> None:
        if self.live[kind] or self.gone[kind] or self.chance(0.2):
            self.field(f"Get{kind}", kind, self.pick(SELECTIONS[kind]), {"id": self.id(kind)})

    def update_book(self) -> None:
        change = self.pick(
            [
                {"title": self.phrase()},
                {"available": self.chance(0.5)},
                {"genre": self.pick(GENRES), "pages": self.rng.randint(40, 900)},
            ]
        )
        self.field(
            "UpdateBook",
            "updateBook",
            self.pick(SELECTIONS["Book"]),
            {"id": self.id("Book"), **change},
        )

    def rename_author(self) -> None:
        if self.live["Author"]:
            values = {"id": self.id("Author"), "name": self.phrase()}
            self.field("UpdateAuthor", "updateAuthor", "id name country", values)

    def remove(self, kind: str) -> None:
        if self.live[kind]:
            key = self.id(kind)
            if self.field(f"Remove{kind}", f"remove{kind}", SELECTIONS[kind][0], {"id": key}):
                self.live[kind].remove(key)
                self.gone[kind].append(key)
                if self.chance(0.4):
                    self.field(f"Get{kind}", kind, SELECTIONS[kind][0], {"id": key})

    def list_books(self) -> None:
        document = (
            "query ListBooks($filter: BookFilter, $page: Int, $perPage: Int, $sortField: String, "
            "$sortOrder: String) { allBooks(filter: $filter, page: $page, perPage: $perPage, "
            "sortField: $sortField, sortOrder: $sortOrder) "
            f"{{ {self.pick(SELECTIONS['Book'][:3])} }} "
            "_allBooksMeta(filter: $filter) { count } }"
        )
        self.send(
            "ListBooks",
            document,
            self.pick(
                [
                    {},
                    {"filter": {"genre": self.pick(GENRES)}},
                    {"filter": {"available": True}},
                    {"filter": {"author_id": self.pick(self.live["Author"] or ["1"])}},
                    {"page": self.pick([0, 1]), "perPage": 2},
                    {"sortField": "pages", "sortOrder": self.pick(["asc", "desc"])},
                ]
            ),
        )

    def list_reviews(self) -> None:
        document = (
            "query ListReviews($book_id: ID) "
            "{ allReviews(filter: {book_id: $book_id}) { id text stars } }"
        )
        self.send("ListReviews", document, {"book_id": self.pick(self.live["Book"] or ["1"])})

    def counts(self) -> None:
        document = (
            "query Counts { authors: _allAuthorsMeta { count } "
            "books: _allBooksMeta { count } reviews: _allReviewsMeta { count } }"
        )
        self.send("Counts", document, {})

    def unknown_field(self) -> None:
        selection = f"id title {self.pick(['isbn', 'publisher'])}"
        self.field("GetBook", "Book", selection, {"id": self.id("Book")})
