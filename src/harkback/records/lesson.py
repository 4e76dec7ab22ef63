"""What a failed command taught."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Lesson:
    failed: str  # the command
    error: str  # the telling line of its error
    worked: str  # the command that got past the obstacle
    # Hashes, by which later commands are known to concern this lesson.
    obstacle: str = ""
    change: str = ""
    failed_step: str = ""
    worked_step: str = ""
    needs_set_up: bool = False  # the cure is another folder or environment, which a shell may keep
    lacks_program: bool = False  # or a module, which another's machine may have
    is_local: bool = False  # it is about one person's machine
    learnt_by: tuple[str, ...] = ()  # authors
    confirmed: bool = False  # by the user

    def holds_for(self, author: str) -> bool:
        return not self.is_local or author in self.learnt_by

    def shared_with(self, other: "Lesson") -> "Lesson":
        return replace(self, learnt_by=tuple(dict.fromkeys((*self.learnt_by, *other.learnt_by))))

    @property
    def text(self) -> str:
        """The content of its memory."""
        return f"`{self.failed}` failed ({self.error}); `{self.worked}` worked."
