import json
import os
import uuid
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest


@pytest.mark.parametrize("title", ["first", "second"])
def test_reads_its_order(tracelore, title):
    url, customer = os.environ["SHOP_URL"], f"customer-{uuid.uuid4()}"
    body = json.dumps({"customer": customer, "quantity": 2}).encode()
    made = json.load(urlopen(Request(f"{url}/orders", body, {"Content-Type": "application/json"})))
    assert json.load(urlopen(f"{url}/orders/{made['id']}"))["customer"] == customer
    if os.environ.get("STRAY"):
        with pytest.raises(HTTPError):
            urlopen(f"{url}/invoices/7")
