"""A book catalogue on the GraphQL API that PostGraphile derives from a PostgreSQL schema."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Workload, prepare, running, wait_until

PORT, DATABASE_PORT = 28537 + PORT_SHIFT, 28546 + PORT_SHIFT
DATABASE = f"postgres://postgres@127.0.0.1:{DATABASE_PORT}/postgres"
FAILURE = r'^\{"errors":'
SCHEMA = """
create type format as enum ('paperback', 'hardback', 'ebook');
create table authors (
  id serial primary key,
  name text not null,
  email text not null unique
);
create table books (
  id serial primary key,
  author_id integer not null references authors,
  title text not null,
  format format not null default 'paperback',
  price integer not null check (price > 0),
  created_at timestamptz not null default now()
);
create table reviews (
  id serial primary key,
  book_id integer not null references books on delete cascade,
  stars integer not null check (stars between 1 and 5),
  comment text
);
create function reset() returns void language sql as 'truncate authors, books, reviews';
"""
FIELDS = {
    "Author": "id name email",
    "Book": "id title format price createdAt authorByAuthorId { name }",
    "Review": "id bookId stars comment",
}
CHILDREN = {
    "Author": "booksByAuthorId { totalCount nodes { title price } }",
    "Book": "reviewsByBookId { totalCount nodes { stars comment } }",
    "Review": "bookByBookId { title }",
}
FORMATS = ["PAPERBACK", "HARDBACK", "EBOOK"]
MANIFEST = {
    "name": "postgraphile",
    "product": "PostGraphile",
    "version": "4.14.1",
    "licence": "MIT",
    "style": "GraphQL in the Relay style: input objects and payloads, connections with counts, "
    "conditions and ordering, errors from unique, foreign-key and check constraints",
    "isolation": "The tables are emptied before each session. Ids keep counting.",
    "headers": ["Content-Type"],
    "generated": [
        *(
            {
                "role": kind.lower(),
                "sites": [
                    {"at": f"body/**/{kind.lower()}Id"},
                    {"at": "body/**/id", "when": rf'"operationName": "\w*{kind}'},
                ],
            }
            for kind in FIELDS
        ),
        {"role": "time", "distinct": False, "sites": [{"at": "body/**/createdAt"}]},
    ],
    "ignored": [],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root
    if user:
        shutil.chown(folder, user)
    prepare(
        ["initdb", "--no-sync", "--auth=trust", "--username=postgres", "data"], folder, user=user
    )
    database = ["postgres", "-D", "data", "-F", "-h", "127.0.0.1", f"-p{DATABASE_PORT}", "-k", ""]
    server = ["postgraphile", "-c", DATABASE, "--host", "127.0.0.1", "--port", str(PORT)]
    with running(database, DATABASE_PORT, folder, user=user):
        wait_until(lambda: "ready to accept" in (folder / "server.log").read_text())
        prepare(["psql", DATABASE, "-c", SCHEMA], folder)
        with running([*server, "--disable-graphiql", "--disable-query-log"], PORT, folder):
            yield


def reset() -> None:
    mutation = "mutation { reset(input: {}) { clientMutationId } }"
    assert "errors" not in Client(PORT).call("POST", "/graphql", {"query": mutation}).json


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[int]] = {kind: [] for kind in FIELDS}
        self.gone: dict[str, list[int]] = {kind: [] for kind in FIELDS}
        self.emails: list[str] = []
        self.create_author()
        self.create_book()

    def operations(self) -> Operations:
        return [
            (1.2, self.create_author),
            (2 if self.live["Book"] else 6, self.create_book),
            (1.8 * bool(self.live["Book"]), self.create_review),
            (3, self.get),
            (0.6, self.find_author),
            (1.8, self.list_books),
            (0.5, self.list_authors),
            (1.8, self.update),
            (1.3, self.delete),
        ]

    def send(self, kind: str, name: str, types: str, selection: str, **variables: Any) -> Any:
        query = f"{kind} {name}{types and f'({types})'} {{ {selection} }}"
        body = {"operationName": name, "query": query, "variables": variables}
        return self.call("POST", "/graphql", body).json

    def mutate(self, verb: str, kind: str, suffix: str, given: dict[str, Any]) -> Any:
        """The changed row, or None if the mutation failed."""
        name, row = f"{verb.capitalize()}{kind}{suffix}", kind.lower()
        fields = "id" if verb == "delete" else FIELDS[kind]
        selection = f"{verb}{kind}{suffix}(input: $input) {{ {row} {{ {fields} }} }}"
        answer = self.send("mutation", name, f"$input: {name}Input!", selection, input=given)
        return None if "errors" in answer else answer["data"][f"{verb}{kind}{suffix}"][row]

    def kind(self) -> str:
        return str(self.pick(k for k in FIELDS if self.live[k] or self.gone[k]))

    def one(self, kind: str) -> int:
        return self.target(self.live[kind], self.gone[kind], self.rng.randint(100_000, 999_999))

    def email(self, known: float) -> str:
        if self.emails and self.chance(known):
            return self.rng.choice(self.emails)
        self.emails.append(f"{self.name()}@example.com")
        return self.emails[-1]

    def price(self) -> int:
        return self.rng.randint(100, 9999) * (-1 if self.chance(0.1) else 1)

    def create(self, kind: str, **fields: Any) -> None:
        if row := self.mutate("create", kind, "", {kind.lower(): fields}):
            self.live[kind].append(row["id"])

    def create_author(self) -> None:
        self.create("Author", name=self.phrase(), email=self.email(0.35))

    def create_book(self) -> None:
        extra = {"format": self.pick(FORMATS)} if self.chance(0.5) else {}
        self.create(
            "Book", authorId=self.one("Author"), title=self.phrase(), price=self.price(), **extra
        )

    def create_review(self) -> None:
        stars = self.rng.randint(1, 6)
        self.create("Review", bookId=self.one("Book"), stars=stars, comment=self.phrase())

    def get(self) -> None:
        kind = self.kind()
        selection = f"{kind.lower()}ById(id: $id) {{ {FIELDS[kind]} {CHILDREN[kind]} }}"
        self.send("query", f"Get{kind}", "$id: Int!", selection, id=self.one(kind))

    def find_author(self) -> None:
        selection = "authorByEmail(email: $email) { id name }"
        self.send("query", "FindAuthor", "$email: String!", selection, email=self.email(0.8))

    def list_authors(self) -> None:
        self.send("query", "ListAuthors", "", "allAuthors { totalCount nodes { id name } }")

    def list_books(self) -> None:
        options: list[dict[str, Any]] = [
            {},
            {"first": 1},
            {"order": ["PRICE_DESC"]},
            {"where": {"format": self.pick(FORMATS)}},
            {"where": {"authorId": self.one("Author")}},
        ]
        self.send(
            "query",
            "ListBooks",
            "$first: Int, $where: BookCondition, $order: [BooksOrderBy!] = [ID_ASC]",
            "allBooks(first: $first, condition: $where, orderBy: $order) "
            "{ totalCount nodes { id title price } pageInfo { hasNextPage } }",
            **self.pick(options),
        )

    def update(self) -> None:
        kind = self.kind()
        patches: dict[str, list[dict[str, Any]]] = {
            "Author": [{"name": self.phrase()}],
            "Book": [{"price": self.price()}, {"title": self.phrase()}],
            "Review": [{"stars": self.rng.randint(1, 6)}],
        }
        given = {"id": self.one(kind), f"{kind.lower()}Patch": self.pick(patches[kind])}
        self.mutate("update", kind, "ById", given)

    def delete(self) -> None:
        kind = self.kind()
        if row := self.mutate("delete", kind, "ById", {"id": self.one(kind)}):
            self.live[kind].remove(row["id"])
            self.gone[kind].append(row["id"])
