"""How the bridge finds its account, and which XMPP servers it trusts."""

import json
import shutil
from pathlib import Path

import pytest

from harness import ECOTONE, ROOT
from harness.five_stack import QUICK_FLAGS, FiveStack
from harness.network import Network
from harness.processes import Argument, Process, wait_until
from harness.xmpp import SIMULATOR, Prosody


def refusal(bridge: Process) -> str:
    assert bridge.exit_status() == 2, bridge.stderr
    return bridge.stderr


def test_an_account_is_registered_from_the_file_and_keeps_its_password(stack: FiveStack) -> None:
    password = "niño <&'>"
    config = {"servername": "localhost", "USERNAME": "Sim", "Password": password}
    (stack.machine.folder / "server_config.json").write_text(json.dumps(config), encoding="utf-8-sig")
    first = stack.start_bridge()
    assert first.first_json()["jid"] == "sim@localhost"
    (stack.machine.folder / "server_config.json").unlink()

    assert "has another password" in refusal(stack.start_bridge("--jid=sim@localhost", "--password=wrong"))
    assert "does not serve the domain farm.test" in refusal(stack.start_bridge("--jid=sim@farm.test"))
    second = stack.start_bridge("--jid=sim@localhost", environment={"ECOTONE_XMPP_PASSWORD": password})

    assert second.first_json()["jid"] == "sim@localhost"
    assert first.exit_status() == 1
    assert "another bridge has logged in as sim@localhost" in first.stderr


def test_a_given_certificate_is_the_only_one_trusted(stack: FiveStack) -> None:
    other = ("req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-keyout", "other.key")
    stack.machine.run("openssl", *other, "-out", "other.crt")

    assert "is not trusted" in refusal(stack.start_bridge("--xmpp-ca=other.crt"))
    assert stack.start_bridge("--xmpp-ca", stack.prosody.certificate).first_json()["jid"] == SIMULATOR


def test_the_bridge_waits_for_an_xmpp_server_and_says_so(stack: FiveStack) -> None:
    stack.bridge.stop()
    stack.prosody.process.kill()

    bridge = stack.start_bridge()
    wait_until("it gives advice", lambda: "deploy/prosody/start" in bridge.stderr)
    stack.prosody.start()

    assert bridge.first_json()["jid"] == SIMULATOR


@pytest.mark.full
def test_beyond_loopback_a_self_signed_certificate_must_be_asked_for(network: Network, map_folder: Path) -> None:
    near = network.add_host()
    far = network.add_host()
    config = Path(shutil.copytree(ROOT / "deploy/prosody", far.folder / "deploy")) / "prosody.cfg.lua"
    config.write_text(config.read_text().replace("127.0.0.1", far.address))
    prosody = Prosody(far, config.parent)
    near.start(ECOTONE, "serve", map_folder, *QUICK_FLAGS).first_json()

    def bridge(*flags: Argument) -> Process:
        return near.start(ECOTONE, "five", "--json", prosody.flag, *flags)

    assert "--xmpp-ca" in refusal(bridge())
    assert bridge("--xmpp-ca", prosody.certificate).first_json()["jid"] == SIMULATOR
    assert bridge("--xmpp-insecure").first_json()["jid"] == SIMULATOR
