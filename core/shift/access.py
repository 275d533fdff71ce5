"""Who may use the dashboard. The launcher and every page ask the same questions here."""

import ipaddress
import os
import tomllib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..settings import ROOT

PROXY_SETTING = "SECOND_ENGINE_PROXY_HEADER"
_PROVIDER_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_COOKIE_SECRET = 32
_SIGN_IN_COOKIES = "_streamlit_user"  # how their names begin


@dataclass(frozen=True)
class Access:
    """With neither field set, the dashboard is for this machine alone."""

    allowed: tuple[str, ...] = ()  # who may sign in: addresses, or domains written as @agency.example
    proxy_header: str = ""  # where a proxy that signs people in puts their name

    def require_guard(self, host: str | None) -> None:
        """Refuse to serve beyond this machine to whoever comes."""
        if not (self.allowed or self.proxy_header or is_this_machine(host)):
            raise UserError(
                f"Serving on {host or 'every address'} would let anyone who reaches it commit engines, and "
                "no sign-in is set up. Put [auth] and an [access] allow list in .streamlit/secrets.toml, or, "
                "if a proxy signs people in, say so with --behind-proxy HEADER. See docs/desks.md."
            )

    def require_guard_of_request(self, bound_to: str | None, asked_for: str | None) -> None:
        """A proxy or tunnel in front of localhost serves other machines just the same."""
        self.require_guard(bound_to)
        self.require_guard(asked_for)

    def admits(self, claims: Mapping[str, Any]) -> bool:
        """Whether the provider's claims name someone on the list."""
        email = str(claims.get("email") or "").lower()
        is_unverified = str(claims.get("email_verified")).lower() == "false"
        name, _, domain = email.rpartition("@")
        return bool(name) and not is_unverified and (email in self.allowed or f"@{domain}" in self.allowed)

    def name_from_proxy(self, headers: Mapping[str, str]) -> str:
        """Web servers hand a header over as Latin-1, though most proxies write UTF-8."""
        name = headers.get(self.proxy_header, "") if self.proxy_header else ""
        with suppress(UnicodeError):
            name = name.encode("latin-1").decode()
        return unicodedata.normalize("NFC", name).strip()

    def sign_in_of(self, headers: Mapping[str, str], cookies: Mapping[str, str]) -> str:
        """What a browser's requests have in common for as long as one sign-in lasts. Empty with none."""
        if self.allowed:
            return ";".join(cookies[name] for name in sorted(cookies) if name.startswith(_SIGN_IN_COOKIES))
        return self.name_from_proxy(headers)


def read_access(secrets: Mapping[str, Any]) -> Access:
    """The rules in Streamlit's secrets and the environment. Half a set-up is an error, never an open door."""
    if "auth" not in secrets and "access" not in secrets:
        return Access(proxy_header=os.environ.get(PROXY_SETTING, "").strip())
    provider, access = (_section(secrets, name) for name in ("auth", "access"))
    if missing := [key for key in _PROVIDER_KEYS if not provider.get(key)]:
        raise UserError(f"Sign-in is incomplete: [auth] in secrets.toml lacks {', '.join(missing)}.")
    if len(str(provider["cookie_secret"])) < _SHORTEST_COOKIE_SECRET:
        raise UserError(
            f"Sign-in needs a random cookie_secret of {_SHORTEST_COOKIE_SECRET} characters or more."
        )
    allowed = access.get("allow")
    if not (isinstance(allowed, list) and allowed and all("@" in str(entry) for entry in allowed)):
        raise UserError(
            "Sign-in needs a list of who may enter. Under [access] in secrets.toml, write allow = "
            '["desk@agency.example", "@dispatch.agency.example"].'
        )
    return Access(allowed=tuple(str(entry).strip().lower() for entry in allowed))


def read_secrets() -> dict[str, Any]:
    """The files that Streamlit will read, in its order."""
    secrets: dict[str, Any] = {}
    for folder in (Path.home(), Path.cwd(), ROOT):
        path = folder / ".streamlit" / "secrets.toml"
        if path.is_file():
            try:
                secrets |= tomllib.loads(path.read_text(encoding="utf-8"))
            except ValueError as error:
                raise UserError(f"{path} is not valid TOML: {error}") from error
    return secrets


def sign_in_address(secrets: Mapping[str, Any]) -> str:
    """The dashboard's own address, as its sign-in gives it. Empty with no sign-in."""
    base, found, _ = str(_section(secrets, "auth").get("redirect_uri", "")).partition("/oauth2callback")
    return base if found else ""


def is_this_machine(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return (host or "").lower() == "localhost"


def _section(secrets: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    section = secrets.get(name)
    return section if isinstance(section, Mapping) else {}
