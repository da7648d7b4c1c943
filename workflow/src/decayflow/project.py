"""The files that make up a project: the workflow, the cards and the default configuration."""

import shutil
from pathlib import Path

from decayflow.errors import InputError

PROJECT_SNAKEFILE = """from decayflow.project import snakefile


include: snakefile()


workflow.default_target = "all"
"""


def project_files() -> Path:
    """A wheel carries them inside the package; in a checkout they are at its root."""
    package = Path(__file__).parent
    return package / "template" if (package / "template").is_dir() else package.parents[2]


def snakefile() -> str:
    """For `module` or `include` in another workflow."""
    return str(project_files() / "workflow/Snakefile")


def create_project(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not an empty folder")
    source = project_files()
    for name in ("cards", "profiles", "examples"):
        shutil.copytree(source / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "envs").mkdir()
    for name in ("config.yaml", "envs/generators.yaml"):
        shutil.copyfile(source / name, folder / name)
    (folder / "Snakefile").write_text(PROJECT_SNAKEFILE)
    (folder / ".gitignore").write_text(".snakemake/\n/results/*\n!/results/published/\n")
