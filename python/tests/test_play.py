"""Percepts, actions and claims, against a real server."""

import queue
from collections import defaultdict
from contextlib import closing

import grpc
import numpy as np
import pytest
from support import CALM, HECTIC, PATIENCE, SMALL, idle, in_thread, load_example, small_world

import ecotone
from ecotone import ActionKind, Audience, DecisionTable, Mail, Outcome, OutcomeStatus, Refusal, Undelivered, Vector, act
from ecotone._proto import agent_pb2


def percepts_of(settings=SMALL, ticks=1, mind=idle, **claim):
    seen = []
    with small_world(settings, ticks=ticks) as world:
        ecotone.play(lambda me: seen.append(me) or mind(me), server=world, raise_errors=True, **claim)
    return seen


def test_describe_names_the_species_and_their_needs():
    with small_world(seed=7) as local:
        world = ecotone.describe(local)
    assert (world.name, world.seed, world.width) == ("meadow", 7, 64)
    assert world.species["fox"].needs == ("hunger", "thirst", "urge", "strain")
    assert set(world.species["fox"].prey) == {"rabbit", "bird"}
    assert ActionKind.HUNT not in world.species["rabbit"].actions


def test_percepts_agree_with_the_plain_messages_of_the_same_world():
    with small_world() as world, grpc.insecure_channel(world.address) as channel:
        play = channel.stream_stream(
            "/ecotone.v1.AgentService/Play", agent_pb2.PlayRequest.SerializeToString, agent_pb2.PlayResponse.FromString
        )
        requests = queue.SimpleQueue()
        requests.put(agent_pb2.PlayRequest(hello=agent_pb2.Hello(protocol_version=1)))
        responses = play(iter(requests.get, None))
        plain = {
            percept.agent: percept for percept in next(r for r in responses if r.percepts.percepts).percepts.percepts
        }
        requests.put(None)

    def point(message, name):
        vector = getattr(message, name)
        return Vector(vector.x, vector.y, vector.z) if message.HasField(name) else None

    ours = percepts_of()
    assert len(ours) == len(plain) == 80
    assert all(any(getattr(me, thing) for me in ours) for thing in ("threat", "prey", "plant", "water", "burrow"))
    for me in ours:
        theirs, body = plain[me.agent], plain[me.agent].body
        assert me.species == list(me.world.species)[theirs.species]
        assert (me.position, me.heading) == (point(body, "position"), point(body, "heading"))
        assert (me.water, me.burrow) == (point(theirs, "water"), point(theirs, "burrow"))
        assert (me.last_drink, me.flags, me.age_seconds) == (point(body, "last_drink"), body.flags, body.age_seconds)
        assert [*me.needs.values(), *me.traits.values()] == [*body.needs, *body.traits]
        assert me.plants == tuple((plant.x, plant.y, plant.z) for plant in theirs.plants)
        assert [(a.id, a.position, a.distance, a.flags, a.catchable, a.threat, a.mate) for a in me.animals] == [
            (a.id, point(a, "position"), a.distance, a.flags, a.catchable, a.threat, a.mate) for a in theirs.animals
        ]


def test_columns_agree_with_percepts_while_a_world_runs():
    animals, found = load_example("numpy_mind").animals, set()

    @ecotone.vectorised
    def check(table):
        rows = list(table)
        for role in ("threat", "prey", "mate"):
            expected = [seen.id if (seen := getattr(me, role)) else 0 for me in rows]
            assert getattr(table, role).id.tolist() == expected
            found.update([role] if any(expected) else [])
        np.testing.assert_array_equal(table.plant, [me.plant or [np.nan] * 3 for me in rows])
        assert table.failed().tolist() == [me.failed() for me in rows]
        assert table.needs["thirst"].tolist() == [me.needs["thirst"] for me in rows]
        return animals(table)

    with small_world(HECTIC, ticks=200) as world:
        ecotone.play(check, server=world, every_ticks=5, raise_errors=True)
    assert found == {"threat", "prey", "mate"}


def test_an_action_shows_in_the_next_percept_and_gets_its_outcome():
    script = {0: act.rest().with_id(4), 1: act.hunt(2).with_id(5), 2: act.walk(Vector(float("nan"))).with_id(6)}
    seen = percepts_of(CALM, 4, lambda me: script.get(me.tick), ids=[1], every_ticks=1)
    assert [me.doing for me in seen] == [ActionKind.NONE] + [ActionKind.REST] * 3
    assert seen[1].action.id == 4
    assert seen[2].outcomes == (Outcome(ActionKind.HUNT, OutcomeStatus.ILLEGAL, 5),)
    assert seen[3].outcomes == (Outcome(ActionKind.WALK, OutcomeStatus.INVALID, 6),)


def test_an_agent_is_woken_when_it_asked():
    seen = percepts_of(CALM, 60, lambda me: act.rest().wake_after(2.5), ids=[1])
    assert [me.tick for me in seen] == [0, 25, 50]


@pytest.mark.parametrize("form", ["percepts", "table"])
def test_mail_arrives_or_comes_back(form):
    messages = [(2, "hello", "ask", "talk-1"), (999, "anyone?"), (2, "x" * (5 << 20)), (Audience.KIN, "all")]
    seen = {}

    def each(me):
        seen[me.tick, me.agent] = me
        decision = act.rest().because("listening")
        for message in messages if (me.tick, me.agent) == (0, 1) else []:
            decision = decision.send(*message)
        return decision

    @ecotone.vectorised
    def together(table):
        seen.update({(me.tick, me.agent): me for me in table})
        do = DecisionTable(table)
        do.act(ActionKind.REST, because="listening")
        for message in messages if table.tick == 0 else []:
            do.send(table.agent.tolist().index(1), *message)
        return do

    with small_world(CALM | {"species.rabbit.senses.earshot": 100}, ticks=2) as world:
        ecotone.play(each if form == "percepts" else together, server=world, every_ticks=1, raise_errors=True)
    call = Mail(1, "rabbit", "all", audience=Audience.KIN)
    assert seen[1, 2].mail == (Mail(1, "rabbit", "hello", "ask", "talk-1"), call)
    assert seen[1, 3].mail == (call,)
    assert set(map(str, seen[1, 1].undelivered)) == {
        str(Undelivered(999, Refusal.GONE)),
        str(Undelivered(2, Refusal.TOO_LARGE)),
    }
    assert seen[1, 1].doing == seen[1, 2].doing == ActionKind.REST


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ({"species": "fox"}, {"fox": 6}),
        ({"species": ["fox", "rabbit"], "share": 0.5}, {"fox": 3, "rabbit": 30}),
        ({"species": "rabbit", "count": 7}, {"rabbit": 7}),
        ({"ids": np.array([1, 2])}, {"rabbit": 2}),
        ({"brief": True}, {"rabbit": 60, "fox": 6, "bird": 12, "hawk": 2}),
    ],
)
def test_a_claim_gets_what_it_asks_for(claim, expected):
    species = [me.species for me in percepts_of(**claim)]
    assert {name: species.count(name) for name in species} == expected


def test_a_brief_percept_leaves_out_all_but_the_nearest():
    assert max(len(me.plants) for me in percepts_of()) == 3
    assert max(len(me.plants) for me in percepts_of(brief=True)) == 1


@pytest.mark.parametrize(
    "claim", [{"share": 0}, {"count": 0}, {"ids": []}, {"share": 0.5, "count": 1}, {"species": "fox", "ids": [1]}]
)
def test_a_claim_that_makes_no_sense_is_refused_before_connecting(claim):
    with pytest.raises(ValueError, match=next(reversed(claim))):
        ecotone.play(idle, **claim)


def test_each_species_can_have_a_mind_of_its_own():
    seen = defaultdict(set)
    minds = {
        "fox": lambda me: seen["each"].add(me.species),
        "bird": ecotone.vectorised(lambda table: seen["table"].add(table.species)),
    }
    with small_world(ticks=1) as world:
        summary = ecotone.play(minds, server=world)
    assert seen == {"each": {"fox"}, "table": {"bird"}}
    assert summary.decisions == 18


@pytest.mark.parametrize("example", [("fox", "fox"), ("numpy_mind", "animals")], ids=lambda example: example[0])
def test_the_history_is_the_same_with_one_client_or_three(example):
    mind, hashes = getattr(load_example(example[0]), example[1]), set()
    for clients in (1, 3):
        with closing(small_world(HECTIC, ticks=200, wait_for=clients)) as world:
            species = "fox" if example[0] == "fox" else ()
            plays = [in_thread(ecotone.play, mind, species, server=world, raise_errors=True) for _ in range(clients)]
            summaries = [play.result(PATIENCE) for play in plays]
            assert sum(summary.decisions for summary in summaries) == world.wait()["remote_decisions"]
            hashes |= {summary.state_hash for summary in summaries} | {world.wait()["state_hash"]}
    assert len(hashes) == 1


def test_a_batch_and_an_answer_beyond_4_mib_arrive_whole():
    tables = []

    @ecotone.vectorised
    def steer(table):
        tables.append(table)
        do = DecisionTable(table)
        do.act(ActionKind.STEER, point=[5, 0, 0])
        return do

    settings = {"species.starling.count": 90_000, "species.hawk.count": 0, "species.starling.flock.perception": 1}
    with ecotone.LocalWorld("murmuration", settings=settings, ticks=2, arguments=["--backend=cpu"]) as world:
        ecotone.play(steer, "starling", server=world, every_ticks=1, brief=True, raise_errors=True)
    assert [len(table) for table in tables] == [90_000] * 2
    assert (tables[1].doing == ActionKind.STEER).all()
