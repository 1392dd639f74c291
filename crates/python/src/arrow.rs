//! The library's batches in Arrow's types. Numbers and text move, and are not copied.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, StringArray, UInt64Array};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field};
use wavetap::report::tables::{Column, Kind, Values};

pub fn field(column: Column) -> Field {
    let data_type = match column.kind {
        Kind::Signed | Kind::Rising => DataType::Int64,
        Kind::Unsigned => DataType::UInt64,
        Kind::Real => DataType::Float64,
        Kind::Flag => DataType::Boolean,
        Kind::Text => DataType::Utf8,
    };
    Field::new(column.name, data_type, true)
}

pub fn array(kind: Kind, values: Values) -> Result<ArrayRef, ArrowError> {
    let Values { is_present, words, flags, text, text_ends, .. } = values;
    let nulls = is_present.contains(&false).then(|| NullBuffer::from(is_present));
    let words = Buffer::from_vec(words);
    Ok(match kind {
        Kind::Signed | Kind::Rising => Arc::new(Int64Array::try_new(words.into(), nulls)?),
        Kind::Unsigned => Arc::new(UInt64Array::try_new(words.into(), nulls)?),
        Kind::Real => Arc::new(Float64Array::try_new(words.into(), nulls)?),
        Kind::Flag => Arc::new(BooleanArray::new(flags.into(), nulls)),
        Kind::Text => {
            i32::try_from(text.len()).map_err(|_| ArrowError::OffsetOverflowError(text.len()))?;
            let offsets = Vec::from_iter([0].into_iter().chain(text_ends).map(|end| end as i32));
            let text = Buffer::from_vec(text.into_bytes());
            Arc::new(StringArray::try_new(OffsetBuffer::new(offsets.into()), text, nulls)?)
        }
    })
}
