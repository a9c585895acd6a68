"""Keeps moto's calls cheap when an account holds thousands of resources."""

import functools
from typing import Any

import moto.core.responses
from moto.ec2.models.core import TaggedEC2Resource
from moto.ec2.models.tags import TagBackend

from .patching import replace, wrap

for name in ("method_names_from_class", "camelcase_to_underscores"):
    setattr(moto.core.responses, name, functools.cache(getattr(moto.core.responses, name)))


@wrap(TagBackend)
def describe_tags(self: Any, original: Any, filters: Any = None) -> Any:
    """moto goes through every tag in the account to find those of one resource."""
    ids = (filters or {}).get("resource-id")
    if not ids or any("*" in wanted for wanted in ids):
        return original(filters)
    everything = self.tags
    self.tags = {wanted: everything[wanted] for wanted in ids if wanted in everything}
    try:
        return original(filters)
    finally:
        self.tags = everything


@replace(TaggedEC2Resource)
def get_tags(self: Any) -> list[dict[str, str]]:
    tags = self.ec2_backend.tags.get(self.id, {})
    return [{"key": key, "value": value} for key, value in tags.items()]
