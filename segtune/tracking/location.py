"""Where runs are stored."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from segtune.errors import UserError, redacted

_SQLITE = "sqlite:///"


@dataclass(frozen=True, repr=False)
class Location:
    folder: Path
    """Holds the journals of unfinished runs and, unless they go elsewhere, the artifacts."""
    database: Path | None
    """The SQLite file, for a local store."""
    remote_uri: str | None = None
    artifacts: str | None = None
    """Where new experiments keep their artifacts, if not in the usual place."""

    @classmethod
    def of(cls, uri: str | None = None, artifacts: str | None = None) -> Self:
        """From ``tracking.uri``, else ``MLFLOW_TRACKING_URI``, else ``mlruns/`` here."""
        uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlruns"
        if artifacts and "://" not in artifacts:
            artifacts = Path(artifacts).resolve().as_uri()
        if uri.startswith("file:"):
            raise UserError("tracking.uri: MLflow has retired file: stores. Give a folder's path.")
        if ("://" in uri and not uri.startswith(_SQLITE)) or uri == "databricks":
            return cls(Path("mlruns").resolve(), None, uri, artifacts)
        path = Path(uri.removeprefix(_SQLITE)).expanduser().resolve()
        database = path if uri.startswith(_SQLITE) or path.suffix == ".db" else path / "mlflow.db"
        return cls(database.parent, database, None, artifacts)

    @property
    def uri(self) -> str:
        """For MLflow alone: it may hold credentials."""
        return self.remote_uri or sqlite_uri(self.database)

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http:", "https:", "databricks"))

    def journal(self, run_id: str) -> Path:
        return self.folder / "unfinished" / f"{run_id}.jsonl"

    def __repr__(self) -> str:
        return str(self.database or redacted(self.uri))


def sqlite_uri(database: Path | None) -> str:
    return _SQLITE + str(database).replace("%", "%25").replace("?", "%3F")
