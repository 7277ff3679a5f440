"""Tells whether a mind is the one that earlier runs had, in another process and on another day.

A pickle will not do: it holds paths and line numbers, orders sets by chance, and has only the name of what it can
import.
"""

import copyreg
import dis
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from hashlib import blake2b
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from ._mind import Mind, unwrapped

_PLAIN = (type(None), type(...), bool, int, float, complex, str)
_METHODS = (FunctionType, staticmethod, classmethod, property)


def fingerprint(mind: Mind) -> str:
    """Covers its code and data, and all that they refer to. Installed libraries count by their names alone."""
    return _Hasher(mind).digest(mind).hex()


class _Hasher:
    def __init__(self, mind: Mind) -> None:
        # The package that a mind comes from is the user's, even if it has been installed.
        self._user_package = str(getattr(unwrapped(mind), "__module__", "")).partition(".")[0]
        # Each value is kept alive, so that no other gets its id.
        self._seen: dict[int, tuple[object, bytes]] = {}

    def digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return _hash([b"plain", ascii(value).encode()])
        if type(value) is bytes:
            return _hash([b"bytes", value])
        if id(value) not in self._seen:
            self._seen[id(value)] = value, _hash([b"cycle"])
            parts = map(self.digest, self._parts(value))
            digests = sorted(parts) if type(value) in (set, frozenset) else list(parts)
            self._seen[id(value)] = value, _hash([type(value).__name__.encode(), *digests])
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[object]:
        if type(value) in (list, tuple, set, frozenset):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        match value:
            case FunctionType():
                return self._function(value)
            case CodeType():
                return _code(value)
            case type():
                return self._class(value)
            case ModuleType():
                return [value.__name__]
            case MethodType():
                return [value.__func__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget, value.fset]
            case Enum():
                return [type(value), value.name, value.value]
        return _state(value)

    def _function(self, function: FunctionType) -> Iterable[object]:
        # Not `__module__`, which a decorator copies from what it wraps.
        is_library = self._is_library(function.__globals__.get("__name__"))
        if is_library and not function.__closure__:
            return [function.__module__, function.__qualname__]
        cells = [_contents(cell) for cell in function.__closure__ or ()]
        data = [function.__defaults__, function.__kwdefaults__, vars(function), cells]
        if is_library:
            return [function.__qualname__, *data]
        instructions = list(_instructions(function.__code__))
        names = {each.argval for each in instructions if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        attributes = {each.argval for each in instructions if each.opcode in dis.hasname}
        used = [(name, function.__globals__[name]) for name in sorted(names & function.__globals__.keys())]
        members = self._members([*cells, *(value for _, value in used)], attributes)
        return [function.__code__, *data, used, members]

    def _members(self, values: list[object], names: set[str]) -> list[object]:
        """What `module.name` may stand for, in those of the values that are the user's modules."""
        members: list[object] = []
        modules: list[ModuleType] = []
        for value in values:
            if isinstance(value, ModuleType) and value not in modules and not self._is_library(value.__name__):
                modules.append(value)
                found = {name: vars(value)[name] for name in sorted(names & vars(value).keys())}
                members.append(found)
                values += found.values()
        return members

    def _class(self, kind: type) -> Iterable[object]:
        if self._is_library(kind.__module__):
            return [kind.__module__, kind.__qualname__]
        members = [each for each in vars(kind).items() if isinstance(each[1], _METHODS) or not _is_internal(each[0])]
        return [kind.__qualname__, kind.__bases__, members]

    def _is_library(self, module: object) -> bool:
        package = str(module).partition(".")[0]
        if package == "ecotone":
            return True
        return package not in ("__main__", self._user_package) and _is_installed(str(module))


def _code(code: CodeType) -> Iterable[object]:
    """Without its file and lines."""
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_varnames
    return [code.co_code, code.co_consts, code.co_names, getattr(code, "co_exceptiontable", b""), signature]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _state(value: Any) -> Iterable[object]:
    """What pickling would keep of any other object."""
    kind = type(value)
    if hasattr(kind, "__dlpack__") and hasattr(kind, "tolist") and not isinstance(value, np.ndarray):
        # A tensor's pickle may hold its address.
        return [kind, str(value.dtype), repr(value.tolist())]
    try:
        reduced: Any = copyreg.dispatch_table[kind](value) if kind in copyreg.dispatch_table else value.__reduce_ex__(4)
    except Exception:
        return [kind]
    if isinstance(reduced, str):
        # Known by its name, as a function in C is, or one behind `functools.cache`.
        return [reduced, getattr(value, "__wrapped__", None)]
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _is_internal(name: str) -> bool:
    """Python's own notes on a class, some of which it adds along the way."""
    return name == "_abc_impl" or (name.startswith("_") and name.endswith("_"))


def _is_installed(module: str) -> bool:
    if (file := getattr(sys.modules.get(module), "__file__", None)) is None:
        return module.partition(".")[0] in sys.stdlib_module_names
    return any(Path(file).is_relative_to(folder) for folder in _library_folders())


@cache
def _library_folders() -> list[str]:
    return [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


def _hash(parts: list[bytes]) -> bytes:
    return blake2b(b"".join(parts), digest_size=16).digest()
