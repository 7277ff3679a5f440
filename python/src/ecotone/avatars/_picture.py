"""One frame of a camera, and its ground truth."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from .._proto import avatar_pb2
from .._vector import Vector, read_vector
from ._vectors import axes_of

if TYPE_CHECKING:
    from PIL.Image import Image

Kind = Literal["sky", "terrain", "object", "fruit", "avatar", "animal", "unknown"]

KINDS: dict[int, Kind] = {
    avatar_pb2.THING_KIND_SKY: "sky",
    avatar_pb2.THING_KIND_TERRAIN: "terrain",
    avatar_pb2.THING_KIND_OBJECT: "object",
    avatar_pb2.THING_KIND_FRUIT: "fruit",
    avatar_pb2.THING_KIND_AVATAR: "avatar",
    avatar_pb2.THING_KIND_ANIMAL: "animal",
}


@dataclass(frozen=True, kw_only=True)
class Thing:
    """Something in a picture."""

    id: int
    """What marks its pixels in this picture's `ids`."""
    kind: Kind
    label: str
    """Its class: a fruit's folder, an object's prefab, an avatar's type, an animal's species, "ground" and so on."""
    name: str
    """Of the object that it is or hangs on, the avatar, or the animal's species."""
    number: int
    """The object's place on the map from 0, the animal's id, or the tile of a wild tree, a burrow or a plant."""
    part: int
    """Which of its object's fruits it is, from 0."""
    picture: str
    """The name of the file that a fruit shows."""
    pixels: int
    """How many pixels show it."""
    box: tuple[int, int, int, int]
    """Round those pixels: left, top, right and bottom, of which the last two are just outside."""

    @property
    def identity(self) -> tuple[str, str, int, int, str]:
        """Is the same in every picture that shows it, and differs for all else."""
        return self.kind, self.name, self.number, self.part, self.label


@dataclass(frozen=True, kw_only=True, eq=False)
class Picture:
    """What a camera saw at one tick. Arrays are indexed by row from the top and column from the left."""

    tick: int
    avatar: str
    camera: int
    width: int
    height: int
    position: Vector
    """Of the camera, in the world."""
    rotation: Vector
    """Of the camera, from north."""
    field_of_view: float
    skipped: int
    """How many periodic pictures were lost just before this one."""
    jpeg: bytes = field(repr=False)
    _depth: bytes = field(repr=False)
    _ids: bytes = field(repr=False)
    _things: tuple[Thing, ...] = field(repr=False)

    @property
    def depth(self) -> NDArray[np.float32]:
        """The distance along the camera's axis at each pixel. The sky's is infinite."""
        _check_asked_for(self._depth, "depth")
        return np.frombuffer(self._depth, "<f4").reshape(self.height, self.width)

    @property
    def ids(self) -> NDArray[np.uint32]:
        """A place in `things` for each pixel."""
        _check_asked_for(self._ids, "ids")
        return np.frombuffer(self._ids, "<u4").reshape(self.height, self.width)

    @property
    def things(self) -> tuple[Thing, ...]:
        """All that shows. The first is always the sky, even if it has no pixels."""
        _check_asked_for(self._ids, "ids")
        return self._things

    def mask(self, what: Thing | str) -> NDArray[np.bool_]:
        """The pixels of one thing, which may be from another picture; or of all with this label or of this kind."""
        if isinstance(what, Thing):
            chosen = [thing.identity == what.identity for thing in self.things]
        else:
            chosen = [what in (thing.label, thing.kind) for thing in self.things]
        return np.array(chosen)[self.ids]

    def classes(self, labels: Sequence[str]) -> NDArray[np.int64]:
        """The place in `labels` of each pixel's label, or -1 if it is not there: a target for segmentation."""
        places = {label: place for place, label in enumerate(labels)}
        return np.array([places.get(thing.label, -1) for thing in self.things], np.int64)[self.ids]

    def points(self) -> NDArray[np.float64]:
        """Where in the world each pixel's middle is, in the shape (height, width, 3). The sky's are NaN."""
        pixel = 2 * math.tan(math.radians(self.field_of_view) / 2) / self.height
        right = (np.arange(self.width) + 0.5 - self.width / 2) * pixel
        up = (self.height / 2 - 0.5 - np.arange(self.height)) * pixel
        rays = np.stack(np.broadcast_arrays(right, up[:, None], 1.0), axis=-1) @ axes_of(self.rotation)
        depth = np.where(np.isfinite(self.depth), self.depth, np.nan)
        return np.asarray(rays * depth[..., None] + np.array(self.position))

    def image(self) -> Image:
        """Decodes it with Pillow."""
        try:
            from PIL import Image
        except ImportError:
            raise ImportError("decoding a picture needs Pillow: install this package's extra, `[pictures]`") from None
        return Image.open(io.BytesIO(self.jpeg)).convert("RGB")

    def pixels(self) -> NDArray[np.uint8]:
        """Decodes it with Pillow, into red, green and blue of the shape (height, width, 3)."""
        return np.asarray(self.image())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the JPEG as it came. Any other suffix than .jpg or .jpeg is converted to, by Pillow."""
        if Path(path).suffix.lower() in (".jpg", ".jpeg"):
            Path(path).write_bytes(self.jpeg)
        else:
            self.image().save(Path(path))

    def _repr_jpeg_(self) -> bytes:
        """Shows it in a notebook."""
        return self.jpeg


def read_picture(parts: Sequence[avatar_pb2.Picture]) -> Picture:
    first = parts[0]
    things = (thing for part in parts for thing in part.things)
    return Picture(
        tick=first.moment.tick,
        avatar=first.avatar,
        camera=first.camera,
        width=first.width,
        height=first.height,
        position=read_vector(first.position),
        rotation=read_vector(first.rotation),
        field_of_view=first.field_of_view,
        skipped=first.skipped,
        jpeg=b"".join(part.jpeg for part in parts),
        _depth=b"".join(part.depth for part in parts),
        _ids=b"".join(part.ids for part in parts),
        _things=tuple(_read_thing(place, thing) for place, thing in enumerate(things)),
    )


def bytes_held_by(picture: Picture) -> int:
    """Roughly, with Python's own objects."""
    return len(picture.jpeg) + len(picture._depth) + len(picture._ids) + 512 * (len(picture._things) + 2)


def _read_thing(place: int, thing: avatar_pb2.Thing) -> Thing:
    return Thing(
        id=place,
        kind=KINDS.get(thing.kind, "unknown"),
        label=thing.label,
        name=thing.name,
        number=thing.number,
        part=thing.part,
        picture=thing.picture,
        pixels=thing.pixels,
        box=(thing.left, thing.top, thing.right, thing.bottom),
    )


def _check_asked_for(layer: bytes, name: str) -> None:
    if not layer:
        raise ValueError(f"this picture was taken without {name}=True")
