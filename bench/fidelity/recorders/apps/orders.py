"""An order book on Django REST framework, in one file. Usage: orders.py PORT USER PASSWORD"""

# mypy: ignore-errors
# ruff: noqa: E402
# Django has no types of its own, and must be set up before its models are imported.

import sys
from decimal import Decimal
from wsgiref.simple_server import make_server

import django
from django.conf import settings

settings.configure(
    SECRET_KEY="example-key",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    TIME_ZONE="UTC",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[
        "django.contrib.auth",
        "django.contrib.contenttypes",
        "rest_framework.authtoken",
        __name__,
    ],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_FILTER_BACKENDS": [
            "django_filters.rest_framework.DjangoFilterBackend",
            "rest_framework.filters.OrderingFilter",
        ],
        "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.LimitOffsetPagination",
        "PAGE_SIZE": 20,
    },
)
django.setup()

from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.validators import MaxValueValidator, MinValueValidator
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import HttpResponse
from django.urls import include, path
from django.utils import timezone
from rest_framework import decorators, exceptions, routers, serializers, viewsets
from rest_framework.authtoken.models import Token
from rest_framework.authtoken.views import obtain_auth_token
from rest_framework.response import Response

PRICES = {
    "Flour": "18.40",
    "Sugar": "22.15",
    "Yeast": "3.99",
    "Salt": "6.50",
    "Butter": "41.00",
    "Cocoa": "57.25",
}


class Row(models.Model):
    class Meta:
        abstract = True
        ordering = ["id"]


class Product(Row):
    name = models.CharField(max_length=80)
    price = models.DecimalField(max_digits=8, decimal_places=2)


class Customer(Row):
    name = models.CharField(max_length=80)
    email = models.EmailField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Order(Row):
    customer = models.ForeignKey(Customer, models.PROTECT)
    note = models.CharField(max_length=80, blank=True)
    status = models.CharField(max_length=10, default="draft", editable=False)
    discount_percent = models.PositiveIntegerField(default=0, validators=[MaxValueValidator(50)])
    created_at = models.DateTimeField(auto_now_add=True)
    submitted_at = models.DateTimeField(null=True, editable=False)

    def subtotal(self):
        return sum((line.amount() for line in self.lines.all()), Decimal())

    def total(self):
        return self.subtotal() * (100 - self.discount_percent) / 100

    def require(self, *states):
        if self.status not in states:
            raise Conflict(f"Not allowed while the order is {self.status}.")


class Line(Row):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    product = models.ForeignKey(Product, models.PROTECT)
    quantity = models.PositiveIntegerField(validators=[MinValueValidator(1)])

    class Meta(Row.Meta):
        unique_together = ["order", "product"]

    def amount(self):
        return self.product.price * self.quantity


class Conflict(exceptions.APIException):
    status_code = 409


def money(**options):
    return serializers.DecimalField(10, 2, read_only=True, **options)


def serializer(row, **extra):
    meta = type("Meta", (), {"model": row, "fields": "__all__"})
    return type(row.__name__, (serializers.ModelSerializer,), {"Meta": meta, **extra})


class Products(viewsets.ReadOnlyModelViewSet):
    queryset = Product.objects.all()
    serializer_class = serializer(Product)


class Customers(viewsets.ModelViewSet):
    queryset = Customer.objects.all()
    serializer_class = serializer(Customer)

    def perform_destroy(self, customer):
        if customer.order_set.exists():
            raise Conflict("The customer has orders.")
        customer.delete()


class Lines(viewsets.ModelViewSet):
    queryset = Line.objects.all()
    serializer_class = serializer(
        Line,
        product_name=serializers.ReadOnlyField(source="product.name"),
        unit_price=money(source="product.price"),
        amount=money(),
    )

    def perform_create(self, form):
        form.validated_data["order"].require("draft")
        form.save()

    def perform_update(self, form):
        form.instance.order.require("draft")
        form.save()

    def perform_destroy(self, line):
        line.order.require("draft")
        line.delete()


class Orders(viewsets.ModelViewSet):
    queryset = Order.objects.all()
    serializer_class = serializer(
        Order,
        buyer=Customers.serializer_class(source="customer", read_only=True),
        lines=Lines.serializer_class(many=True, read_only=True),
        subtotal=money(),
        total=money(),
    )
    filterset_fields = ["status", "customer"]

    def perform_update(self, form):
        form.instance.require("draft")
        form.save()

    def perform_destroy(self, order):
        order.require("draft", "cancelled")
        order.delete()

    def move(self, order, status):
        order.status = status
        order.save()
        return Response(self.get_serializer(order).data)

    @decorators.action(["POST"], detail=True)
    def submit(self, request, pk):
        order = self.get_object()
        order.require("draft")
        if not order.lines.exists():
            raise exceptions.ValidationError({"lines": ["An order needs at least one line."]})
        order.submitted_at = timezone.now()
        return self.move(order, "submitted")

    @decorators.action(["POST"], detail=True)
    def ship(self, request, pk):
        order = self.get_object()
        order.require("submitted")
        return self.move(order, "shipped")

    @decorators.action(["POST"], detail=True)
    def cancel(self, request, pk):
        order = self.get_object()
        order.require("draft", "submitted")
        return self.move(order, "cancelled")


@decorators.api_view(["POST"])
def log_out(request):
    request.auth.delete()
    return Response(status=204)


def reset(request):
    for model in (Order, Customer, Token):
        model.objects.all().delete()
    return HttpResponse()


router = routers.SimpleRouter()
for views in (Products, Customers, Orders, Lines):
    router.register(views.__name__.lower(), views)
urlpatterns = [
    path("api/", include(router.urls)),
    path("api/login/", obtain_auth_token),
    path("api/logout/", log_out),
    path("reset", reset),
]


def main(port, user, password):
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        for model in (Product, Customer, Order, Line):
            editor.create_model(model)
    for name, price in PRICES.items():
        Product.objects.create(name=name, price=price)
    User.objects.create_user(user, password=password)
    make_server("127.0.0.1", int(port), get_wsgi_application()).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
