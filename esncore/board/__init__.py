"""The live board: what each page shows, and the scripts that show it.

`protocol.answer` turns a request and a visitor's state into a reply, and `static/board.js` draws
that reply. Nothing here knows how the two travel; that is the job of a host, such as `esncore.ui`.
"""
