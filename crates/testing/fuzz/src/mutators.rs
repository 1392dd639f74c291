//! Mutators for formats in which most random changes get nowhere. Each gives the input's new size.

use libfuzzer_sys::fuzzer_mutate;

const EXTREMES: [i128; 12] = [
    0,
    -1,
    255,
    65_536,
    i32::MIN as i128,
    i32::MAX as i128,
    u32::MAX as i128,
    1 << 40,
    (1 << 48) - 1,
    i64::MIN as i128,
    i64::MAX as i128,
    u64::MAX as i128,
];

/// For files that are mostly zeros and full of offsets: changes a few bytes near some data, and moves none.
pub fn in_place(buffer: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (words, _) = buffer[..size].as_chunks::<8>();
    let used: Vec<_> = (0..words.len().saturating_sub(1)).filter(|&index| words[index] != [0; 8]).collect();
    let Some(choice) = (seed as usize).checked_rem(used.len()) else {
        return fuzzer_mutate(buffer, size, max_size);
    };
    fuzzer_mutate(&mut buffer[8 * used[choice]..][..16], 16, 16);
    size
}

/// For JSON: half of the time, replaces a number by an extreme one.
pub fn json(buffer: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (choice, seed) = (seed as usize % (2 * EXTREMES.len()), seed as usize / (2 * EXTREMES.len()));
    let changed = EXTREMES.get(choice).and_then(|&number| replace_number(&buffer[..size], seed, number));
    match changed.filter(|changed| changed.len() <= max_size) {
        Some(changed) => {
            buffer[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(buffer, size, max_size),
    }
}

fn replace_number(text: &[u8], seed: usize, number: i128) -> Option<Vec<u8>> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'-';
    let mut runs: Vec<_> = text.chunk_by(|left, right| is_numeric(left) == is_numeric(right)).collect();
    let numbers: Vec<_> = (0..runs.len()).filter(|&index| is_numeric(&runs[index][0])).collect();
    let digits = number.to_string();
    runs[numbers[seed.checked_rem(numbers.len())?]] = digits.as_bytes();
    Some(runs.concat())
}

/// For files of offsets that must also be tried cut short or grown.
pub fn mostly_in_place(buffer: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    const ODDS: u32 = 8;
    match seed % ODDS {
        0 => fuzzer_mutate(buffer, size, max_size),
        _ => in_place(buffer, size, max_size, seed / ODDS),
    }
}
