import pytest
from projects import SMALL, Project


@pytest.fixture(scope="session")
def gridpacks(default_store):
    """Integration takes minutes, so the user's gridpacks serve. Events are always made anew."""
    return default_store.root / "gridpacks"


@pytest.fixture(scope="session")
def smoke(tmp_path_factory, gridpacks):
    """A finished run at the smoke scale, in a folder whose name MadGraph could not build in."""
    project = Project(tmp_path_factory.mktemp("smoke") / "mon analyse été", gridpacks)
    project.output = project.run()
    return project


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, gridpacks):
    project = Project(tmp_path_factory.mktemp("small") / "project", gridpacks)
    project.run("--cores=1", overlay=SMALL)
    return project


@pytest.fixture
def fresh(tmp_path, gridpacks):
    return Project(tmp_path / "project", gridpacks)
