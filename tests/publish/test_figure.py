import base64
import gzip
import re

import pytest

from esncore.cli import main
from tests.driving import wave_csv


def publish(link, *flags, out):
    main(["publish", link, *map(str, flags), "--stops", "3", "--out", str(out)])
    html = out.read_text(encoding="utf-8")
    packs = re.findall(r'"text": "([\w+/=]+)"', html)[:2]
    return html + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sine --control strength leak-rate spectral_radius --stops 50", "1,331 runs"),
        ("sine --control leak", "no control 'leak' to publish; choose from .*leak_rate"),
        ("sine --plot wave", "no plot 'wave'"),
        ("embedding --control label_share", "label_share has no effect"),
        ("sine --control steps_seen --plot signals --stops 3", "steps_seen changes nothing"),
        ("sine?leak_rate=7", "leak_rate must be a number from"),
        ("sine?leak=0.5", "'leak' is not a setting"),
        ("sweep", "must lead to one of the pages"),
        ("signal?file=mine.csv@0123456789ab", "your file 'mine.csv'.*--file"),
        ("sine --file mine.csv", "takes no --file"),
        ("signal --file absent.csv", "no file absent.csv"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused_in_a_sentence(arguments, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        main(["publish", *arguments.split(), "--out", str(tmp_path / "figure.html")])
    assert not list(tmp_path.iterdir())


def test_a_figure_replaces_an_earlier_one_but_no_other_file(tmp_path):
    out = tmp_path / "slides.html"
    for _ in range(2):
        publish("sine", "--plot", "network", out=out)
    out.write_text("My slides")
    with pytest.raises(SystemExit, match="would be lost"):
        publish("sine", "--plot", "network", out=out)
    assert out.read_text() == "My slides"


def test_a_figure_has_a_users_data_only_if_the_file_is_named_and_never_its_folder(tmp_path, capsys):
    file, out = tmp_path / "private" / "mine.csv", tmp_path / "figure.html"
    file.parent.mkdir()
    file.write_bytes(wave_csv("</script>level"))
    link = "http://lectern.test:8501/class/signal?tab=data&n_units=20"
    assert "mine.csv" not in publish(link, out=out)
    assert "none of your data" in capsys.readouterr().out
    text = publish(link, "--file", file, out=out)
    assert f"contains data from {file}" in capsys.readouterr().out
    assert "mine.csv" in text and "private" not in text and "lectern.test" not in text
    assert out.read_text(encoding="utf-8").count("</script>") == 1
