import shutil

import pytest
from users import ROOT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, in a folder with a space in its name."""
    copy = tmp_path_factory.mktemp("repository") / "nros safety"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", "-b", "main", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "-m",
        "Copy",
        cwd=copy,
    )
    return copy
