from esncore.board.lesson_page import LessonPage

PAGE = LessonPage(
    "lessons",
    "Start here: the main idea in ten minutes.",
    order=1,
    group="Learn",
)
