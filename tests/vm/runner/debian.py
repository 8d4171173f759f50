# SPDX-License-Identifier: MIT
"""Debian packages, from the mirrors that the host uses, leaving its own apt state alone."""

import shutil
import time
from pathlib import Path

from .cache import RunnerError, call, entry, locked

RELEASE = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LISTS_MAX_AGE_S = 3600


def sources(release: str = RELEASE) -> list[str]:
    """The host's Debian sources as lines of sources.list, pointed at `release`."""
    listed = call("apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)",
                  "Identifier: Packages", "Origin: Debian", "Component: main")
    # Kernels that are newer than a release come with its security updates.
    wanted = {RELEASE: release}
    if release == RELEASE:
        wanted[f"{RELEASE}-security"] = f"{RELEASE}-security"
    lines = {f"deb [signed-by={KEYRING}] {uri} {wanted[suite]} main"
             for uri, suite in map(str.split, listed.splitlines()) if suite in wanted}
    if not lines:
        raise RunnerError(f"apt knows no source of Debian {RELEASE}: run apt-get update")
    return sorted(lines)


def proxy_options() -> list[str]:
    """The host's proxy settings, for tools that start apt with a configuration of their own."""
    return call("apt-config", "dump", "--no-empty", "Acquire::http::Proxy",
                "Acquire::https::Proxy").splitlines()


class Archive:
    """One release for one architecture, as apt sees it with nothing installed."""

    def __init__(self, architecture: str, release: str = RELEASE):
        lines = sources(release)
        self.home = entry(f"apt-{release}-{architecture}", lines)
        self.options = [f"-o{option}" for option in (
            f"APT::Architecture={architecture}", f"APT::Architectures={architecture}",
            f"Dir::State={self.home}", f"Dir::Cache={self.home}", "Dir::State::status=/dev/null",
            f"Dir::Etc::SourceList={self.home}/sources.list", "Dir::Etc::SourceParts=-",
            "Acquire::Languages=none", "Acquire::Retries=3", "APT::Sandbox::User=root",
            "APT::Install-Recommends=false", "Debug::NoLocking=true")]
        with locked(self.home):
            self._update(lines)

    def _update(self, lines: list[str]) -> None:
        stamp = self.home / "updated"
        if stamp.exists() and time.time() - stamp.stat().st_mtime < LISTS_MAX_AGE_S:
            return
        (self.home / "lists/partial").mkdir(parents=True, exist_ok=True)
        (self.home / "sources.list").write_text("\n".join(lines) + "\n")
        call("apt-get", *self.options, "--error-on=any", "update")
        stamp.touch()

    def dependency(self, package: str) -> str:
        """The package that a metapackage stands for."""
        listed = call("apt-cache", *self.options, "depends", package)
        return listed.split("Depends:")[1].split()[0]

    def download(self, package: str, directory: Path) -> Path:
        call("apt-get", *self.options, "download", package, cwd=directory)
        return next(directory.glob(f"{package}_*.deb"))

    def unpack(self, packages: list[str], root: Path) -> None:
        """Unpacks packages and all that they depend on. None of their scripts is run."""
        archives = root / "archives"
        (archives / "partial").mkdir(parents=True)
        call("apt-get", *self.options, f"-oDir::Cache::Archives={archives}", "--yes",
             "--download-only", "install", *packages)
        for deb in archives.glob("*.deb"):
            call("dpkg-deb", "--extract", deb, root)
        shutil.rmtree(archives)
