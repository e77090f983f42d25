"""What a stand-in does when it is asked for a part of the SDK that it lacks."""

from typing import NoReturn

from .._errors import UnsupportedError


class NotCoveredError(UnsupportedError, AttributeError):
    """It is an AttributeError too, so that `hasattr` works."""


def not_covered(what: str) -> NoReturn:
    raise NotCoveredError(
        f"{what} is not covered by tilecheck's stand-ins, which run inference tests on a simulator\n"
        "  fix: skip this test there; tilecheck's docs/graphcore.md lists what is covered"
    )


class StandIn:
    """A base class whose missing attributes say that they are not covered."""

    def __getattr__(self, name: str) -> NoReturn:
        not_covered(f"{type(self).__name__}.{name}")


class Settings(StandIn):
    """Also refuses to take a setting that its class does not declare, which would otherwise be dropped unseen."""

    def __setattr__(self, name: str, value: object) -> None:
        if name not in type(self).__annotations__:
            not_covered(f"{type(self).__name__}.{name}")
        super().__setattr__(name, value)
