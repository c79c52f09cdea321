import shutil
from pathlib import Path

import pytest

from tests import driving

ROOT = Path(__file__).parents[2]


def test_streamlit_run_gives_the_same_app(visit):
    with driving.streamlit(ROOT / "app.py") as server:
        visitor = visit(server.url).open("sine?leak_rate=0.3")
        assert visitor.metric("nrmse") == visit().open("sine?leak_rate=0.3").metric("nrmse")


@pytest.fixture
def proxy(tmp_path):
    """nginx on loopback, with the very location block of the docs."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    driving.require(nginx, "nginx")
    inner, outer = driving.free_port(), driving.free_port()
    location = (ROOT / "docs/teaching.md").read_text().split("```nginx")[1].split("```")[0]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} "
        f"http {{ access_log off; {temporary} "
        f"server {{ listen 127.0.0.1:{outer}; {location.replace('8501', str(inner))} }} }}"
    )
    with (
        driving.dashboard("--base-path", "course/esn", port=inner),
        driving.running([nginx, "-e", "stderr", "-c", tmp_path / "nginx.conf"], outer) as process,
    ):
        yield f"{process.url}/course/esn"


def test_it_works_behind_nginx_under_a_sub_path(visit, proxy):
    visitor = visit(proxy).open("sine?leak_rate=0.3")
    before = visitor.metric("nrmse")
    assert visitor.slide("strength", [0.5, 0.9]).rest().metric("nrmse") != before
    visitor.page.get_by_role("button", name="Share and save").click()
    assert visitor.page.locator("code").first.inner_text().startswith(f"{proxy}/sine?")
    visitor.page.keyboard.press("Escape")
    visitor.go("signal").upload("wave.csv", driving.wave_csv("level"))
    assert "wave.csv" in visitor.status()
    assert visitor.open("").page.locator(".esn-network[data-drawn]").is_visible()
