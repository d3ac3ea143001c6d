"""Made-up runs of a shop's agent, with the mistakes and detours that real ones have."""

from collections.abc import Iterator
from typing import Any

_Call = dict[str, Any]
_PRODUCTS = ("kettle", "desk lamp", "rain jacket", "keyboard", "backpack", "toaster")
_REQUESTS = {
    "cancel": ("Please cancel order {order}.", "I ordered the {product} by mistake. Can you cancel order {order}?"),
    "address": ("Change the delivery address of order {order}.", "I have moved. Deliver {order} to my new address."),
    "exchange": ("Exchange the {product} in order {order} for a blue one.", "Can I exchange my {product}? ({order})"),
}


def sample_runs() -> Iterator[dict[str, Any]]:
    for place, (job, requests) in enumerate(_REQUESTS.items(), 1):
        for number, product in enumerate(_PRODUCTS):
            serial = place * 1000 + number * 37
            order, email = f"W{serial}", f"customer{serial}@example.com"
            calls = [
                _call("find_customer", {"customer_id": f"C{serial}"}, email=email),
                _call("list_orders", {"order_ids": [order]}, customer_id=f"C{serial}"),
                _call("get_order", {"item_id": f"I{serial}", "product_id": f"P{serial}"}, order_id=order),
                *_WORK[job](order, serial, stumbles=number % 3 == 1),
            ]
            request = f"{requests[number % 2].format(order=order, product=product)} My email is {email}."
            yield {"id": f"made-up-{job}-{number + 1}", "success": True, "request": request, "tool_calls": calls}
    late = {**_call("cancel_order", None, order_id="W9001", reason="no longer needed"), "error": "Order has shipped"}
    calls = [_call("find_customer", {"customer_id": "C9001"}, email="customer9001@example.com"), late]
    yield {"id": "made-up-too-late", "success": False, "request": "Please cancel order W9001.", "tool_calls": calls}
    calls = [_call("get_opening_hours", "9:00 to 17:00")]
    yield {"id": "made-up-question", "success": True, "request": "When are you open?", "tool_calls": calls}


def _cancel(order: str, serial: int, *, stumbles: bool) -> Iterator[_Call]:
    if stumbles:
        yield {**_call("cancel_order", None, order_id=order), "error": "A reason is required"}
    yield _call("cancel_order", {"status": "cancelled"}, order_id=order, reason="ordered by mistake")
    yield _call("get_order", {"status": "cancelled"}, order_id=order)


def _address(order: str, serial: int, *, stumbles: bool) -> Iterator[_Call]:
    street = f"{serial} Example Street"
    if stumbles:
        yield {**_call("check_address", None, street=street), "error": "The postcode is missing"}
    yield _call("check_address", {"address_id": f"A{serial}"}, street=street, postcode=f"0{serial}")
    yield _call("change_delivery_address", {"status": "updated"}, order_id=order, address_id=f"A{serial}")


def _exchange(order: str, serial: int, *, stumbles: bool) -> Iterator[_Call]:
    items = {"order_id": order, "item_id": f"I{serial}"}
    if stumbles:
        yield {**_call("exchange_item", None, **items, new_item_id=f"P{serial}"), "error": "Not an item id"}
    yield _call("get_product", {"in_stock": [f"I{serial + 1}"]}, product_id=f"P{serial}")
    yield _call("exchange_item", {"status": "exchange requested"}, **items, new_item_id=f"I{serial + 1}")


def _call(tool: str, result: Any, **arguments: Any) -> _Call:
    return {"tool": tool, "arguments": arguments, "result": result}


_WORK = {"cancel": _cancel, "address": _address, "exchange": _exchange}
