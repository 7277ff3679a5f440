"""Lockstep, recordings, and how connections and runs end."""

import json
import os
import random
import subprocess
import time
from contextlib import closing
from itertools import islice

import pytest
from orchards import fleet_in, write_map
from support import PATIENCE, Link, idle, in_thread, wait_until

import ecotone
from ecotone import avatars

FEW_RABBITS = {"species.rabbit.count": 40}


@pytest.fixture
def field(tmp_path):
    return write_map(tmp_path / "field", ["A  A"])


def errands(fleet, dawdle):
    """Gives every kind of order. Returns all that it learnt."""
    tractor, robot = fleet.create("tractor", at="Spawner 1"), fleet.create("robot", "Robot", at="Spawner 2")
    fleet.create("probe", "THArtifact", at="Spawner 0").show("19.40°C")
    robot.camera.adjust(size=(64, 48))
    feed, learnt = robot.camera.pictures(every=1.5), []
    for target in [(12, 0, 9), (6, 0, 9), (0, 0, 15)]:
        dawdle()
        move = robot.start_move(tractor.position)
        dawdle()
        learnt += [tractor.move_to(target), move.arrival, fleet.tick, robot.position]
        tractor.paint(fleet.tick % 7 / 7, 0, 1)
        fleet.wait(0.3)
        dawdle()
        robot.stop()
        picture = tractor.camera.picture(depth=True, ids=True)
        learnt += [picture.tick, picture.jpeg, picture.depth.tobytes(), picture.ids.tobytes(), picture.things]
    robot.remove()
    return learnt + [(picture.tick, picture.jpeg) for picture in feed]


def run_errands(dawdle=lambda: None, **options):
    with ecotone.LocalWorld("orchard", settings=FEW_RABBITS, ticks=400, **options) as world:
        with avatars.connect(world) as fleet:
            learnt = errands(fleet, dawdle)
        return learnt, world.wait()["state_hash"]


def test_a_lockstep_run_repeats_exactly_however_long_its_client_takes():
    pauses = random.Random(1)
    slowly = run_errands(lambda: time.sleep(pauses.uniform(0, 0.03)), arguments=["--threads=1"])
    assert run_errands(arguments=["--threads=2"]) == slowly


def replay(run):
    command = [os.environ["ECOTONE_BIN"], "replay", run, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_a_recorded_run_replays_with_its_avatars(tmp_path):
    _, state_hash = run_errands(out=tmp_path / "run")
    replayed = replay(tmp_path / "run")
    assert (replayed["verified"], replayed["state_hash"]) == (True, state_hash)
    with ecotone.LocalWorld("orchard", settings=FEW_RABBITS, ticks=replayed["ticks"], wait_for=0) as empty:
        assert empty.wait()["state_hash"] != state_hash


def test_without_lockstep_the_world_goes_on_by_itself_and_still_replays(field, tmp_path):
    with ecotone.LocalWorld(field, pace=20, out=tmp_path / "run") as world, avatars.connect(world.address) as fleet:
        tractor = fleet.create("one", at="Spawner 1")
        move = tractor.start_move((0, 0, 3))
        wait_until(lambda: move.arrival)
        assert (move.arrival, tractor.move_to((3, 0, 3))) == ("arrived", "arrived")
        with tractor.camera.pictures(every=0.5) as feed:
            first, second = islice(feed, 2)
        assert second.tick - first.tick == 5 * (1 + second.skipped)
        fleet.wait(1)
        assert fleet.tick >= second.tick + 10
        state_hash = world.stop()["state_hash"]
    assert replay(tmp_path / "run")["state_hash"] == state_hash


def test_minds_and_avatars_share_a_world():
    with ecotone.LocalWorld("orchard", settings=FEW_RABBITS, wait_for=2) as world, avatars.connect(world) as fleet:
        rabbits = in_thread(ecotone.play, idle, "rabbit", every_ticks=1, server=world)
        assert fleet.create("one", at="Spawner 1").move_to((0, 0, 3)) == "arrived"
        summary = world.stop()
    assert rabbits.result(PATIENCE).state_hash
    assert summary["remote_decisions"] == pytest.approx(40 * fleet.tick, abs=40)


def test_a_run_that_is_stopped_in_lockstep_ends_at_the_fleets_tick(field):
    with ecotone.LocalWorld(field) as world, avatars.connect(world) as fleet:
        fleet.wait(2.5)
        assert world.stop()["ticks"] == fleet.tick == 25


def test_the_end_of_the_run_ends_a_feed_and_is_raised_by_an_order(field):
    with fleet_in(field, ticks=12) as fleet:
        tractor = fleet.create("one", at="Spawner 1")
        move = tractor.start_move((18, 0, 0))
        assert [picture.tick for picture in tractor.camera.pictures(every=0.4)] == [4, 8, 12]
        for call in (move.wait, tractor.stop, lambda: fleet.wait(1)):
            with pytest.raises(avatars.RunEndedError):
                call()


def test_an_avatar_outlives_its_connection_and_is_taken_over_only_then(field):
    with ecotone.LocalWorld(field) as world, avatars.connect(world) as second:
        with avatars.connect(world) as first:
            tractor = first.create("one", at="Spawner 2")
            with pytest.raises(avatars.RefusedError, match=r"^one: .*another"):
                second.create("one", at="Spawner 1")
        with pytest.raises(ecotone.EcotoneError, match="closed"):
            tractor.stop()
        again = second.create("one", "Robot", at="Spawner 1")
        assert (again.existed, again.type, again.position) == (True, "Tractor", (18, 0, 0))
        assert again.move_to((18, 0, 2)) == "arrived"


def test_a_key_ends_an_earlier_connection(field):
    with ecotone.LocalWorld(field) as world, avatars.connect(world, key="notebook") as first:
        tractor = first.create("one", at="Spawner 1")
        with avatars.connect(world, key="notebook") as second:
            assert second.create("one", at="Spawner 1").existed
            with pytest.raises(ecotone.EcotoneError, match="ended the stream"):
                tractor.stop()


def test_a_lost_link_ends_a_wait(field):
    with ecotone.LocalWorld(field, pace=0.01) as world, closing(Link(world)) as link:
        fleet = avatars.connect(link.address)
        move = fleet.create("one", at="Spawner 1").start_move((18, 0, 0))
        link.reset()
        with fleet, pytest.raises(ecotone.UnreachableError):
            move.wait()


def test_an_unreachable_server(dead_address):
    with pytest.raises(ecotone.UnreachableError, match=dead_address):
        avatars.connect(wait_seconds=0)


def test_avatars_need_a_token_that_is_not_limited_to_species(field, tmp_path):
    token = '[[token]]\nname = "{0}"\nsecret = "the-secret-of-{0}"\nrole = "agent"\n'
    (tmp_path / "tokens").write_text(
        f'format = 1\n{token.format("drivers")}{token.format("minds")}species = ["rabbit"]'
    )
    with ecotone.LocalWorld("orchard", arguments=["--tokens", tmp_path / "tokens"]) as world:
        with pytest.raises(ecotone.BadTokenError):
            avatars.connect(world)
        with pytest.raises(ecotone.NotAllowedError):
            avatars.connect(world, token="the-secret-of-minds")
        with avatars.connect(world, token="the-secret-of-drivers") as fleet:
            assert fleet.create("one", at="Spawner 1").move_to((0, 0, 1)) == "arrived"
