"""A SPADE agent of the kind that FIVE's users write. It drives north along a row, and photographs each tree.

After `pip install spade greenlet`, run each of these in a terminal of its own:

    deploy/prosody/start
    ecotone demo orchard --five
    python examples/spade/surveyor.py --spawner "Spawner 1" --out pictures

It knows nothing of Ecotone but the errors, which FIVE does not send.
"""

import argparse
import base64
import json
import sys
from pathlib import Path
from typing import Any

import spade
from spade.agent import Agent
from spade.behaviour import OneShotBehaviour
from spade.message import Message

CAMERA = "0"
Y_AXIS = "1"
EAST = "90"
ONCE = "0"
PATIENCE_SECONDS = 120


class Survey(OneShotBehaviour):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.options = options
        self.has_finished = False

    async def run(self) -> None:
        options = self.options
        await self.command("create", options.name, options.type, options.spawner, True)
        position = await self.answer()
        await self.command("color", json.dumps({"r": 0.1, "g": 0.4, "b": 1, "a": 1}))
        await self.command("cameraFov", CAMERA, "70")
        options.out.mkdir(parents=True, exist_ok=True)
        for stop in range(1, options.stops + 1):
            await self.command("moveTo", json.dumps(position | {"z": position["z"] + options.spacing}))
            position = await self.answer()
            # The camera swings with the avatar, so it is aimed anew after each move.
            await self.command("cameraRotate", CAMERA, Y_AXIS, EAST)
            await self.command("image", CAMERA, ONCE)
            picture = await self.answer()
            file = options.out / f"{options.name}_{picture['cameraIndex']}_{stop}.jpg"
            file.write_bytes(base64.b64decode(picture["imageBase64"]))
            print(json.dumps({"file": str(file), **position}), flush=True)
        self.has_finished = True

    async def command(self, name: str, *data: str | bool) -> None:
        body = json.dumps({"commandName": name, "data": data})
        await self.send(Message(to=self.options.simulator, body=body, metadata={"five": "command"}))

    async def answer(self) -> Any:
        """Nothing says which command it is for: answers come in order."""
        message = await self.receive(PATIENCE_SECONDS)
        if message is None or message.get_metadata("five") is None:
            raise ConnectionError(f"{self.options.simulator} does not answer; is `ecotone five` running?")
        if message.get_metadata("five") == "error":
            raise ValueError(json.loads(message.body)["error"])
        return json.loads(message.body)


async def run_agent(survey: Survey) -> None:
    options = survey.options
    agent = Agent(f"{options.name}@localhost", options.password, port=options.port)
    agent.add_behaviour(survey)
    await agent.start(auto_register=True)
    await survey.join()


def main() -> int:
    parser = argparse.ArgumentParser(description="Drives north along a row, and photographs each tree.")
    parser.add_argument("--name", default="surveyor", help="its XMPP account at localhost")
    parser.add_argument("--password", default="surveyor")
    parser.add_argument("--port", type=int, default=5222)
    parser.add_argument("--simulator", default="fiveserver@localhost")
    parser.add_argument("--type", default="Robot")
    parser.add_argument("--spawner", default="Spawner 1")
    parser.add_argument("--stops", type=int, default=12)
    parser.add_argument("--spacing", type=float, default=3, help="from one tree to the next")
    parser.add_argument("--out", type=Path, default=Path("pictures"))
    survey = Survey(parser.parse_args())
    spade.run(run_agent(survey))
    return 0 if survey.has_finished else 1


if __name__ == "__main__":
    sys.exit(main())
