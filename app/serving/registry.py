"""The models that a worker serves, kept in step with their files."""

import asyncio
import logging
from pathlib import Path

from inkwise.app.settings import Settings
from inkwise.model.errors import BadCheckpoint, InkwiseError, UnknownModel
from inkwise.model.recognizer import Recognizer

POLL_SECONDS = 0.5

log = logging.getLogger(__name__)


class ModelRegistry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._seen: dict[str, object] = {}
        self.by_name: dict[str, Recognizer] = {}
        files = settings.model_files()
        self.default = wanted = next(iter(files))
        self._load(files)
        if wanted not in self.by_name:
            raise BadCheckpoint(f"The default model, {files[wanted]}, cannot be loaded.")

    def get(self, name: str | None) -> Recognizer:
        try:
            return self.by_name[name or self.default]
        except KeyError:
            known = ", ".join(self.by_name)
            raise UnknownModel(f"There is no model {name!r:.80}. Choose from {known}.") from None

    async def watch(self) -> None:
        complaint = ""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                files = self._settings.model_files()
                if {name: _fingerprint(file) for name, file in files.items()} != self._seen:
                    await asyncio.to_thread(self._load, files)
            except (InkwiseError, OSError) as error:
                if complaint != str(error):
                    complaint = str(error)
                    log.warning("Keeping the loaded models: %s", complaint)

    def _load(self, files: dict[str, Path]) -> None:
        """Load each changed file and then swap it in. A bad one changes nothing."""
        fingerprints = {name: _fingerprint(file) for name, file in files.items()}
        loaded = {name: self.by_name[name] for name in files if name in self.by_name}
        for name, file in files.items():
            if fingerprints[name] == self._seen.get(name):
                continue
            try:
                recognizer = Recognizer(file, self._settings.device)
                recognizer.warm_up()
            except Exception as error:  # Nothing in a dropped file may stop the service.
                log.error(
                    "Not loaded: %s",
                    error if isinstance(error, InkwiseError) else f"{file}: {error}",
                )
                continue
            loaded[name] = recognizer
            if self._seen:
                log.info("Loaded %s, version %s", name, recognizer.checkpoint.version)
        default = next((name for name in files if name in loaded), self.default)
        if default != self.default and (notice := self._settings.notice_for(default)):
            log.warning("%s", notice)
        in_order = {name: loaded[name] for name in files if name in loaded}
        self.by_name, self.default, self._seen = in_order, default, fingerprints


def _fingerprint(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:  # It is a broken link, which loading will name.
        return file
    return file, status.st_ino, status.st_size, status.st_mtime_ns
