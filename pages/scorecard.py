from esncore.board.scorecard_page import ScorecardPage

PAGE = ScorecardPage(
    "scorecard", "Every claim of both papers, and whether it holds.", order=90, group="The papers"
)
