"""Builds the native libraries from the clone around this folder, and puts them into the wheel."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeLibraries(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("rhumb cannot be installed as editable, since its libraries live in the package")
        clone = Path(self.root).parent
        subprocess.run(["make", "-C", clone, "python-bundle"], check=True)
        bundle = clone / "bin" / "python"
        build_data["force_include"][str(bundle / "lib")] = "rhumb/lib"
        build_data["force_include"][str(bundle / "licenses")] = "rhumb/licenses"
        # ctypes ties the wheel to a platform, but not to a version of Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
