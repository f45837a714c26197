"""Versioned manifests, and folders that appear only once they are whole."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from grammar.errors import InputError


def default_model() -> Path:
    """The folder of the English model that ships in the package."""
    return Path(str(resources.files("parapivot_model")))


@dataclass(frozen=True)
class Format:
    """A stored format, known by a JSON manifest that is written after the files it describes."""

    kind: str
    manifest: str
    version: int
    optional: tuple[str, ...] = ()  # its own files that a folder may lack

    def write(self, folder: Path, content: dict[str, Any]) -> None:
        stamped = {"format": f"parapivot {self.kind}", "version": self.version, **content}
        text = json.dumps(stamped, ensure_ascii=False, indent=1)
        (folder / self.manifest).write_text(text + "\n", encoding="utf-8")

    def read(self, folder: Path) -> dict[str, Any]:
        path = folder / self.manifest
        if not path.is_file():
            cause = f"it has no {self.manifest}" if folder.exists() else "no such folder"
            raise InputError(f"{folder}: not a parapivot {self.kind} ({cause}). Check the path.")
        try:
            content: dict[str, Any] = json.loads(path.read_bytes())
            name, version = content["format"], content["version"]
        except (ValueError, KeyError, TypeError):
            name = version = None
        if name != f"parapivot {self.kind}":
            raise InputError(
                f"{path}: not the manifest of a parapivot {self.kind}. Restore or rebuild it."
            )
        if version != self.version:
            raise InputError(
                f"{path}: {self.kind} format {version}, but this release reads format "
                f"{self.version}. Upgrade parapivot."
            )
        return content

    @contextmanager
    def replacing(self, folder: Path) -> Iterator[Path]:
        """Yield a draft folder that takes the place of `folder` if the block succeeds.

        The user's own files in the old folder are kept.
        """
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            try:
                self.read(folder)
            except InputError:
                raise InputError(
                    f"{folder}: exists and is not a parapivot {self.kind}, so it is left alone. "
                    "Choose another output path."
                ) from None
        place = folder.resolve()
        try:
            scratch = Path(tempfile.mkdtemp(prefix=f".{place.name}.", dir=place.parent))
        except OSError as error:
            raise InputError(
                f"{folder}: cannot write here ({error.strerror}). Choose another output path."
            ) from None
        draft, old = scratch / "unfinished", scratch / "replaced"
        try:
            draft.mkdir()
            yield draft
            if place.exists():
                place.rename(old)
            draft.rename(place)
        finally:
            if old.exists() and not place.exists():  # interrupted between the two renames
                old.rename(place)
            for path in old.glob("*"):
                if not ((place / path.name).exists() or path.name in self.optional):
                    path.rename(place / path.name)
            shutil.rmtree(scratch)


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn a library's failure to load one stored file into a message that names it."""
    try:
        yield path
    except Exception as error:  # safetensors and Arrow share no narrower base class
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path}: missing or damaged ({cause}). Restore or rebuild it.") from None
