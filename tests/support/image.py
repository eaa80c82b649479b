"""The container image, built by buildah in a store of its own."""

import json

from support.containers import Image
from support.paths import ROOT
from support.programs import run


class BuiltImage(Image):
    def __init__(self, folder, *flags):
        self.buildah = self.buildah_in(folder)
        root = folder / "files"
        build = ["build", "--isolation=chroot", "--pull-never", "--file", ROOT / "deploy/image/Containerfile"]
        run(*self.buildah, *build, "--tag=pitside", f"--output=type=local,dest={root}", *flags, ROOT)
        self.config = json.loads(run(*self.buildah, "inspect", "--type=image", "pitside"))["OCIv1"]["config"]
        (root / "etc/hosts").touch()
        environment = dict(variable.split("=", 1) for variable in self.config["Env"])
        user = self.config["User"].partition(":")[0]
        super().__init__(root, user, self.config["Entrypoint"], environment, self.config["WorkingDir"])

    @staticmethod
    def buildah_in(folder):
        return ["buildah", "--storage-driver=vfs", f"--root={folder}/store", f"--runroot={folder}/run"]
