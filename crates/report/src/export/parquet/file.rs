//! A Parquet file that is filled batch by batch, and holds one row group in memory.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::{io, mem};

use parquet::basic::{Compression, Encoding};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::ColumnPath;

use crate::tables::{Batch, Column, Kind, Values};

const ROWS_PER_GROUP: usize = 1 << 17;
/// Each batch of a small dispatch takes a few kilobytes, however few rows it has.
const BATCHES_PER_GROUP: usize = 1 << 10;

pub(super) struct TableFile {
    file: SerializedFileWriter<File>,
    columns: Vec<Column>,
    group: Vec<Batch>,
}

impl TableFile {
    pub fn create(path: &Path, columns: Vec<Column>) -> io::Result<Self> {
        let field = |&Column { name, kind }: &Column| match kind {
            Kind::Signed | Kind::Rising => format!("optional int64 {name};"),
            Kind::Unsigned => format!("optional int64 {name} (INTEGER(64,false));"),
            Kind::Real => format!("optional double {name};"),
            Kind::Flag => format!("optional boolean {name};"),
            Kind::Text => format!("optional binary {name} (STRING);"),
        };
        let schema = format!("message wavetap {{ {} }}", columns.iter().map(field).collect::<String>());
        let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        for column in columns.iter().filter(|column| column.kind == Kind::Rising) {
            properties = properties
                .set_column_dictionary_enabled(ColumnPath::from(column.name), false)
                .set_column_encoding(ColumnPath::from(column.name), Encoding::DELTA_BINARY_PACKED);
        }
        let schema = Arc::new(parse_message_type(&schema).map_err(cause)?);
        let file = SerializedFileWriter::new(File::create(path)?, schema, properties.build().into())
            .map_err(cause)?;
        Ok(Self { file, columns, group: Vec::new() })
    }

    pub fn push(&mut self, batch: Batch) -> io::Result<()> {
        self.group.push(batch);
        let rows: usize = self.group.iter().map(|batch| batch.rows).sum();
        let is_full = rows >= ROWS_PER_GROUP || self.group.len() == BATCHES_PER_GROUP;
        if is_full { self.write_group().map_err(cause) } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.group.is_empty() {
            self.write_group().map_err(cause)?;
        }
        self.file.into_inner().map_err(cause)?.sync_all()
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let (mut batches, mut group) = (mem::take(&mut self.group), self.file.next_row_group()?);
        for (index, column) in self.columns.iter().enumerate() {
            let Some(mut writer) = group.next_column()? else { break };
            for batch in &mut batches {
                write_values(&mut writer, column.kind, mem::take(&mut batch.columns[index]))?;
            }
            writer.close()?;
        }
        group.close().map(drop)
    }
}

fn write_values(
    writer: &mut SerializedColumnWriter<'_>,
    kind: Kind,
    values: Values,
) -> Result<(), ParquetError> {
    let Values { is_present, words, flags, text, text_ends } = values;
    let words = words.into_iter();
    match kind {
        // Parquet stores unsigned numbers in the bits of signed ones.
        Kind::Signed | Kind::Rising | Kind::Unsigned => {
            write_cells::<Int64Type>(writer, &is_present, words.map(u64::cast_signed))
        }
        Kind::Real => write_cells::<DoubleType>(writer, &is_present, words.map(f64::from_bits)),
        Kind::Flag => write_cells::<BoolType>(writer, &is_present, flags.into_iter()),
        Kind::Text => {
            let (all, mut reached) = (ByteArray::from(text.into_bytes()), 0);
            let cut = |end| {
                let start = mem::replace(&mut reached, end);
                all.slice(start, end - start)
            };
            write_cells::<ByteArrayType>(writer, &is_present, text_ends.into_iter().map(cut))
        }
    }
}

fn write_cells<D: DataType>(
    writer: &mut SerializedColumnWriter<'_>,
    is_present: &[bool],
    cells: impl Iterator<Item = D::T>,
) -> Result<(), ParquetError> {
    let levels = Vec::from_iter(is_present.iter().copied().map(i16::from));
    let cells =
        Vec::from_iter(cells.zip(is_present).filter_map(|(cell, is_present)| is_present.then_some(cell)));
    writer.typed::<D>().write_batch(&cells, Some(&levels), None).map(drop)
}

/// Unwraps the I/O error, such as a full disk, where there is one.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |inner| *inner),
        other => io::Error::other(other),
    }
}
