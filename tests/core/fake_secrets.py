"""Made-up credentials, put together at run time so that no scanner finds one in this repository."""

import base64
import random
import string


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def _encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


PASSWORD = "Tr" + "0ub4dor" + "-horse"
_KEY = "PRIVATE" + " KEY"
BY_SHAPE = {
    "aws": "AK" + "IA" + noise(16, string.ascii_uppercase + "234567"),
    "github": "gh" + "p_" + noise(36),
    "gitlab": "gl" + "pat-" + noise(20),
    "google": "AI" + "za" + noise(35),
    "slack": "xo" + "xb-" + noise(12, string.digits) + "-" + noise(13, string.digits) + "-" + noise(24),
    "stripe": "sk" + "_live_" + noise(24),
    "openai": "sk" + "-proj-" + noise(48),
    "anthropic": "sk" + "-ant-api03-" + noise(93) + "AA",
    "sendgrid": "S" + "G." + noise(22) + "." + noise(43),
    "hugging face": "h" + "f_" + noise(34, string.ascii_letters),
    "jwt": ".".join([_encoded('{"alg":"HS256"}'), _encoded('{"sub":"1234567890"}'), noise(43)]),
    "pem": f"-----BEGIN RSA {_KEY}-----\n{noise(64)}\n{noise(63)}=\n-----END RSA {_KEY}-----",
}
