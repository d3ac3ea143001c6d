"""Made-up runs of a shop's agent."""


def call(tool, result="ok", error=None, **arguments):
    return {"tool": tool, "arguments": arguments, "result": None if error else result, "error": error}


def refund(id, request="Please refund order W1001", *, stumble=False, **keys):
    calls = [
        call("get_order", {"order_id": "W1001", "status": "delivered", "payment_id": "card_77"}, order_id="W1001"),
        call("refund_order", {"status": "refunded"}, order_id="W1001", payment_id="card_77"),
    ]
    if stumble:
        calls.insert(
            1, call("refund_order", error="Error: card card_12 expired", order_id="W1001", payment_id="card_12")
        )
    return {"id": id, "success": True, "request": request, "tool_calls": calls, **keys}
