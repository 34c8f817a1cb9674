"""Copying a vault whole, from either kind of database to either. A backup is an SQLite vault, sealed as it was."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from paraph.progress import Progress, track
from paraph.vault import schema
from paraph.vault.database import FILE_NAME, Database
from paraph.vault.rows import row_pages


def copy_vault(source: Database, target: Database, progress: Progress) -> None:
    """As the source stood at one moment, while others go on using it. Templates are left to be built again."""
    tables = [table for table in schema.metadata.sorted_tables if table is not schema.templates]
    with source.reading() as reading, target.creating() as writing:
        for table in track(tables, "Copying", progress):
            for rows in row_pages(reading, table):
                writing.execute(table.insert(), [row._asdict() for row in rows])


def write_backup(source: Database, path: Path, progress: Progress) -> None:
    """The file appears only when it is complete."""
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        partial = Path(folder, FILE_NAME)
        with closing(Database(partial)) as target:
            copy_vault(source, target, progress)
            target.scrub()  # moves the journal into the file, and fails aloud if the disk is full
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
