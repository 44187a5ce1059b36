"""The link and QR code by which a room joins."""

import ipaddress
from typing import Any
from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from yolo_viz.errors import InputError
from yolo_viz.runtime.addresses import own_addresses


def invitation(page: str, ticket: str) -> dict[str, Any]:
    """`page` is where the lecturer has the app. That may be localhost, which means nothing on a phone."""
    try:
        door = urlsplit(urljoin(page, "join"))
        port = f":{door.port}" if door.port else ""
    except ValueError:
        raise InputError("the page's address cannot be read") from None
    if _is_this_machine_only(door.hostname or "") and (address := _address_for_the_room()):
        door = door._replace(netloc=address + port)
    link = f"{door.geturl()}/{ticket}"
    return {
        "link": link,
        "door": door.geturl(),
        "qr": segno.make(link, error="m", micro=False).svg_data_uri(light="white", omitsize=True),
        "reachable": not _is_this_machine_only(door.hostname or ""),
    }


def _address_for_the_room() -> str | None:
    if st.get_option("server.address") not in (None, "", "0.0.0.0", "::"):
        return None
    named = st.get_option("browser.serverAddress")
    return next(iter(own_addresses()), None) if _is_this_machine_only(named) else named


def _is_this_machine_only(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
