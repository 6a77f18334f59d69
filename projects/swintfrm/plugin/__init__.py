"""What the shared commands need for detectors. Each piece is imported when it is first used."""

from mmship.project import Benchmarking, Exporting, Project, Testing, Training


class Detection(Project):
    task = "detection"

    @property
    def training(self) -> Training:
        from swintfrm.plugin import training

        return training

    @property
    def testing(self) -> Testing:
        from swintfrm.plugin import evaluate

        return evaluate

    @property
    def exporting(self) -> Exporting:
        from swintfrm.plugin import deploy

        return deploy

    @property
    def benchmarking(self) -> Benchmarking:
        from swintfrm.plugin import benchmark

        return benchmark
