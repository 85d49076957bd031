"""An import in a process of its own, so that a server keeps its memory and its interpreter to itself."""

import asyncio
import json
import sys
from pathlib import Path

from data.errors import FileError, NearbyError
from data.importing.report import ImportJob, ImportReport


async def import_apart(store: Path, job: ImportJob) -> ImportReport:
    # -P keeps a `data` folder in the working directory from shadowing this package.
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(store)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the parent, which finishes what is in hand
    )
    try:
        output, _ = await child.communicate(job.model_dump_json().encode())
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise FileError(f"The import stopped unexpectedly (status {child.returncode}). Nothing was changed.")
    answer = json.loads(output)
    if "error" in answer:
        raise FileError(answer["error"])
    return ImportReport.model_validate(answer)


def _main() -> None:
    from data.importing.pipeline import run_import
    from data.store.database import Database
    from data.store.migrations import PLACES

    job = ImportJob.model_validate_json(sys.stdin.buffer.read())
    try:
        answer = run_import(Database(Path(sys.argv[1]), PLACES), job).model_dump(mode="json")
    except (NearbyError, OSError) as error:
        answer = {"error": str(error)}
    print(json.dumps(answer))


if __name__ == "__main__":
    _main()
