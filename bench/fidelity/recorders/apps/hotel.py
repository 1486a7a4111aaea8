"""A hotel's booking desk as a SOAP 1.1 service on Spyne. Usage: hotel.py PORT"""

import itertools
import sys
from decimal import Decimal as Money
from wsgiref.simple_server import make_server

from spyne import (
    Application,
    Array,
    ComplexModel,
    Date,
    Decimal,
    Fault,
    Integer,
    Service,
    Unicode,
    rpc,
)
from spyne.protocol.soap import Soap11
from spyne.server.wsgi import WsgiApplication

NAMESPACE = "urn:example:hotel"
Text = Unicode(min_occurs=1, nillable=False)
Day = Date(min_occurs=1, nillable=False)
Count = Integer(min_occurs=1, nillable=False, ge=1)


class Model(ComplexModel):
    __namespace__ = NAMESPACE
    __mixin__ = True


class RoomType(Model):
    code = Unicode
    beds = Integer
    rooms = Integer
    rate = Decimal


class Guest(Model):
    guestId = Unicode
    name = Unicode
    email = Unicode


class Charge(Model):
    description = Unicode
    amount = Decimal


class Booking(Model):
    reference = Unicode
    status = Unicode
    guest = Guest
    roomType = Unicode
    arrival = Date
    nights = Integer
    persons = Integer
    total = Decimal


class Invoice(Model):
    reference = Unicode
    lodging = Decimal
    charges = Array(Charge)
    total = Decimal


ROOM_TYPES = {
    code: RoomType(code=code, beds=beds, rooms=rooms, rate=Money(rate))
    for code, beds, rooms, rate in (
        ("SINGLE", 1, 3, "79.00"),
        ("DOUBLE", 2, 2, "119.50"),
        ("SUITE", 4, 1, "260.00"),
    )
}
guests, bookings, charges = {}, {}, {}
guest_numbers, booking_numbers = itertools.count(1001), itertools.count(500001)


def find(table, kind, key):
    if key not in table:
        raise Fault("Client.NotFound", f"{kind} {key} does not exist")
    return table[key]


def booking_in(status, reference):
    booking = find(bookings, "Booking", reference)
    if booking.status != status:
        raise Fault("Client.WrongStatus", f"Booking {reference} is {booking.status}, not {status}")
    return booking


def move(reference, old, new):
    booking = booking_in(old, reference)
    booking.status = new
    return booking


def free_rooms(room, arrival, nights, besides=None):
    return room.rooms - sum(
        other is not besides
        and other.roomType == room.code
        and other.status in ("CONFIRMED", "CHECKED_IN")
        and -nights < (arrival - other.arrival).days < other.nights
        for other in bookings.values()
    )


def require_room(room, arrival, nights, besides=None):
    if free_rooms(room, arrival, nights, besides) < 1:
        raise Fault("Client.SoldOut", f"No {room.code} room is free from {arrival}")


def require_unused(email):
    if any(guest.email == email for guest in guests.values()):
        raise Fault("Client.Duplicate", f"{email} is already registered")


class Desk(Service):
    @rpc(Text, Text, _returns=Guest)
    def RegisterGuest(ctx, name, email):
        require_unused(email)
        guest = Guest(guestId=f"G-{next(guest_numbers)}", name=name, email=email)
        guests[guest.guestId] = guest
        return guest

    @rpc(Text, _returns=Guest)
    def GetGuest(ctx, guestId):
        return find(guests, "Guest", guestId)

    @rpc(Text, Text, _returns=Guest)
    def ChangeEmail(ctx, guestId, email):
        guest = find(guests, "Guest", guestId)
        require_unused(email)
        guest.email = email
        return guest

    @rpc(_returns=Array(RoomType))
    def ListRoomTypes(ctx):
        return list(ROOM_TYPES.values())

    @rpc(Text, Day, Count, _returns=Integer)
    def CountFreeRooms(ctx, roomType, arrival, nights):
        return max(0, free_rooms(find(ROOM_TYPES, "Room type", roomType), arrival, nights))

    @rpc(Text, Text, Day, Count, Count, _returns=Booking)
    def CreateBooking(ctx, guestId, roomType, arrival, nights, persons):
        guest, room = find(guests, "Guest", guestId), find(ROOM_TYPES, "Room type", roomType)
        if persons > room.beds:
            raise Fault("Client.TooManyPersons", f"A {roomType} room sleeps {room.beds}")
        require_room(room, arrival, nights)
        reference = f"BK-{next(booking_numbers)}"
        charges[reference] = []
        bookings[reference] = Booking(
            reference=reference,
            status="CONFIRMED",
            guest=guest,
            roomType=roomType,
            arrival=arrival,
            nights=nights,
            persons=persons,
            total=room.rate * nights,
        )
        return bookings[reference]

    @rpc(Text, _returns=Booking)
    def GetBooking(ctx, reference):
        return find(bookings, "Booking", reference)

    @rpc(Text, Unicode, _returns=Array(Booking))
    def ListBookings(ctx, guestId, status):
        guest = find(guests, "Guest", guestId)
        found = [b for b in bookings.values() if b.guest is guest and status in (None, b.status)]
        return sorted(found, key=lambda booking: booking.arrival)

    @rpc(Text, Day, Count, _returns=Booking)
    def ChangeStay(ctx, reference, arrival, nights):
        booking = booking_in("CONFIRMED", reference)
        room = ROOM_TYPES[booking.roomType]
        require_room(room, arrival, nights, booking)
        booking.arrival, booking.nights, booking.total = arrival, nights, room.rate * nights
        return booking

    @rpc(Text, _returns=Booking)
    def CancelBooking(ctx, reference):
        return move(reference, "CONFIRMED", "CANCELLED")

    @rpc(Text, _returns=Booking)
    def CheckIn(ctx, reference):
        return move(reference, "CONFIRMED", "CHECKED_IN")

    @rpc(Text, _returns=Booking)
    def CheckOut(ctx, reference):
        return move(reference, "CHECKED_IN", "CHECKED_OUT")

    @rpc(Text, Text, Decimal(min_occurs=1, gt=0), _returns=Decimal)
    def AddCharge(ctx, reference, description, amount):
        booking = booking_in("CHECKED_IN", reference)
        charges[reference].append(Charge(description=description, amount=amount))
        booking.total += amount
        return booking.total

    @rpc(Text, _returns=Invoice)
    def GetInvoice(ctx, reference):
        booking = find(bookings, "Booking", reference)
        return Invoice(
            reference=reference,
            lodging=ROOM_TYPES[booking.roomType].rate * booking.nights,
            charges=charges[reference],
            total=booking.total,
        )


soap = WsgiApplication(
    Application([Desk], NAMESPACE, in_protocol=Soap11(validator="lxml"), out_protocol=Soap11())
)


def application(environ, start_response):
    if environ["PATH_INFO"] != "/reset":
        return soap(environ, start_response)
    for table in (guests, bookings, charges):
        table.clear()
    start_response("204 No Content", [])
    return []


if __name__ == "__main__":
    make_server("127.0.0.1", int(sys.argv[1]), application).serve_forever()
