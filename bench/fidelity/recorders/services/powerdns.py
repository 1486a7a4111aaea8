"""Zones and record sets on the API of the PowerDNS authoritative server. No DNS query is sent."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running

PORT, DNS_PORT = 28533 + PORT_SHIFT, 28544 + PORT_SHIFT
SCHEMA = Path("/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql")
SERVER, KEY = "/api/v1/servers/localhost", {"X-API-Key": "example"}
CONFIG = """
launch=gsqlite3
gsqlite3-database={folder}/zones.db
gsqlite3-dnssec=yes
socket-dir={folder}
local-address=127.0.0.1
local-port={dns_port}
security-poll-suffix=
api=yes
api-key=example
webserver-address=127.0.0.1
webserver-port={port}
"""
MANIFEST = {
    "name": "powerdns",
    "product": "PowerDNS Authoritative Server",
    "version": "4.7.3",
    "licence": "GPL-2.0-only",
    "style": "REST: zones that embed their record sets, PATCH with a list of replacements and "
    "deletions, a serial that counts changes, validation by record type, a plain-text export",
    "isolation": "Zones are deleted before each session.",
    "headers": ["Content-Type", "X-PDNS-New-Serial"],
    "generated": [],
    "ignored": [],
    "unordered": [
        {"at": "body/rrsets"},
        {"at": "body/rrsets/#/records"},
        {"at": "body", "when": r"^GET \S*/(zones\n|metadata\n|search-data)"},
    ],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    with closing(sqlite3.connect(folder / "zones.db")) as database:
        database.executescript(SCHEMA.read_text())
    (folder / "pdns.conf").write_text(CONFIG.format(folder=folder, port=PORT, dns_port=DNS_PORT))
    with running(["pdns_server", f"--config-dir={folder}"], PORT, folder):
        yield


def reset() -> None:
    client = Client(PORT)
    for zone in client.call("GET", f"{SERVER}/zones", None, KEY).json:
        client.call("DELETE", zone["url"], None, KEY)


class Session(Workload):
    def begin(self) -> None:
        self.zones: list[str] = []
        self.gone: list[str] = []
        self.sets: list[tuple[str, str, str]] = []
        self.notes: list[str] = []
        self.create_zone()

    def operations(self) -> Operations:
        if not self.zones:
            return [(3, self.create_zone), (1, lambda: self.api("GET", f"zones/{self.zone()}"))]
        sets = bool(self.sets)
        return [
            (0.9, self.create_zone),
            (2.6, lambda: self.api("GET", f"zones/{self.zone()}")),
            (0.7, lambda: self.api("GET", "zones")),
            (0.4, lambda: self.api("GET", f"zones?zone={self.zone()}")),
            (2.5 if sets else 5, self.add_records),
            (1.1 * sets, lambda: self.replace(*self.pick(self.sets))),
            (1.1 * sets, self.delete_records),
            (1 * sets, self.search),
            (0.7, lambda: self.api("PUT", f"zones/{self.zone()}", {"account": self.name()})),
            (0.7, lambda: self.api("GET", f"zones/{self.zone()}/export")),
            (0.8, self.add_metadata),
            (0.5, lambda: self.api("GET", f"zones/{self.zone()}/metadata")),
            (1 * bool(self.notes), lambda: self.api("GET", self.pick(self.notes))),
            (0.5, self.delete_zone),
            (0.15, lambda: self.call("GET", f"{SERVER}/zones")),
        ]

    def api(self, method: str, path: str, body: Any = None) -> Reply:
        return self.call(method, f"{SERVER}/{path}", body, KEY)

    def zone(self) -> str:
        return self.target(self.zones, self.gone, f"{self.name()}.example.", 0.14)

    def create_zone(self) -> None:
        name = f"{self.name()}.example{'' if self.chance(0.06) else '.'}"
        if self.zones and self.chance(0.4):
            name = self.pick(self.zones)
        zone = {
            "name": name,
            "kind": "Native",
            "soa_edit_api": "INCREASE",
            "nameservers": [f"{self.name()}.example."],
        }
        if self.api("POST", "zones", zone).ok:
            self.zones.append(name)

    def delete_zone(self) -> None:
        zone = self.zone()
        if self.api("DELETE", f"zones/{zone}").ok:
            self.zones.remove(zone)
            self.gone.append(zone)

    def content(self, kind: str) -> str:
        if kind == "A":
            return "10." + ".".join(str(self.rng.randint(1, 254)) for _ in range(3))
        if kind == "TXT":
            return f'"{self.phrase()}"'
        return f"{'10 ' if kind == 'MX' else ''}{self.name()}.example."

    def replace(self, zone: str, name: str, kind: str) -> bool:
        count = 2 if kind == "A" and self.chance(0.3) else 1
        contents = [self.name() if self.chance(0.08) else self.content(kind) for _ in range(count)]
        change = {
            "name": name,
            "type": kind,
            "ttl": self.pick([60, 300, 3600, 86400]),
            "changetype": "REPLACE",
            "records": [{"content": content, "disabled": False} for content in contents],
        }
        return self.api("PATCH", f"zones/{zone}", {"rrsets": [change]}).ok

    def add_records(self) -> None:
        zone, kind = self.zone(), self.pick(["A", "A", "TXT", "MX", "CNAME"])
        name = f"{self.name()}.{'example.' if self.chance(0.05) else zone}"
        if self.sets and self.chance(0.15):
            zone, name, _ = self.pick(self.sets)
        if self.replace(zone, name, kind):
            self.sets.append((zone, name, kind))

    def delete_records(self) -> None:
        zone, name, kind = self.sets.pop(self.rng.randrange(len(self.sets)))
        change = {"name": name, "type": kind, "changetype": "DELETE"}
        self.api("PATCH", f"zones/{zone}", {"rrsets": [change]})

    def search(self) -> None:
        self.api("GET", f"search-data?q={self.pick(self.sets)[1].split('.')[0]}*&max=10")

    def add_metadata(self) -> None:
        path, kind = f"zones/{self.zone()}/metadata", self.pick(["X-OWNER", "X-TICKET"])
        note = {"kind": self.name() if self.chance(0.15) else kind, "metadata": [self.phrase()]}
        if self.api("POST", path, note).ok:
            self.notes.append(f"{path}/{kind}")
