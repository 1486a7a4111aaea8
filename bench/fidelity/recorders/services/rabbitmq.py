"""Exchanges, queues, bindings and messages on RabbitMQ's management API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running, wait_until

PORT, NODE_PORT, MAPPER_PORT = (port + PORT_SHIFT for port in (28532, 28542, 28543))
LOGIN = {"Authorization": "Basic Z3Vlc3Q6Z3Vlc3Q="}  # guest:guest
CONFIG = f"""
listeners.tcp = none
distribution.listener.interface = 127.0.0.1
management.tcp.ip = 127.0.0.1
management.tcp.port = {PORT}
management.disable_stats = true
management_agent.disable_metrics_collector = true
log.console = true
log.console.level = warning
"""
MANIFEST = {
    "name": "rabbitmq",
    "product": "RabbitMQ management plugin",
    "version": "3.10.8",
    "licence": "MPL-2.0",
    "style": "REST with client-chosen names: idempotent PUTs that refuse a different definition, "
    "bindings, messages routed to queues and consumed in order, policies",
    "isolation": "Each session has its own virtual host, which is deleted afterwards. "
    "Sampled statistics are turned off.",
    "headers": ["Content-Type", "Location"],
    "generated": [],
    "ignored": [],
    "unordered": [{"at": "body", "when": r"^GET \S*bindings"}],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "rabbitmq.conf").write_text(CONFIG)
    (folder / "plugins").write_text("[rabbitmq_management].")
    env = {
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_EPMD_PORT": str(MAPPER_PORT),
        "RABBITMQ_NODENAME": "rabbit@localhost",
        "RABBITMQ_DIST_PORT": str(NODE_PORT),
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(folder / "data"),
        "RABBITMQ_LOG_BASE": str(folder / "log"),
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none "
        "-kernel inet_dist_use_interface {127,0,0,1}",
    }
    # Left to itself, Erlang starts a port mapper that outlives the node.
    with (
        running(["epmd"], MAPPER_PORT, folder, env),
        running(["/usr/lib/rabbitmq/bin/rabbitmq-server"], PORT, folder, env),
    ):
        wait_until(lambda: Client(PORT).call("GET", "/api/aliveness-test/%2F", None, LOGIN).ok)
        yield


def reset() -> None:
    client = Client(PORT)
    for host in client.call("GET", "/api/vhosts", None, LOGIN).json:
        if host["name"] != "/":
            client.call("DELETE", f"/api/vhosts/{host['name']}", None, LOGIN)


class Session(Workload):
    def begin(self) -> None:
        self.host = self.name()
        self.live: dict[str, list[str]] = {"queues": [], "exchanges": [], "policies": []}
        self.gone: dict[str, list[str]] = {kind: [] for kind in self.live}
        self.routes: list[tuple[str, str, str]] = []
        self.published = 0
        self.api("PUT", f"vhosts/{self.host}", {"description": self.phrase()})
        self.declare_queue()
        if self.chance(0.6):
            self.declare_exchange()

    def operations(self) -> Operations:
        exchanges, routes = bool(self.live["exchanges"]), bool(self.routes)
        return [
            (1.1, self.declare_queue),
            (0.8, self.declare_exchange),
            (1.1, lambda: self.api("GET", self.path("queues"))),
            (0.7, lambda: self.api("GET", f"queues/{self.host}")),
            (0.8 * routes, lambda: self.api("GET", f"{self.path('exchanges')}/bindings/source")),
            (exchanges * (1 if routes else 4), self.bind),
            (0.4 + routes, lambda: self.api("GET", f"bindings/{self.host}")),
            (0.7 * routes, self.unbind),
            (3.5, self.publish),
            (3.5 if self.published else 0.4, self.consume),
            (0.4, lambda: self.api("DELETE", f"{self.path('queues')}/contents")),
            (0.6, lambda: self.delete("queues")),
            (0.4 * exchanges, lambda: self.delete("exchanges")),
            (0.7, self.set_policy),
            (1.5 * bool(self.live["policies"]), lambda: self.api("GET", self.path("policies"))),
        ]

    def api(self, method: str, path: str, body: Any = None) -> Reply:
        return self.call(method, f"/api/{path}", body, LOGIN)

    def one(self, kind: str) -> str:
        return self.target(self.live[kind], self.gone[kind], self.name(), 0.28)

    def path(self, kind: str) -> str:
        return f"{kind}/{self.host}/{self.one(kind)}"

    def declare(self, kind: str, body: dict[str, Any]) -> None:
        live = self.live[kind]
        name = self.pick(live) if live and self.chance(0.5) else self.name()
        if self.api("PUT", f"{kind}/{self.host}/{name}", body).ok and name not in live:
            live.append(name)

    def declare_queue(self) -> None:
        arguments = {"x-max-length": self.rng.randint(10, 5000)} if self.chance(0.3) else {}
        self.declare("queues", {"durable": self.chance(0.6), "arguments": arguments})

    def declare_exchange(self) -> None:
        kind = self.name() if self.chance(0.08) else self.pick(["direct", "fanout", "topic"])
        self.declare("exchanges", {"type": kind, "durable": self.chance(0.6)})

    def set_policy(self) -> None:
        key = self.name() if self.chance(0.25) else "message-ttl"
        definition = {key: self.rng.randint(60, 9000) * 1000}
        self.declare(
            "policies", {"pattern": f"^{self.name()}", "definition": definition, "priority": 1}
        )

    def delete(self, kind: str) -> None:
        name = self.one(kind)
        if self.api("DELETE", f"{kind}/{self.host}/{name}").ok:
            self.live[kind].remove(name)
            self.gone[kind].append(name)

    def bind(self) -> None:
        exchange, queue, key = self.pick(self.live["exchanges"]), self.one("queues"), self.name()
        if self.api(
            "POST", f"bindings/{self.host}/e/{exchange}/q/{queue}", {"routing_key": key}
        ).ok:
            self.routes.append((exchange, queue, key))

    def unbind(self) -> None:
        exchange, queue, key = self.pick(self.routes)
        self.api("DELETE", f"bindings/{self.host}/e/{exchange}/q/{queue}/{key}")

    def publish(self) -> None:
        if self.routes and self.chance(0.8):
            exchange, _, key = self.pick(self.routes)
        else:
            exchange, key = self.name() if self.chance(0.15) else "amq.default", self.one("queues")
        message = {
            "routing_key": key,
            "properties": {"message_id": self.name()} if self.chance(0.4) else {},
            "payload": self.phrase(),
            "payload_encoding": "string",
        }
        self.published += self.api("POST", f"exchanges/{self.host}/{exchange}/publish", message).ok

    def consume(self) -> None:
        mode = self.pick(["ack_requeue_false", "ack_requeue_false", "ack_requeue_true"])
        options = {"count": self.pick([1, 1, 5]), "ackmode": mode, "encoding": "auto"}
        self.api("POST", f"{self.path('queues')}/get", options)
