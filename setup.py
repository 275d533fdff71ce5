"""Adds one step to the build, which pyproject.toml otherwise describes: making the tables of places."""

import compileall
import runpy
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPlaces(build_py):
    def find_package_modules(self, package: str, folder: str) -> list[tuple[str, str, str]]:
        """The project's root is a package, but this file is no part of it."""
        return [found for found in super().find_package_modules(package, folder) if found[1] != "setup"]

    def run(self) -> None:
        super().run()
        making = runpy.run_path("core/places/making.py")
        making["make_all"]()  # in the checkout, so that `streamlit run app.py` works there too
        if self.editable_mode:
            for folder in ("core", "ui"):  # pip compiles every install but an editable one
                compileall.compile_dir(folder, quiet=1)
        else:
            built = Path(self.build_lib, "second_engine/core/places/made")
            shutil.rmtree(built, ignore_errors=True)
            shutil.copytree(making["FOLDER"], built)


setup(cmdclass={"build_py": BuildWithPlaces})
