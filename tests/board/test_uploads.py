from streamlit.runtime.uploaded_file_manager import DeletedFile

from esncore.experiments.parameters import File
from esncore.experiments.user_file import UserFile
from esncore.ui import uploads
from esncore.ui.board import Memory


def test_a_late_request_for_a_taken_upload_leaves_the_file_in_place(monkeypatch):
    taken = UserFile.from_bytes("mine.csv", b"1")
    memory = Memory(files={"file": taken})
    monkeypatch.setattr(uploads.st, "session_state", {"upload": DeletedFile("id")})
    uploads._take("upload", "file", {"file": File("File", "")}, memory)
    assert memory.files == {"file": taken}
