"""A loopback HTTP server for the doubles."""

from contextlib import asynccontextmanager

from aiohttp import web


@asynccontextmanager
async def serving(handler):
    """Sends every request to `handler`, and yields the server's URL."""
    app = web.Application(client_max_size=30_000_000)
    app.router.add_route("*", "/{path:.*}", handler)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
