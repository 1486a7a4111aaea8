"""Large inputs of plain shapes, for timing."""

from __future__ import annotations

import itertools
import json
import uuid
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

Json = dict[str, Any]
WORDS = "amber basalt cedar delta ember fjord garnet harbor indigo juniper kelp lagoon".split()


def entry(method: str, path: str, answer: Any, sent: Any = None, status: int = 200) -> Json:
    kind = "application/javascript" if isinstance(answer, str) else "application/json"
    text = answer if isinstance(answer, str) else json.dumps(answer)
    request: Json = {"method": method, "url": "https://shop.test" + path}
    if sent is not None:
        request["postData"] = {"mimeType": "application/json", "text": json.dumps(sent)}
    content = {"mimeType": kind, "text": text}
    return {"request": request, "response": {"status": status, "content": content}}


def har(sessions: Iterable[Iterable[Json]]) -> Iterator[str]:
    yield '{"log": {"version": "1.2", "entries": [\n'
    separator = ""
    for number, session in enumerate(sessions):
        for each in session:
            yield separator + json.dumps({"pageref": f"page{number}", **each})
            separator = ",\n"
    yield "]}}\n"


def product(rng: Random, number: int) -> Json:
    return {
        "id": number,
        "sku": f"S{rng.getrandbits(32):08x}",
        "name": " ".join(rng.sample(WORDS, 2)),
        "price": rng.randrange(10_000) / 100,
        "tags": rng.sample(WORDS, 2),
        "about": " ".join(rng.choices(WORDS, k=12)),
    }


def tickets(rng: Random) -> Iterator[Json]:
    """One session with a collection that has pages and a filter."""
    held: list[Json] = []
    for _ in range(rng.randint(3, 5)):
        sent = {"subject": f"s{rng.getrandbits(24):x}", "queue": rng.choice(WORDS[:3])}
        held.append({"id": str(uuid.UUID(int=rng.getrandbits(128))), **sent})
        yield entry("POST", "/tickets", held[-1], sent, 201)
    queue, size = held[0]["queue"], rng.randint(1, 3)
    yield entry("GET", f"/tickets/{held[0]['id']}", held[0])
    yield entry("GET", f"/tickets?queue={queue}", [it for it in held if it["queue"] == queue])
    yield entry("GET", f"/tickets?limit={size}", held[:size])
    yield entry("DELETE", f"/tickets/{held.pop(0)['id']}", {})
    yield entry("GET", "/tickets", held)


def ticket_sessions(count: int) -> Iterator[str]:
    rng = Random(1)
    return har(tickets(rng) for _ in range(count))


def single_reads(count: int) -> Iterator[str]:
    rng = Random(1)
    return har([entry("GET", f"/items/{n}", product(rng, n))] for n in range(1000, 1000 + count))


def catalogue(count: int) -> Iterator[str]:
    rng = Random(1)
    items = [product(rng, n + 1) for n in range(count)]
    sessions = [[entry("GET", f"/products/{n + 1}", items[n]), *tickets(rng)] for n in range(4)]
    return har([[entry("GET", "/products", items), *sessions[0]], *sessions[1:]])


def large_bodies(count: int) -> Iterator[str]:
    """Each of a megabyte."""
    rng = Random(1)

    def page(number: int) -> Json:
        items = [product(rng, 5000 * number + n) for n in range(5000)]
        return entry("GET", f"/products?page={number}", {"items": items})

    return har([page(2 * n), page(2 * n + 1)] for n in range(count // 2))


def browsing(megabytes: int) -> Iterator[str]:
    """Pages that are mostly scripts, with a few calls of an API."""
    rng = Random(1)

    def script() -> str:
        calls = (f'function {rng.choice(WORDS)}{n}(a){{return a+"{n}"}}' for n in range(7000))
        return ";".join(calls)

    def page() -> Iterator[Json]:
        for _ in range(16):
            yield entry("GET", f"/static/{rng.getrandbits(40):x}.js", script())
        yield entry("GET", "/products", [product(rng, n) for n in range(50)])
        yield from tickets(rng)

    return har(page() for _ in range(max(1, megabytes // 5)))


def routing_rules(count: int) -> Iterator[str]:
    """Half of them name an input."""
    rng = Random(2)

    def conditions() -> Iterator[Json]:
        for service in rng.sample(range(count), 2):
            version = f"{rng.randint(1, 3)}.0.0"
            yield {"attribute": f"s{service}:service.version", "op": "=", "value": version}
        if rng.random() < 0.5:
            yield {"attribute": f"gw:in{rng.randrange(4)}", "op": "=", "value": rng.choice("abc")}

    versions: Json = {"versions": ["1.0.0", "2.0.0", "3.0.0"], "running": ["3.0.0"]}
    attributes = [{"name": f"s{n}:service.version", **versions} for n in range(count)]
    rules = [{"conditions": list(conditions())} for _ in range(count)]
    document = {"format": "tracelore-rules", "version": 1, "rules": rules}
    yield json.dumps({**document, "attributes": attributes})


def weak_effects(count: int) -> Iterator[str]:
    """Counts of requests and failures, where each of many values adds a little to the rate."""
    rng = Random(1)
    sizes = [6, 6, 5, 5, 4, 3]
    effects = [[rng.choice([0, 0.002, 0.005, 0.01]) for _ in range(size)] for size in sizes]
    yield "region,device,plan,browser,channel,build,total,failed\n"
    for cell in itertools.product(*map(range, sizes)):
        total = rng.randint(count // 2, count)
        rate = 0.005 + sum(effect[value] for effect, value in zip(effects, cell, strict=True))
        failed = max(0, round(rng.gauss(total * rate, (total * rate) ** 0.5)))
        yield ",".join([*(f"v{value}" for value in cell), str(total), str(failed)]) + "\n"


def weak_causes(count: int) -> Iterator[str]:
    rng = Random(1)
    yield ",".join(f"c{n}" for n in range(20)) + ",outcome\n"
    for _ in range(count):
        cells = [rng.randrange(5) for _ in range(20)]
        rate = 0.01 + sum(0.1 for n in range(10) if cells[2 * n] == cells[2 * n + 1] == 0)
        outcome = "fault" if rng.random() < rate else "success"
        yield ",".join([*(f"v{cell}" for cell in cells), outcome]) + "\n"


def many_services(count: int) -> Iterator[str]:
    """OTLP of twenty services, of which each trace calls six."""
    rng = Random(1)

    def texts(values: dict[str, str]) -> list[Json]:
        return [{"key": key, "value": {"stringValue": text}} for key, text in values.items()]

    for number in range(count):
        called = [(n, rng.choice(["1.0.0", "2.0.0"])) for n in rng.sample(range(1, 21), 6)]
        broken = [
            n for n, version in called if (n, version) == (7, "2.0.0") or rng.random() < 0.003
        ]
        start, resources = 1_700_000_000 * 10**9 + number * 10**8, []
        for step, (service, version) in enumerate([(0, "1.0.0"), *called]):
            span = {
                "traceId": f"{number + 1:032x}",
                "spanId": f"{step + 1:016x}",
                "parentSpanId": f"{1:016x}" if step else "",
                "name": "GET /work",
                "kind": 2,
                "startTimeUnixNano": str(start + step * 10**7),
                "endTimeUnixNano": str(start + (step * 10 + 9 if step else 80) * 10**6),
                "attributes": texts({f"app.f{n}": rng.choice("pqr") for n in range(5)}),
                "status": {"code": 2 if service in broken or (broken and not step) else 0},
            }
            resource = texts({"service.name": f"svc{service}", "service.version": version})
            resources.append(
                {"resource": {"attributes": resource}, "scopeSpans": [{"spans": [span]}]}
            )
        yield json.dumps({"resourceSpans": resources}) + "\n"


def access_log(count: int) -> Iterator[str]:
    rng = Random(1)
    for number in range(count):
        word, agent = rng.choice(WORDS), f"client/{rng.randrange(8)}.0"
        fails = rng.random() < (0.5 if (word, agent) == ("kelp", "client/3.0") else 0.002)
        second = number * 3600 // count
        yield (
            f"10.0.{rng.randrange(200)}.{rng.randrange(200)} - - "
            f"[02/Jan/2026:10:{second // 60:02}:{second % 60:02} +0000] "
            f'"GET /{word}/{rng.randrange(10**5)} HTTP/1.1" {502 if fails else 200} '
            f'{rng.randrange(9000)} "-" "{agent}"\n'
        )


def event_stream(count: int) -> str:
    rng = Random(1)
    return "".join(f"data: {json.dumps(product(rng, n))}\n\n" for n in range(count))


def listing(count: int) -> str:
    rng = Random(1)
    return json.dumps([product(rng, n) for n in range(count)])


def contract(count: int) -> Iterator[str]:
    """An OpenAPI document with so many collections."""
    fields = {word: {"type": "string"} for word in ["id", *WORDS]}
    content = {"application/json": {"schema": {"type": "object", "properties": fields}}}
    answer = {"description": "", "content": content}
    paths: Json = {}
    for number in range(count):
        create = {"requestBody": {"content": content}, "responses": {"201": answer}}
        paths[f"/things{number}"] = {"post": create}
        paths[f"/things{number}/{{id}}"] = {"get": {"responses": {"200": answer}}}
    yield json.dumps({"openapi": "3.1.0", "info": {"title": "", "version": ""}, "paths": paths})
