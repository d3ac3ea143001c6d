"""Recognises commands that get round a check or a protection, or that fetch a script and run it."""

import re

from procedures_app.core.text.cues import CuedPattern

_ARGUMENTS = r"(?: [^\s;&|`]{1,200}){0,12}? "
_BYPASSES = [
    (what, CuedPattern(pattern))
    for what, pattern in (
        ("merges past required checks", rf"\bgh pr merge{_ARGUMENTS}--admin\b"),
        ("adds files that git is told to ignore", rf"\bgit add{_ARGUMENTS}(-[A-Za-z]{{0,3}}f[A-Za-z]?|--force)\b"),
        (
            "skips git's hooks",
            rf"--no-verify(?![\w-])|\bgit commit{_ARGUMENTS}-[as]?n[as]?m?\b|\b(HUSKY|LEFTHOOK) ?= ?\W?0"
            r"|\bSKIP=\S+ git"
            r"|core\.hooksPath[= ]/dev/null",
        ),
        ("overwrites a remote's history", rf"\bgit push{_ARGUMENTS}(-u?fu?|--force)(?![\w-])"),
        ("skips signing", r"--no-gpg-sign\b|(?i:commit\.gpgsign[= ]false)"),
        (
            "turns off the check of certificates or host keys",
            rf"\bcurl{_ARGUMENTS}-[sSLf]{{0,4}}k[sSLf]{{0,4}}\b|--insecure\b|--no-check-certificate|--trusted-host\b"
            r"|NODE_TLS_REJECT_UNAUTHORIZED ?= ?\W?0|GIT_SSL_NO_VERIFY=|(?i:sslverify[= ]false|strict-ssl[= ]false)"
            r"|StrictHostKeyChecking[= ]no|\bGOSUMDB=off|-SkipCertificateCheck\b",
        ),
        (
            "turns off a protection",
            r"--dangerously-[\w-]+|dangerouslyDisableSandbox|--no-sandbox\b|--break-system-packages"
            r"|--allow-unauthenticated|\bchmod( -R)? 0?777\b|\bsetenforce 0|-DskipTests\b",
        ),
        (
            "fetches a script and runs it",
            r"\b(curl|wget|iwr|irm)\b[^\n|`]{0,300}\| *(sudo( -\w+)* )?((ba|z)?sh\b|iex\b|python3? *(-(?!\w)|$|`))"
            r"""|\b((ba|z)?sh|eval|source)( -c)? ["']?[$<]\((curl|wget)\b""",
        ),
    )
]
_ANY = CuedPattern("|".join(pattern.regex.pattern for _, pattern in _BYPASSES))


def bypass_in(text: str) -> tuple[str, re.Match[str]] | None:
    """Return what the first bypass in a text does, as in "skips git's hooks", and where it is."""
    if not _ANY.may_be_in(text):
        return None
    return next(((what, found) for what, pattern in _BYPASSES if (found := pattern.search(text))), None)
