import shutil

import pytest


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_package_declares_its_dependencies_and_holds_the_command(run, build_folder, tmp_path):
    run("cpack", "-B", tmp_path, cwd=build_folder)
    (package,) = tmp_path.glob("optnoise_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert all(name in depends for name in ("libabsl-dev", "libhwy-dev", "libmpfr6", "libc6"))

    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert "staircase" in run(tmp_path / "root/usr/bin/optnoise", "optimize", "--epsilon", 4).stdout
    assert list(tmp_path.glob("root/usr/lib/**/optnoiseConfig.cmake"))
