from esncore.ui.lesson_board import LessonBoard

LessonBoard().show()
