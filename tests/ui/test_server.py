"""Who the server answers, and which addresses it gives out."""

import errno
import socket
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from esncore.cli import serve
from esncore.ui.address import hosts_for_others


@pytest.mark.parametrize(
    ("name", "status"), [("localhost", 200), ("lectern.test", 200), ("other.test", 403)]
)
def test_a_loopback_server_answers_only_to_its_own_names(server, name, status):
    connection = HTTPConnection(server.url.removeprefix("http://"))
    connection.request("GET", "/", headers={"Host": f"{name}:8501"})
    assert connection.getresponse().status == status


def test_another_site_cannot_open_the_boards_socket(server):
    address = f"ws{server.url.removeprefix('http')}/_esncore/socket"
    with connect(address, origin=server.url, proxy=None) as own:
        own.send('{"page": "scorecard"}')
        assert '"link":""' in own.recv()
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://other.test", proxy=None)


def test_the_class_gets_the_address_of_the_real_network_first(monkeypatch):
    adapters = {
        "Ethernet": ("192.0.2.9", False, ""),
        "Ethernet 2": ("169.254.3.4", True, ""),
        "corporate": ("198.51.100.2", True, "up,pointopoint"),
        "docker0": ("198.51.100.77", True, ""),
        "lo": ("127.0.0.1", True, ""),
        "Wi-Fi": ("203.0.113.5", True, ""),
    }
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address, netmask="255.255.255.0")]
        for name, (address, _, _) in adapters.items()
    }
    states = {n: SimpleNamespace(isup=up, flags=flags) for n, (_, up, flags) in adapters.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    first, *others = hosts_for_others("0.0.0.0")
    assert first == "203.0.113.5" and "192.0.2.9" not in others


def test_the_search_for_a_port_passes_over_reserved_ones(monkeypatch):
    def listen(address, family):
        if address[1] < serve.FIRST_PORT + 150:
            raise OSError(errno.EACCES, "Forbidden")
        return socket.socket()

    monkeypatch.setattr(socket, "create_server", listen)
    assert serve._free_port("127.0.0.1", None) == serve.FIRST_PORT + 150
