//! A Parquet file that is filled row by row, and holds one row group in memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, Encoding};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnPath;

const ROWS_PER_GROUP: usize = 1 << 17;

/// The type of a column. Any cell may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    /// Signed, and close to the row before, as times are.
    Rising,
    Unsigned,
    Flag,
    Text,
}

#[derive(Clone, Debug)]
pub(super) enum Cell {
    Null,
    Number(i64),
    Flag(bool),
    /// Clones share their bytes.
    Text(ByteArray),
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

/// Parquet stores unsigned numbers in the bits of signed ones.
impl From<u64> for Cell {
    fn from(number: u64) -> Self {
        Self::Number(number as i64)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Only the vector of the column's kind is used.
struct Column {
    kind: Kind,
    is_present: Vec<i16>,
    numbers: Vec<i64>,
    flags: Vec<bool>,
    texts: Vec<ByteArray>,
}

impl Column {
    fn new(kind: Kind) -> Self {
        Self { kind, is_present: Vec::new(), numbers: Vec::new(), flags: Vec::new(), texts: Vec::new() }
    }
}

pub(super) struct Table {
    file: SerializedFileWriter<File>,
    columns: Vec<Column>,
    rows: usize,
}

impl Table {
    pub fn create(path: &Path, columns: &[(&str, Kind)]) -> io::Result<Self> {
        let field = |&(name, kind): &(&str, Kind)| match kind {
            Kind::Signed | Kind::Rising => format!("optional int64 {name};"),
            Kind::Unsigned => format!("optional int64 {name} (INTEGER(64,false));"),
            Kind::Flag => format!("optional boolean {name};"),
            Kind::Text => format!("optional binary {name} (STRING);"),
        };
        let schema = format!("message wavetap {{ {} }}", columns.iter().map(field).collect::<String>());
        let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        for &(name, _) in columns.iter().filter(|(_, kind)| *kind == Kind::Rising) {
            properties = properties
                .set_column_dictionary_enabled(ColumnPath::from(name), false)
                .set_column_encoding(ColumnPath::from(name), Encoding::DELTA_BINARY_PACKED);
        }
        let schema = Arc::new(parse_message_type(&schema).map_err(cause)?);
        let file = SerializedFileWriter::new(File::create(path)?, schema, properties.build().into())
            .map_err(cause)?;
        Ok(Self { file, columns: columns.iter().map(|&(_, kind)| Column::new(kind)).collect(), rows: 0 })
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) -> io::Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(row) {
            column.is_present.push(i16::from(!matches!(cell, Cell::Null)));
            match cell {
                Cell::Null => {}
                Cell::Number(number) => column.numbers.push(number),
                Cell::Flag(flag) => column.flags.push(flag),
                Cell::Text(text) => column.texts.push(text),
            }
        }
        self.rows += 1;
        if self.rows == ROWS_PER_GROUP { self.write_group().map_err(cause) } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(cause)?;
        }
        self.file.into_inner().map_err(cause)?.sync_all()
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            let Some(mut writer) = group.next_column()? else { break };
            let is_present = Some(column.is_present.as_slice());
            match column.kind {
                Kind::Flag => writer.typed::<BoolType>().write_batch(&column.flags, is_present, None),
                Kind::Text => writer.typed::<ByteArrayType>().write_batch(&column.texts, is_present, None),
                _ => writer.typed::<Int64Type>().write_batch(&column.numbers, is_present, None),
            }?;
            writer.close()?;
            *column = Column::new(column.kind);
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

/// Unwraps the I/O error, such as a full disk, where there is one.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |inner| *inner),
        other => io::Error::other(other),
    }
}
