"""Usage: delay_proxy.py HOST:PORT MILLISECONDS

Passes connections from a free loopback port on to HOST:PORT, and holds every byte that long in each direction.
"""

import asyncio
import json
import sys


async def relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    under_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def deliver() -> None:
        while True:
            due, data = await under_way.get()
            await asyncio.sleep(due - loop.time())
            if not data:
                return sink.close()
            sink.write(data)

    # Reading goes on meanwhile, so that delays overlap as on a long wire, and do not add up.
    delivery = asyncio.create_task(deliver())
    try:
        while data := await source.read(1 << 16):
            under_way.put_nowait((loop.time() + delay, data))
    finally:
        under_way.put_nowait((loop.time() + delay, b""))
        await delivery


async def main(target: str, delay: float) -> None:
    async def connect(near_reader: asyncio.StreamReader, near_writer: asyncio.StreamWriter) -> None:
        host, port = target.rsplit(":", 1)
        far_reader, far_writer = await asyncio.open_connection(host, int(port))
        both = relay(near_reader, far_writer, delay), relay(far_reader, near_writer, delay)
        await asyncio.gather(*both, return_exceptions=True)

    server = await asyncio.start_server(connect, "127.0.0.1", 0)
    print(json.dumps({"listening": f"127.0.0.1:{server.sockets[0].getsockname()[1]}"}), flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]) / 1000))
