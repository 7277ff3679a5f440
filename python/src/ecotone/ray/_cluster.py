"""What every use of Ray begins with."""

import ray  # type: ignore[import-not-found, unused-ignore]

from .._errors import EcotoneError

POLL_SECONDS = 0.1


def require_cluster() -> None:
    if not ray.is_initialized():
        # Ray would quietly start a cluster of one, on this machine.
        raise EcotoneError("join a Ray cluster first, with ray.init()")


def pack(minds: object) -> bytes:
    """For `pickle.loads`. Ray's own transport would hand a mind its NumPy arrays read-only."""
    return bytes(ray.cloudpickle.dumps(minds))  # type: ignore[no-untyped-call, unused-ignore]
