"""An aiohttp server on a thread of its own, for tests that are not asynchronous themselves."""

import asyncio
import threading

from aiohttp import web


class WebThread:
    """Use it in a `with`. A subclass gives `async def handle(self, request)`."""

    host = "127.0.0.1"

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.wait_for(self.listen())
        return self

    def __exit__(self, *_):
        self.wait_for(self.shut_down())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    async def listen(self):
        self.runner = web.ServerRunner(web.Server(self.handle), shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, self.host, 0).start()
        self.port = self.runner.addresses[0][1]
        self.address = f"{self.host}:{self.port}"

    async def shut_down(self):
        await self.runner.cleanup()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(timeout=30)

    def call(self, function, *arguments, **keywords):
        """On the server's thread."""

        async def run():
            return function(*arguments, **keywords)

        return self.wait_for(run())
