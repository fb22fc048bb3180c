"""What can be checked of docker/ without an engine: that it keeps step with the code."""

import tomllib
from pathlib import Path

import yaml

from signrec.graph import browser

import servers

ROOT = Path(__file__).parents[1]
SERVICES = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
SETTINGS = {
    name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
    for name, value in SERVICES["neo4j"]["environment"].items()
    if name != "NEO4J_AUTH"
}


def test_it_has_the_local_servers_version_and_settings_that_this_knows(local_cypher):
    assert SERVICES["neo4j"]["image"] == servers.IMAGE
    assert {row["name"] for row in local_cypher("SHOW SETTINGS $names", names=list(SETTINGS))} == set(SETTINGS)


def test_ports_are_on_loopback_and_there_is_no_default_password():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    assert SERVICES["neo4j"]["environment"]["NEO4J_AUTH"].startswith("neo4j/${NEO4J_PASSWORD:?")


def test_browser_is_sent_to_the_style_and_guide_that_are_mounted():
    address = f"http://localhost:{SERVICES['guide']['ports'][0].split(':')[1]}"
    assert SETTINGS["browser.post_connect_cmd"].split("; ") == browser.commands(address)
    assert address in SETTINGS["dbms.security.http_static_content_security_policy_header"].split()
    assert all((ROOT / "docker" / mount.split(":")[0]).exists() for mount in SERVICES["guide"]["volumes"])


def test_the_image_is_given_every_folder_that_is_installed():
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values()
    assert {f"!{folder}" for folder in folders} <= set((ROOT / ".dockerignore").read_text().splitlines())
