"""What can go wrong with an order."""

from .._errors import EcotoneError


class RefusedError(EcotoneError):
    """The world refused an order. Nothing changed, and the connection is as good as before."""


class RunEndedError(EcotoneError):
    """The world's run is over."""
