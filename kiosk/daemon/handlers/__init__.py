"""One function for each request, declared with `kiosk.daemon.routes.serves`."""

import pkgutil
from importlib import import_module


def load() -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
