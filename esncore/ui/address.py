"""Who can reach this server, and at what address."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def url_for(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def hosts_for_others(bound_to: str) -> list[str]:
    """The addresses at which other computers reach a server that listens on `bound_to`."""
    hosts = [bound_to]
    if bound_to in ("0.0.0.0", "::"):
        addresses = [address for card in psutil.net_if_addrs().values() for address in card]
        hosts = [address.address for address in addresses if address.family == socket.AF_INET]
    return [host for host in hosts if not is_loopback(url_for(host, 0))]


def shared_url(url: str, bound_to: str) -> str | None:
    """`url` as other computers must type it, or None if they cannot reach the server."""
    if not is_loopback(url):
        return url
    if not (hosts := hosts_for_others(bound_to)):
        return None
    parts = urlsplit(url)
    return parts._replace(netloc=urlsplit(url_for(hosts[0], parts.port or 80)).netloc).geturl()
