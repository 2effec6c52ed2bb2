"""`replay --csv`: writes a recording's tables to a folder."""

import sys
import tempfile
from pathlib import Path

from constrictor.analysis import MatchData, RecordingError, read_recording
from constrictor.replay import wording
from constrictor.replay.csv_text import ENCODING, csv_chunks

EXIT_REFUSED, EXIT_INTERRUPTED = 2, 130


def export_csv(path: Path, folder: Path) -> int:
    """Say what came of it, and return the exit code."""
    failure = f"{path} cannot be read"
    try:
        data = read_recording(path)
        failure = f"cannot write to {folder}"
        write_tables(data, folder)
    except RecordingError as error:
        return _refuse(str(error))
    except OSError as error:
        if error.filename2:  # One file could not be replaced, as when Excel has it open.
            failure = f"cannot write {error.filename2}"
        return _refuse(f"{failure}: {error.strerror or error}")
    except MemoryError:
        return _refuse(f"{path} needs more memory than is free")
    except KeyboardInterrupt:
        return _refuse("interrupted", EXIT_INTERRUPTED)
    print(f"Wrote poses.csv, events.csv and players.csv to {folder}")
    if not data.is_complete:
        print(wording.CUT_SHORT)
    return 0


def write_tables(data: MatchData, folder: Path) -> None:
    """No file takes its name, or replaces an earlier one, until all three are whole."""
    tables = {"poses.csv": data.poses, "events.csv": data.events, "players.csv": data.players}
    if not folder.exists():  # If it is a file, the next step fails with a clearer reason.
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".csv-", dir=folder) as drafts:
        for name, table in tables.items():
            with Path(drafts, name).open("w", encoding=ENCODING, newline="") as file:
                file.writelines(csv_chunks(table))
        for name in tables:
            Path(drafts, name).replace(folder / name)


def _refuse(reason: str, code: int = EXIT_REFUSED) -> int:
    print(f"constrictor: {reason}", file=sys.stderr)
    return code
