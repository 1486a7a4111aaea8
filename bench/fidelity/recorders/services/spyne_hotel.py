"""Hotel bookings over SOAP 1.1. Spyne speaks the protocol, and apps/hotel.py has the rules."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from harness import APPS, PORT_SHIFT, Client, Operations, Reply, Workload, running

PORT = 28512 + PORT_SHIFT
RESET_PATH = "/reset"
BEDS = {"SINGLE": 1, "DOUBLE": 2, "SUITE": 4}
GUEST, BOOKING = r"\b(G-\d+)", r"\b(BK-\d+)"
ENVELOPE = (
    '<?xml version="1.0" encoding="utf-8"?>\n'
    '<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" '
    'xmlns:hot="urn:example:hotel"><soapenv:Header/><soapenv:Body>{}</soapenv:Body>'
    "</soapenv:Envelope>"
)
MANIFEST = {
    "name": "spyne-hotel",
    "product": "Spyne",
    "version": "2.14.0",
    "licence": "LGPL-2.1-or-later",
    "style": "SOAP 1.1, document/literal, on one URL: faults under status 500, schema validation, "
    "a booking life cycle, embedded guests, overlapping stays, totals",
    "isolation": "Guests and bookings are deleted before each session. Ids keep counting.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": "guest", "sites": [{"at": "body/**", "part": GUEST}]},
        {"role": "booking", "sites": [{"at": "body/**", "part": BOOKING}]},
    ],
    "ignored": [],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    with running(["/usr/bin/python3", str(APPS / "hotel.py"), str(PORT)], PORT, folder):
        yield


def reset() -> None:
    assert Client(PORT).call("POST", RESET_PATH).ok


class Session(Workload):
    def begin(self) -> None:
        self.guests: list[str] = []
        self.emails: list[str] = []
        self.bookings: dict[str, str] = {}
        self.season = date(2031, 1, 1) + timedelta(self.rng.randrange(700))
        self.register()
        self.book()

    def operations(self) -> Operations:
        anyone = [
            (0.7, self.register),
            (0.7, lambda: self.soap("GetGuest", guestId=self.guest())),
            (0.7, lambda: self.soap("ChangeEmail", guestId=self.guest(), email=self.email())),
            (0.4, lambda: self.soap("ListRoomTypes")),
            (1, lambda: self.soap("CountFreeRooms", roomType=self.pick(BEDS), **self.stay())),
            (2, self.book),
            (1.5, self.list_bookings),
        ]
        if not self.bookings:
            return anyone
        waiting, staying = (s in self.bookings.values() for s in ("CONFIRMED", "CHECKED_IN"))
        return [
            *anyone,
            (2.2, lambda: self.soap("GetBooking", reference=self.booking())),
            (1.3, lambda: self.soap("GetInvoice", reference=self.booking())),
            (1 if waiting else 0.3, self.change_stay),
            (0.8 if waiting else 0.3, lambda: self.move("CancelBooking", "CONFIRMED", "CANCELLED")),
            (2.4 if waiting else 0.3, lambda: self.move("CheckIn", "CONFIRMED", "CHECKED_IN")),
            (1.5 if staying else 0.3, lambda: self.move("CheckOut", "CHECKED_IN", "CHECKED_OUT")),
            (3 if staying else 0.3, self.add_charge),
        ]

    def soap(self, operation: str, **fields: Any) -> Reply:
        members = "".join(f"<hot:{name}>{value}</hot:{name}>" for name, value in fields.items())
        body = ENVELOPE.format(f"<hot:{operation}>{members}</hot:{operation}>")
        headers = {"Content-Type": "text/xml; charset=utf-8", "SOAPAction": f'"{operation}"'}
        return self.call("POST", "/hotel", body, headers)

    def guest(self) -> str:
        return self.target(self.guests, list[str](), f"G-{self.rng.randint(50_000, 99_999)}", 0.08)

    def booking(self, status: str | None = None) -> str:
        fitting = [key for key, value in self.bookings.items() if status in (None, value)]
        others = [key for key in self.bookings if key not in fitting]
        return self.target(fitting, others, f"BK-{self.rng.randint(900_000, 999_999)}", 0.12)

    def email(self) -> str:
        if not self.emails or not self.chance(0.25):
            self.emails.append(f"{self.name()}@example.com")
        return self.emails[-1]

    def stay(self) -> dict[str, Any]:
        return {
            "arrival": self.season + timedelta(self.rng.randrange(8)),
            "nights": 0 if self.chance(0.04) else self.rng.randint(1, 7),
        }

    def register(self) -> None:
        reply = self.soap("RegisterGuest", name=self.phrase(), email=self.email())
        self.guests += re.findall(GUEST, reply.text)

    def book(self) -> None:
        room = self.pick(BEDS)
        persons = BEDS[room] + 1 if self.chance(0.07) else self.rng.randint(1, BEDS[room])
        reply = self.soap(
            "CreateBooking", guestId=self.guest(), roomType=room, **self.stay(), persons=persons
        )
        self.bookings.update(dict.fromkeys(re.findall(BOOKING, reply.text), "CONFIRMED"))

    def list_bookings(self) -> None:
        query = self.pick([{}, {}, {"status": self.pick(["CONFIRMED", "CHECKED_IN", "CANCELLED"])}])
        self.soap("ListBookings", guestId=self.guest(), **query)

    def change_stay(self) -> None:
        self.soap("ChangeStay", reference=self.booking("CONFIRMED"), **self.stay())

    def move(self, operation: str, old: str, new: str) -> None:
        reference = self.booking(old)
        if self.soap(operation, reference=reference).ok:
            self.bookings[reference] = new

    def add_charge(self) -> None:
        self.soap(
            "AddCharge",
            reference=self.booking("CHECKED_IN"),
            description=self.phrase(),
            amount=f"{self.rng.randint(150, 9000) / 100:.2f}",
        )
