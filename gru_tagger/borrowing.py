"""One bundled model's weights that another holds too, stored once."""

import io
import zipfile
import zlib
from collections.abc import Mapping

import h5py

_WEIGHTS = "model.weights.h5"


def without_shared(network: bytes, lender: bytes) -> tuple[bytes, dict[str, int]]:
    """A Keras archive less the large weights that `lender` has too, and their checksums by name."""
    shared, slim = {}, io.BytesIO()
    with h5py.File(_weights(network)) as own, h5py.File(_weights(lender)) as lent:

        def note(name: str, item: h5py.HLObject) -> None:
            is_large = isinstance(item, h5py.Dataset) and item.nbytes > 100_000
            if is_large and name in lent and _checksum(item) == _checksum(lent[name]):
                shared[name] = _checksum(item)

        own.visititems(note)
        with h5py.File(io.BytesIO(), "w") as pruned, h5py.File(slim, "w") as packed:
            for name in own:
                own.copy(name, pruned)
            for name in shared:
                del pruned[name]
            for name in pruned:  # a second copy, since HDF5 keeps the room of what is deleted
                pruned.copy(name, packed)
    return _with_weights(network, slim), shared


def with_shared(part: bytes, lender: bytes, shared: Mapping[str, int]) -> bytes:
    """The whole archive again. Raises ValueError if the lender's weights are others by now."""
    weights = _weights(part)
    with h5py.File(weights, "r+") as own, h5py.File(_weights(lender)) as lent:
        for name, checksum in shared.items():
            if name not in lent or _checksum(lent[name]) != checksum:
                raise ValueError(f"its lender no longer has the weights {name}")
            lent.copy(name, own, name)
    return _with_weights(part, weights)


def _checksum(dataset: h5py.Dataset) -> int:
    return zlib.crc32(dataset[()])


def _weights(network: bytes) -> io.BytesIO:
    with zipfile.ZipFile(io.BytesIO(network)) as archive:
        return io.BytesIO(archive.read(_WEIGHTS))


def _with_weights(network: bytes, weights: io.BytesIO) -> bytes:
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(network)) as old, zipfile.ZipFile(result, "w") as new:
        for member in old.infolist():
            is_weights = member.filename == _WEIGHTS
            new.writestr(member, weights.getbuffer() if is_weights else old.read(member))
    return result.getvalue()
