"""In the published archive this is `ec2_host/__init__.py`. It imports the modules from one LZMA file beside it."""

from __future__ import annotations

import lzma
import pkgutil
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# Names and sources take turns. With zlib alone, they would leave too little room in an SSM document.
_texts = lzma.decompress(pkgutil.get_data(__name__, "modules.lzma") or b"").split(b"\0")
_sources = {f"{__name__}.{name.decode()}": source for name, source in zip(_texts[::2], _texts[1::2])}


class Importer:
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _sources else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(_sources[name], f"{name.replace('.', '/')}.py", "exec", dont_inherit=True), vars(module))


sys.meta_path.insert(0, Importer())
