"""How the other modules change moto."""

import functools
from collections.abc import Callable
from typing import Any

from moto.ec2.exceptions import EC2ClientError


def replace(owner: Any) -> Callable[[Callable[..., Any]], None]:
    """Installs the decorated function as the method, or the property, of that name."""

    def install(method: Callable[..., Any]) -> None:
        is_property = isinstance(getattr(owner, method.__name__, None), property)
        setattr(owner, method.__name__, property(method) if is_property else method)

    return install


def wrap(owner: Any, name: str | None = None) -> Callable[[Callable[..., Any]], None]:
    """Like `replace`, but the function gets moto's own method, bound, as its second argument."""

    def install(method: Callable[..., Any]) -> None:
        original = getattr(owner, name or method.__name__)

        def wrapped(self: Any, *args: Any, **kwargs: Any) -> Any:
            return method(self, functools.partial(original, self), *args, **kwargs)

        setattr(owner, name or method.__name__, wrapped)

    return install


def refuse_if(condition: object, code: str, message: str) -> None:
    if condition:
        raise EC2ClientError(code, message)
