"""`python -m proclib.client.hooks STATE_FOLDER HOST ACTION [FOLDER]`. Whatever goes wrong is only logged.

Each action imports only what it needs, because the agent waits for most of them.
"""

import os
import sys

from proclib.client.hooks import after_call


def main(state: str, host: str, action: str, folder: str = "") -> int:
    os.environ["PROCLIB_CLIENT_HOME"] = state
    if action in after_call.ACTIONS:
        after_call.handle(state, host, action)
        return 0
    # httpx would load its own command line, with rich and click if they are installed, and take twice as long.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    from proclib.client.hosts import HOSTS

    if action in HOSTS[host].events:
        from proclib.client.hooks.events import handle

        handle(HOSTS[host], action)
        return 0
    return _work_for_a_setup(host, action, folder)


def _work_for_a_setup(host: str, action: str, folder: str) -> int:
    from pathlib import Path

    from proclib.client.setups.stored import setup_for

    working_folder = Path(folder) if Path(folder).is_dir() else Path()
    setup = setup_for(host, working_folder)
    if setup:
        setup.use_network()
    if action == "mcp":
        from proclib.client.hooks.mcp_relay import relay

        relay(setup, working_folder)
    elif setup:
        from proclib.client.hooks import background

        return {"sync": background.sync, "send": background.send}[action](setup)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except Exception as error:
        from proclib.client.hooks.log import log

        log(f"{' '.join(sys.argv[2:4])}: {type(error).__name__}: {error}")
