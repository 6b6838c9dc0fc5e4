"""Pickling and copying. An object is stored as the public arguments that make it again."""

import copyreg
from typing import Any

from . import _core

FORMAT_VERSION = 1


def restore(version: int, name: str, arguments: dict[str, Any]) -> Any:
    """Pickles name this function, so it must keep its name and its module."""
    import optnoise

    if version != FORMAT_VERSION:
        raise ValueError(
            f"this pickle has format version {version}, and optnoise {optnoise.__version__} "
            f"reads version {FORMAT_VERSION}"
        )
    return getattr(optnoise, name)(**arguments)


def reduce_to(name: str, arguments: dict[str, Any]) -> tuple[Any, ...]:
    return restore, (FORMAT_VERSION, name, arguments)


class Stored:
    """An immutable value. Random state is never part of one: it belongs to the thread."""

    def _arguments(self) -> dict[str, Any]:
        return dict(vars(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_to(type(self).__name__, self._arguments())

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self._arguments().items())
        return f"{type(self).__name__}({given})"


def _reduce_method(method: Any) -> tuple[Any, ...]:
    return getattr, (method.__self__, method.__func__.__name__)


def _reduce_function(function: Any) -> str:
    return str(function.__qualname__)


# So that Pool.map takes the extension's methods and functions, as it takes Python's own.
copyreg.pickle(type(_core.Guarantee("gdp:mu=1").repeated), _reduce_method)
copyreg.pickle(type(_core.entropy), _reduce_function)
