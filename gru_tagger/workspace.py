"""Where an unfinished run keeps its state, inside the folder of the model to come."""

import shutil
from pathlib import Path

from gru_tagger.errors import InputError
from gru_tagger.staging import staged

_OWN_MARK = "tuned-by-gru-tagger"


class Workspace:
    """Only the teacher outlasts the run: the labelled texts must not be shipped with a model."""

    def __init__(self, out: Path) -> None:
        self.out, self.student_state = out, out / "checkpoint.npz"
        self.folder, self.kept_teacher = out / "checkpoint.teaching", out / "teacher"
        self.tuning_state = self.folder / "tuning.pt"
        self.teacher = self.folder / "teacher"
        self.labelled = self.folder / "labelled.jsonl"
        self._fingerprint = self.folder / "fingerprint"

    @property
    def holds_a_run(self) -> bool:
        return self.student_state.exists() or self._fingerprint.exists()

    @property
    def fingerprint(self) -> str | None:
        """Stands for the inputs of the teacher's stages. None if the run has no teacher."""
        return self._fingerprint.read_text("latin-1") if self._fingerprint.exists() else None

    def check_is_for(self, fingerprint: str | None) -> None:
        if self.holds_a_run and self.fingerprint != fingerprint:
            raise InputError(
                f"{self.out}: holds a run with other data or options. "
                "Repeat the first command with --resume, or start anew with --overwrite."
            )

    def check_has_room(self) -> None:
        if self.kept_teacher.exists() and not (self.kept_teacher / _OWN_MARK).exists():
            raise InputError(
                f"{self.kept_teacher}: is where the tuned teacher goes, and would be lost. "
                "Move it, or choose another --out."
            )

    def begin(self, fingerprint: str) -> None:
        """Takes the place of any run that was stopped."""
        self.clear_teaching()
        self.student_state.unlink(missing_ok=True)
        with staged(self._fingerprint) as new:
            new.write_text(fingerprint)

    @staticmethod
    def mark_as_own(teacher: Path) -> None:
        (teacher / _OWN_MARK).touch()

    def finish(self) -> None:
        """Once the model is saved, moves any teacher beside it, and deletes the rest."""
        if self.teacher.exists():
            if self.kept_teacher.exists():
                self.kept_teacher.rename(self.folder / "replaced")
            self.teacher.rename(self.kept_teacher)
        self.student_state.unlink()
        self.clear_teaching()

    def clear_teaching(self) -> None:
        self._fingerprint.unlink(missing_ok=True)
        if self.folder.exists():
            shutil.rmtree(self.folder)
