"""Uploads and recordings. They live in the visitor's memory of the page, and nowhere else."""

from collections.abc import Mapping

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from esncore.experiments.parameters import File, Names, Parameter
from esncore.experiments.user_file import UserFile
from esncore.ui.address import is_loopback
from esncore.ui.board import Memory


def show(parameters: Mapping[str, Parameter], memory: Memory) -> None:
    wanted = {n: p for n, p in parameters.items() if isinstance(p, File) and not p.folder}
    if not wanted:
        return
    is_for_sound = next(iter(wanted.values())).extensions[0] == "wav"
    more, icon = (" or voice", "mic") if is_for_sound else ("", "upload")
    # A new key closes the popover, which would cover the result.
    key = f"own-file-{st.session_state.get('uploads', 0)}"
    with st.popover(
        f"Use your own file{more}", icon=f":material/{icon}:", width="stretch", key=key
    ):
        for name, parameter in wanted.items():
            _inputs(name, parameter, parameters, memory)
    for name, file in memory.files.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            shown = file.name if len(file.name) <= 16 else f"{file.name[:8]}…{file.name[-7:]}"
            st.text(shown, width="stretch", help=wanted[name].label)
            st.button(
                "Remove",
                key=f"remove-{name}",
                type="tertiary",
                on_click=_keep,
                args=(name, None, parameters, memory),
            )


def _inputs(name: str, file: File, parameters: Mapping[str, Parameter], memory: Memory) -> None:
    # A new key empties the widget once its file has been taken over.
    key = f"{name}-{st.session_state.get('uploads', 0)}"
    upload, microphone = f"upload-{key}", f"microphone-{key}"
    st.file_uploader(
        file.label, key=upload, on_change=_take, args=(upload, name, parameters, memory)
    )
    st.caption(f"{file.help} Takes {', '.join(file.extensions)}.")
    if "wav" not in file.extensions:
        return
    if _has_microphone(st.context.url or ""):
        arguments = (microphone, name, parameters, memory)
        st.audio_input("Or record", key=microphone, on_change=_take, args=arguments)
    else:
        st.caption("Browsers allow a microphone only over https or on the server's own computer.")


def _has_microphone(url: str) -> bool:
    return url.startswith("https:") or is_loopback(url)


def _take(key: str, name: str, parameters: Mapping[str, Parameter], memory: Memory) -> None:
    # A request sent before the widget was replaced brings back its file, by then a DeletedFile.
    if not isinstance(upload := st.session_state.get(key), UploadedFile):
        return
    _keep(name, UserFile.from_bytes(upload.name, upload.getvalue()), parameters, memory)
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
    if context := get_script_run_ctx():  # Streamlit would keep every upload until the visit ends
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]


def _keep(
    name: str, file: UserFile | None, parameters: Mapping[str, Parameter], memory: Memory
) -> None:
    is_main_file = name == next(n for n, p in parameters.items() if isinstance(p, File))
    # Columns named in a link are meant for the first upload; any others were for the last file.
    if is_main_file and (name in memory.files or memory.is_changed):
        columns = [n for n, parameter in parameters.items() if isinstance(parameter, Names)]
        memory.values = memory.values | dict.fromkeys(columns, ())
    memory.files.pop(name, None)
    if file:
        memory.files[name] = file
