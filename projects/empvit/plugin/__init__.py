"""What the shared commands need for classifiers. Each piece is imported when it is first used."""

from mmship.project import Benchmarking, Exporting, Project, Testing, Training


class Classification(Project):
    task = "classification"

    @property
    def training(self) -> Training:
        from empvit.plugin import training

        return training

    @property
    def testing(self) -> Testing:
        from empvit.plugin import evaluate

        return evaluate

    @property
    def exporting(self) -> Exporting:
        from empvit.plugin import deploy

        return deploy

    @property
    def benchmarking(self) -> Benchmarking:
        from empvit.plugin import benchmark

        return benchmark
