"""Telegram and the services behind a proxy. The hosts' names are known to the proxy alone."""

import asyncio
import socket

import pytest

from tests.conftest import CHARGERS
from tests.doubles import services
from tests.doubles.bot_api import TOKEN, Person
from tests.doubles.process import ADMIN
from tests.doubles.proxy import PASSWORD, Proxy, certificate_for
from tests.doubles.server import free_address, serving

pytestmark = pytest.mark.drill

HOST = "telegram.localhost"


@pytest.mark.parametrize("setting", ["TELEGRAM_PROXY", "HTTPS_PROXY"])
@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
async def test_the_bot_is_served_through_a_proxy_named_in_the_env_file(
    api, served, nearby, tmp_path, scheme, setting
):
    tls = certificate_for(HOST, tmp_path / "trusted.pem")
    far = {"TELEGRAM_API_URL": f"https://{HOST}:{free_address().partition(':')[2]}"}
    far["SSL_CERT_FILE"] = str(tmp_path / "trusted.pem")
    async with serving(api.handle, tls) as url, Proxy(scheme, url).running() as proxy:
        (tmp_path / ".env").write_text(f"{setting}={proxy.url}\n")
        await served.start(**far)
        assert "新增 4" in (await Person(api, ADMIN).upload("a.csv", CHARGERS.encode())).text
        await served.stop()
        report = (await asyncio.to_thread(nearby, "doctor", TELEGRAM_BOT_TOKEN=TOKEN, **far)).stdout
    assert set(proxy.hosts) == {HOST} and f"through the proxy {scheme}://{proxy.address}" in report
    assert PASSWORD not in report + served.log


@pytest.mark.parametrize("fault", ["down", "wrong password", "wrong sort"])
@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_start_that_fails_names_the_proxy(api, nearby, scheme, fault):
    async with Proxy("socks5" if fault == "wrong sort" else scheme, api.url).running() as proxy:
        address = free_address() if fault == "down" else proxy.address
        given = {"TELEGRAM_PROXY": f"{scheme}://ops:not-the-password@{address}", "TELEGRAM_BOT_TOKEN": TOKEN}
        given["TELEGRAM_API_URL"] = api.url
        (line,) = (await asyncio.to_thread(nearby, "serve", ok=False, **given)).stderr.splitlines()
        report = (await asyncio.to_thread(nearby, "doctor", ok=False, **given)).stdout
    for said in (line, report):
        assert f"proxy {scheme}://{address}" in said and "not-the-password" not in said and TOKEN not in said
    assert api.calls == []


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_feeds_and_the_geocoder_go_through_it_unless_excepted(nearby, tmp_path, scheme):
    far = f"http://far.localhost:{free_address().partition(':')[2]}"
    async with serving(services.FileHost().handle) as url, Proxy(scheme, url).running() as proxy:
        (tmp_path / ".env").write_text(f"HTTP_PROXY={proxy.url}\nNO_PROXY=127.0.0.1\n")
        for origin in (far, url):
            await asyncio.to_thread(nearby, "sync", NEARBY_FILE_URL=f"{origin}/a.csv?key={services.KEY}")
        assert proxy.hosts == ["far.localhost"]
    async with serving(services.Nominatim().handle) as url, Proxy(scheme, url).running() as proxy:
        (tmp_path / ".env").write_text(f"http_proxy={proxy.url}\n")
        asked = await asyncio.to_thread(nearby, "ask", "断桥附近的快充", NEARBY_NOMINATIM_URL=far)
        assert "站1" in asked.stdout and proxy.hosts == ["far.localhost"]


@pytest.mark.parametrize(
    "value",
    ["ftp://ops:secret@h:1", "socks5://ops:secret@h", "http://ops:secret@h:x", "http://secret:2024#a@h:1"],
)
def test_a_proxy_that_is_no_url_is_named(nearby, value):
    error = nearby("doctor", ok=False, TELEGRAM_PROXY=value).stderr
    assert "TELEGRAM_PROXY" in error and "socks5://host:port" in error and "secret" not in error


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gbk"])
def test_an_env_file_in_another_encoding_is_named(nearby, tmp_path, encoding):
    comment = "" if encoding == "utf-16-le" else "# 设置\n"
    (tmp_path / ".env").write_text(f"{comment}NEARBY_ADMIN_IDS=1\nNEARBY_KEEP_HOURS=2\n", encoding)
    (line,) = nearby("sources", ok=False).stderr.splitlines()
    assert ".env" in line and "UTF-8" in line


async def test_a_proxy_that_never_answers_is_named(nearby):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        proxy = f"http://127.0.0.1:{silent.getsockname()[1]}"
        given = {
            "TELEGRAM_PROXY": proxy,
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_API_URL": f"https://{HOST}:1",
        }
        assert f"through the proxy {proxy}" in nearby("doctor", ok=False, **given).stdout
