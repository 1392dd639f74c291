//! Exports, read back by Perfetto and DuckDB.

use anyhow::Result;

pub fn prepare() -> Result<()> {
    crate::tools::python("exports", &["perfetto", "duckdb", "jsonschema"]).map(drop)
}
