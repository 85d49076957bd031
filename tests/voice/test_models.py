"""Naming, fetching and checking a model, against a double of the hub."""

import asyncio
import hashlib
import itertools

import pytest
from aiohttp import web

from tests.conftest import ROOT
from tests.doubles.server import serving

FILES = {
    name: name.encode() * 1000 for name in ("config.json", "model.bin", "tokenizer.json", "vocabulary.txt")
}
REPOSITORIES = {
    "Systran/faster-whisper-small": FILES | {"README.md": b"-"},
    "openai/whisper-small": {"a": b"-"},
}
BARRED_TRIES = itertools.count()
COMMIT = "c" * 40
NOTE = ROOT / "tests/fixtures/notes/hotpot-zh.ogg"


async def hub(request):
    assert "hf_secret" not in request.headers.get("Authorization", "")
    owner, name, *rest = f"{request.path}/".removeprefix("/api/models")[1:].split("/")
    files = REPOSITORIES.get(f"{owner}/{name}")
    if name == "barred":
        return web.Response(status=403 if next(BARRED_TRIES) else 503)
    if files is None:
        return web.Response(status=404, headers={"X-Error-Code": "RepoNotFound"})
    if rest[0] == "tree":
        listed = [
            {"type": "file", "path": path, "size": len(body), "oid": COMMIT} for path, body in files.items()
        ]
        return web.json_response(listed)
    if rest[0] == "resolve":
        body = files[rest[2]]
        return web.Response(
            body=body, headers={"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(body).hexdigest()}
        )
    return web.json_response(
        {"id": f"{owner}/{name}", "sha": COMMIT, "siblings": [{"rfilename": f} for f in files]}
    )


@pytest.fixture
async def download(nearby, tmp_path):
    async with serving(hub) as url:

        async def download(name, *, ok=True, login=""):
            settings = {"NEARBY_VOICE_MODEL": name, "NEARBY_VOICE_HUB_URL": url.replace("//", f"//{login}")}
            settings |= {
                "HF_HOME": str(tmp_path / "hub"),
                "HF_TOKEN": "hf_secret",
                "HF_HUB_DISABLE_TELEMETRY": "1",
            }
            return await asyncio.to_thread(nearby, "download-voice", ok=ok, **settings)

        yield download


async def test_a_model_is_fetched_with_progress_and_then_checked(download, nearby, folder):
    assert "run `nearby download-voice`" in nearby("doctor", ok=False, NEARBY_VOICE_MODEL="small").stdout
    assert "100%" in (await download("small")).stderr
    kept = folder / "voice/Systran--faster-whisper-small"
    assert {path.name: path.read_bytes() for path in kept.iterdir() if path.is_file()} == FILES
    assert "does not run" in nearby("doctor", ok=False, NEARBY_VOICE_MODEL="small").stdout


async def test_a_fetch_that_fails_names_the_cause(download):
    assert "no model Systran/faster-whisper-smal." in (await download("smal", ok=False)).stderr
    assert "not in faster-whisper's format" in (await download("openai/whisper-small", ok=False)).stderr
    down = (await download("our/barred", ok=False, login="user:secret@")).stderr
    assert "HTTP 403" in down and "secret" not in down


def test_a_recording_needs_a_whole_model(nearby, model):
    def refusal(**settings):
        return nearby("ask", "--demo", "--voice", NOTE, ok=False, **settings).stderr

    assert "Set NEARBY_VOICE_MODEL" in refusal()
    assert "is no folder" in refusal(NEARBY_VOICE_MODEL="./nowhere")
    (model.folder / "tokenizer.json").unlink()
    assert "has no tokenizer.json" in refusal(NEARBY_VOICE_MODEL=str(model.folder))
    assert "Give some TEXT" in nearby("ask", ok=False).stderr
