"""Who can reach this server, and at what address."""

import ipaddress
import re
import socket
from urllib.parse import urlsplit

import psutil

# VPNs, containers and virtual machines, as Linux, macOS and Windows name their adapters.
_VIRTUAL_ADAPTER = re.compile(
    r"^(u?tun|tap|wg|ppp|zt|docker|br-|bridge|virbr|veth|vmnet|vbox)"
    r"|vpn|tailscale|wireguard|virtual|vmware|vethernet",
    re.IGNORECASE,
)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def url_for(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _own_addresses() -> list[str]:
    """Those of the adapters that are plugged in, with the likeliest for a class first."""
    states, ranked = psutil.net_if_stats(), []
    for adapter, addresses in psutil.net_if_addrs().items():
        if adapter not in states or not states[adapter].isup:
            continue
        for each in (each for each in addresses if each.family == socket.AF_INET):
            is_tunnel = "pointopoint" in states[adapter].flags or each.netmask == "255.255.255.255"
            is_virtual = is_tunnel or _VIRTUAL_ADAPTER.search(adapter) is not None
            # An adapter that has found no network gives itself a link-local address.
            is_alone = ipaddress.ip_address(each.address).is_link_local
            ranked.append(((is_alone, is_virtual), each.address))
    return [address for _, address in sorted(ranked, key=lambda pair: pair[0])]


def hosts_for_others(bound_to: str) -> list[str]:
    """The addresses at which other computers reach a server that listens on `bound_to`."""
    hosts = [bound_to]
    if bound_to in ("0.0.0.0", "::"):
        hosts = _own_addresses()
    return [host for host in hosts if not is_loopback(url_for(host, 0))]


def shared_url(url: str, bound_to: str) -> str | None:
    """`url` as other computers must type it, or None if they cannot reach the server."""
    if not is_loopback(url):
        return url
    if not (hosts := hosts_for_others(bound_to)):
        return None
    parts = urlsplit(url)
    return parts._replace(netloc=urlsplit(url_for(hosts[0], parts.port or 80)).netloc).geturl()
