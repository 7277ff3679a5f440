"""Tokens, TLS, and the ways of being refused."""

import socket

import pytest
import trustme
from support import CALM, PATIENCE, idle, in_thread, small_world, wait_until

import ecotone

SECRET = "a-secret-of-this-test"
TOKENS = f'format = 1\n[[token]]\nname = "students"\nsecret = "{SECRET}"\nrole = "agent"\nspecies = ["fox"]\n'


@pytest.fixture
def guarded_world(tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "tls-cert")
    certificate.private_key_pem.write_to_path(tmp_path / "tls-key")
    (tmp_path / "tokens").write_text(TOKENS)
    flags = [f"--{name}={tmp_path / name}" for name in ("tokens", "tls-cert", "tls-key")]
    with small_world(ticks=1, arguments=flags) as world:
        yield world


def test_server_token_and_authority_come_from_the_environment(guarded_world, tmp_path, monkeypatch):
    monkeypatch.setenv("ECOTONE_SERVER", guarded_world.address)
    monkeypatch.setenv("ECOTONE_TOKEN", SECRET)
    monkeypatch.setenv("ECOTONE_CA", str(tmp_path / "ca"))
    assert ecotone.play(idle, brief=True).decisions == 6


def test_a_local_world_ignores_the_environment(monkeypatch):
    monkeypatch.setenv("ECOTONE_CA", "no-such-file")
    with small_world(CALM, ticks=1) as world:
        assert ecotone.play(idle, server=world).decisions == 8


@pytest.mark.parametrize("token", [None, "not-the-secret-of-this-test"])
def test_a_bad_token(guarded_world, tmp_path, token):
    with pytest.raises(ecotone.BadTokenError, match=r"^the world server refused the token: "):
        ecotone.play(idle, server=guarded_world, token=token, ca=tmp_path / "ca")


def test_a_species_that_the_token_does_not_allow(guarded_world, tmp_path):
    with pytest.raises(ecotone.NotAllowedError, match="rabbit"):
        ecotone.play(idle, "rabbit", server=guarded_world, token=SECRET, ca=tmp_path / "ca")


def test_a_server_that_another_authority_vouches_for_is_not_trusted(guarded_world, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other")
    with pytest.raises(ecotone.UnreachableError, match=r"^cannot talk to .*ECOTONE_CA"):
        ecotone.play(idle, server=guarded_world, token=SECRET, ca=tmp_path / "other")


def test_an_authority_that_is_no_certificate(tmp_path):
    with pytest.raises(ecotone.EcotoneError, match="cannot read"):
        ecotone.play(idle, ca=tmp_path / "missing")
    with pytest.raises(ecotone.EcotoneError, match="no PEM certificate"):
        ecotone.play(idle, ca=__file__)


def test_an_unreachable_server(dead_address):
    with pytest.raises(ecotone.UnreachableError, match=f"^no world server answers at {dead_address} .*ecotone serve"):
        ecotone.play(idle, server=dead_address, reconnect_seconds=0.3)


@pytest.mark.parametrize(
    ("address", "words"), [("127.0.0.1:http-ish", "check the address"), ("127.0.0.1:65537", "port")]
)
def test_a_bad_address_is_not_waited_for(address, words, caplog):
    with pytest.raises(ecotone.UnreachableError, match=words):
        ecotone.play(idle, server=address)
    assert not caplog.text


def test_a_bad_token_or_certificate_is_not_waited_for(guarded_world, tmp_path, caplog):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other")
    with pytest.raises(ecotone.UnreachableError, match="cannot talk to"):
        ecotone.play(idle, server=guarded_world.address, token=SECRET, ca=tmp_path / "other")
    with pytest.raises(ecotone.BadTokenError):
        ecotone.play(idle, server=guarded_world.address, ca=tmp_path / "ca")
    assert not caplog.text


def test_a_port_that_accepts_and_says_nothing(monkeypatch):
    monkeypatch.setattr("ecotone._connection.CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(ecotone.UnreachableError):
        ecotone.play(idle, server=f"127.0.0.1:{mute.getsockname()[1]}", reconnect_seconds=0)


def test_a_wrong_version(monkeypatch):
    monkeypatch.setattr("ecotone._connection.PROTOCOL_VERSION", 99)
    with small_world(CALM) as world:
        for call in (lambda: ecotone.play(idle, server=world), lambda: ecotone.describe(world)):
            with pytest.raises(ecotone.WrongVersionError, match=r"version 1\b.*\b99"):
                call()


def test_no_free_agent():
    seen = set()
    with small_world(CALM, pace=1) as world:
        first = in_thread(ecotone.play, lambda me: seen.add(me.agent), ids=[1], server=world)
        wait_until(lambda: seen)
        with pytest.raises(ecotone.NoFreeAgentError, match=r"^no free agent: "):
            ecotone.play(idle, ids=[1], server=world)
    assert first.result(PATIENCE).state_hash


def test_an_unknown_species():
    with small_world(CALM) as world, pytest.raises(ecotone.EcotoneError, match="unicorn"):
        ecotone.play(idle, "unicorn", server=world)
