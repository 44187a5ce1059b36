"""Where this machine can be reached, without asking anyone else."""

import socket

import psutil


def own_addresses() -> list[str]:
    """IPv4 addresses that others could use, those of the busiest interface first."""
    traffic = {name: counts.bytes_recv for name, counts in psutil.net_io_counters(pernic=True).items()}
    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda pair: -traffic.get(pair[0], 0))
    found = [one.address for _, addresses in interfaces for one in addresses if one.family == socket.AF_INET]
    return [address for address in found if not address.startswith(("127.", "169.254."))]
