"""An export from the window. `sandbox record` does it in another process, so play goes on meanwhile."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from sandbox.record.options import ExportOptions
from sandbox.record.video import discard
from sandbox.session.file import Recording, write_session


class ExportJob:
    def __init__(self, recording: Recording, options: ExportOptions) -> None:
        self.path, self.progress, self.last_line = options.path, 0.0, ""
        self._partial: Path | None = None
        self._folder = TemporaryDirectory()
        source = Path(self._folder.name) / "played.session"
        write_session(source, recording.setup, list(recording.log), recording.end or 0.0)
        command = [sys.executable, "-P", "-X", "utf8", "-m", "sandbox", "record", str(source), "--supervised"]
        self._process = subprocess.Popen(
            [*command, *_options(options)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        self._reader = Thread(target=self._read)
        self._reader.start()

    @property
    def done(self) -> bool:
        return not self._reader.is_alive()

    def wait(self) -> None:
        self._reader.join()

    def cancel(self) -> None:
        self._process.kill()
        self.wait()
        if self._partial:
            discard(self._partial)

    def _read(self) -> None:
        with self._process, self._folder:
            for line in self._process.stdout or ():
                if line.startswith("partial\t"):
                    self._partial = Path(line.removeprefix("partial\t").removesuffix("\n"))
                    continue
                try:
                    self.progress = float(line)
                except ValueError:
                    self.last_line = line.strip()


def _options(options: ExportOptions) -> list[str]:
    values = {"output": options.path, "size": "{}x{}".format(*options.size), "from": options.start, "to": options.end}
    values |= {"show": ",".join(options.show), "hide": ",".join(options.hide)}
    values |= {
        name: getattr(options, name)
        for name in ("fps", "speed", "orbit", "body", "theme", "background", "pace", "blur")
    }
    return [f"--{name}={value}" for name, value in values.items() if value is not None] + ["--panes"] * options.panes
