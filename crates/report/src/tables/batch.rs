//! Rows that are kept by column, as Arrow and Parquet want them.

/// The name and type of a column. Any cell may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub kind: Kind,
}

/// The type of a [`Column`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Signed numbers of 64 bits.
    Signed,
    /// Signed, and close to the row before, as times are.
    Rising,
    /// Unsigned numbers of 64 bits.
    Unsigned,
    /// Floating-point numbers of 64 bits.
    Real,
    /// True or false.
    Flag,
    /// UTF-8.
    Text,
}

/// Consecutive rows of one table and one dispatch.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Batch {
    /// How many there are.
    pub rows: usize,
    /// In the order of [`Name::columns`](super::Name::columns).
    pub columns: Vec<Values>,
}

/// The cells of one column. Only the fields of its [`Kind`] are filled, and nulls take a place in them too.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Values {
    /// False for each null.
    pub is_present: Vec<bool>,
    /// The bits of numbers of any kind.
    pub words: Vec<u64>,
    /// Flags.
    pub flags: Vec<bool>,
    /// All texts, one after another.
    pub text: String,
    /// Where each of them ends.
    pub text_ends: Vec<usize>,
}

impl Values {
    /// An empty column with room for as much as this one holds.
    pub(super) fn successor(&self) -> Self {
        Self {
            is_present: Vec::with_capacity(self.is_present.len()),
            words: Vec::with_capacity(self.words.len()),
            flags: Vec::with_capacity(self.flags.len()),
            text: String::with_capacity(self.text.len()),
            text_ends: Vec::with_capacity(self.text_ends.len()),
        }
    }
}

/// A value that can go into a column.
pub(super) trait Cell: Default {
    fn append_value(self, values: &mut Values);

    fn is_present(&self) -> bool {
        true
    }

    #[inline(always)]
    fn append_to(self, values: &mut Values) {
        values.is_present.push(self.is_present());
        self.append_value(values);
    }
}

impl<T: Cell> Cell for Option<T> {
    #[inline(always)]
    fn append_value(self, values: &mut Values) {
        self.unwrap_or_default().append_value(values);
    }

    fn is_present(&self) -> bool {
        self.is_some()
    }
}

macro_rules! integer_cells {
    ($($integer:ty),*) => {$(
        impl Cell for $integer {
            #[inline(always)]
            fn append_value(self, values: &mut Values) {
                values.words.push(self as u64);
            }
        }
    )*};
}
integer_cells!(u8, u16, u32, u64, usize, i32, i64);

impl Cell for f64 {
    fn append_value(self, values: &mut Values) {
        values.words.push(self.to_bits());
    }
}

impl Cell for bool {
    #[inline(always)]
    fn append_value(self, values: &mut Values) {
        values.flags.push(self);
    }
}

impl Cell for &str {
    #[inline(always)]
    fn append_value(self, values: &mut Values) {
        values.text.push_str(self);
        values.text_ends.push(values.text.len());
    }
}

impl Cell for String {
    fn append_value(self, values: &mut Values) {
        self.as_str().append_value(values);
    }
}

/// What one row of a table is made from. [`columns!`] implements it.
pub(super) trait Row {
    const COLUMNS: &'static [Column];

    /// `columns` has a place for each of [`COLUMNS`](Self::COLUMNS).
    fn append_to(&self, columns: &mut [Values]);
}

/// Defines each column's name, kind and value in one line, so that they cannot get out of step.
macro_rules! columns {
    ($row:ty, |$fields:pat_param| { $($name:literal: $kind:ident = $value:expr,)* }) => {
        impl $crate::tables::batch::Row for $row {
            const COLUMNS: &'static [$crate::tables::Column] =
                &[$($crate::tables::Column { name: $name, kind: $crate::tables::Kind::$kind }),*];

            #[inline]
            fn append_to(&self, columns: &mut [$crate::tables::Values]) {
                let ($fields, mut columns) = (self, columns.iter_mut());
                $(if let Some(values) = columns.next() {
                    $crate::tables::batch::Cell::append_to($value, values);
                })*
            }
        }
    };
}
pub(super) use columns;
