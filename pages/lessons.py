from esncore.board.lesson_page import LessonPage

PAGE = LessonPage("lessons", "New here? A 45-minute course: predict, try it, read why.", order=80)
