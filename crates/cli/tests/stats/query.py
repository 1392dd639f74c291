"""Runs one DuckDB query and prints its rows as JSON objects."""

import json
import sys

import duckdb


def main(sql: str) -> None:
    result = duckdb.connect().execute(sql)
    names = [column[0] for column in result.description]
    json.dump(
        [dict(zip(names, row, strict=True)) for row in result.fetchall()], sys.stdout
    )


if __name__ == "__main__":
    main(sys.argv[1])
