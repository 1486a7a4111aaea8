"""A download queue on Transmission's RPC API. Torrents have no trackers, so no peer is sought."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Workload, running, wait_until

PORT, PEER_PORT = 28536 + PORT_SHIFT, 28545 + PORT_SHIFT
FAILURE = r'"result":"(?!success)'
RPC, SESSION = "/transmission/rpc", "X-Transmission-Session-Id"
SETTINGS = {
    "rpc-bind-address": "127.0.0.1",
    "rpc-port": PORT,
    "bind-address-ipv4": "127.0.0.1",
    "bind-address-ipv6": "::1",
    "peer-port": PEER_PORT,
    "download-dir": "/downloads",
    **{f"{part}-enabled": False for part in ("dht", "lpd", "pex", "utp", "port-forwarding")},
}
LIMITS = {"speed-limit-down": 100, "speed-limit-up": 100, "download-queue-size": 5}
VIEWS = [
    ["id", "name", "hashString", "status"],
    ["id", "name", "labels", "downloadDir", "queuePosition"],
    ["id", "downloadLimit", "downloadLimited", "bandwidthPriority", "labels"],
]
MANIFEST = {
    "name": "transmission",
    "product": "Transmission",
    "version": "3.00",
    "licence": "GPL-2.0-only OR GPL-3.0-only",
    "style": "RPC on one URL: a 409 that hands out the session header, failures with status 200, "
    "echoed tags, objects picked by lists of ids or hashes, chosen fields, a queue, settings",
    "isolation": "Torrents are removed and settings restored before each session. "
    "Torrent ids keep counting.",
    "headers": ["Content-Type", SESSION],
    "generated": [
        {
            "role": "session",
            "sites": [
                {"at": f"header/{SESSION.lower()}"},
                {"at": "body/#", "part": f"{SESSION}: (\\w{{48}})"},
            ],
        },
        {
            "role": "torrent",
            "sites": [
                {"at": "body/arguments/**/id"},
                {"at": "body/arguments/ids/#", "part": r"^(\d{1,9})$"},
            ],
        },
    ],
    "ignored": [],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "settings.json").write_text(json.dumps(SETTINGS))
    with running(["transmission-daemon", "--foreground", f"--config-dir={folder}"], PORT, folder):
        yield


def reset() -> None:
    client = Client(PORT)
    headers = {SESSION: client.call("POST", RPC, {}).headers[SESSION]}

    def send(method: str, arguments: dict[str, Any]) -> Any:
        return client.call("POST", RPC, {"method": method, "arguments": arguments}, headers).json

    send("torrent-remove", {})
    send("session-set", LIMITS)
    wait_until(lambda: not send("torrent-get", {"fields": ["id"]})["arguments"]["torrents"])


class Session(Workload):
    def begin(self) -> None:
        self.tag = self.rng.randint(1, 10**6)
        self.live: list[tuple[int, str]] = []
        self.gone: list[tuple[int, str]] = []
        self.links: list[str] = []
        first = self.call("POST", RPC, {"method": "session-get", "arguments": {}, "tag": self.tag})
        self.headers = {SESSION: first.headers[SESSION]}
        self.add()

    def operations(self) -> Operations:
        return [
            (2.5 if len(self.live) > 1 else 5, self.add),
            (3, lambda: self.rpc("torrent-get", ids=self.ids(), fields=self.pick(VIEWS))),
            (2.4, lambda: self.rpc("torrent-get", fields=self.pick(VIEWS))),
            (2.2, self.change),
            (0.9, self.move),
            (0.4, lambda: self.rpc("torrent-stop", ids=self.ids())),
            (0.5, lambda: self.rpc("queue-move-top", ids=self.ids())),
            (0.4, lambda: self.rpc("queue-move-bottom", ids=self.ids())),
            (0.3, lambda: self.rpc("queue-move-up", ids=self.ids())),
            (1, self.remove),
            (0.7, self.configure),
            (0.9, lambda: self.rpc("session-get", fields=list(LIMITS))),
            (0.3, lambda: self.rpc("torrent-get", ids=self.ids())),
        ]

    def rpc(self, method: str, **arguments: Any) -> Any:
        self.tag += 1
        body = {"method": method, "arguments": arguments, "tag": self.tag}
        return self.call("POST", RPC, body, self.headers).json["arguments"]

    def ids(self) -> list[Any]:
        unknown = (self.rng.randint(100_000, 999_999), self.digits(40))
        return [self.target(self.live, self.gone, unknown)[self.chance(0.3)]]

    def folder(self) -> str:
        return self.name() if self.chance(0.2) else f"/downloads/{self.name()}"

    def add(self) -> None:
        digest = self.digits(12 if self.chance(0.1) else 40)
        link = f"magnet:?xt=urn:btih:{digest}&dn={self.name()}"
        if self.links and self.chance(0.15):
            link = self.pick(self.links)
        self.links.append(link)
        options = {"download-dir": self.folder()} if self.chance(0.4) else {}
        added = self.rpc("torrent-add", filename=link, paused=True, **options).get("torrent-added")
        if added:
            self.live.append((added["id"], added["hashString"]))

    def change(self) -> None:
        labels = [self.name() for _ in range(self.rng.randint(1, 2))]
        changes = [
            {"labels": labels},
            {"labels": [", ".join(labels)]},
            {"downloadLimit": self.rng.randint(10, 9999), "downloadLimited": True},
            {"bandwidthPriority": self.pick([-1, 1])},
        ]
        self.rpc("torrent-set", ids=self.ids(), **self.pick(changes))

    def move(self) -> None:
        self.rpc("torrent-set-location", ids=self.ids(), location=self.folder(), move=False)

    def remove(self) -> None:
        ids = self.ids()
        self.rpc("torrent-remove", ids=ids)
        self.gone += [torrent for torrent in self.live if ids[0] in torrent]
        self.live = [torrent for torrent in self.live if ids[0] not in torrent]

    def configure(self) -> None:
        self.rpc("session-set", **{self.pick(LIMITS): self.rng.randint(10, 9999)})
