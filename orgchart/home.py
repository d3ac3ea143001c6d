"""Makes `PROCLIB_HOME` and the folders in it, which only their owner may open."""

from pathlib import Path

from django.conf import settings


def make_home() -> None:
    settings.PROCLIB_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)


def folder_in_home(name: str) -> Path:
    folder = Path(settings.PROCLIB_HOME, name)
    if not folder.is_dir():
        make_home()
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
