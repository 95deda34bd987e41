//! A table in which machine code finds a key with two loads and no branch: *hash and displace*.
//!
//! The row of a key is `hash(0, key) ^ rows[hash(1, key)].displacement`, where `hash(i, key) = key * multipliers[i] >> shift`.

use crate::gc::Word;
use std::cmp::Reverse;

/// The odd number nearest to 2^64 over the golden ratio. Its powers spread keys well, in any regular pattern.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// After each so many failures the table is made twice as large.
const TRIES_PER_SIZE: u32 = 4;

pub struct PerfectHash {
    pub multipliers: [u64; 2],
    pub shift: u32,
    /// A displacement, a key and its entry. No key is zero, which marks a free row.
    pub rows: Vec<[u64; 3]>,
}

impl PerfectHash {
    pub const ROW_BYTES: i64 = 24;
    pub const DISPLACEMENT: i32 = 0;
    pub const KEY: i32 = 8;
    pub const ENTRY: i32 = 16;

    /// The keys are distinct immediates.
    pub fn of(entries: &[(Word, u64)]) -> PerfectHash {
        let bits = (entries.len() * 5 / 4 + 2).next_power_of_two().ilog2();
        let attempt = |round: u32| {
            let multipliers = [1, 2].map(|part| GOLDEN.wrapping_pow(2 * round + part));
            PerfectHash::with(entries, multipliers, bits + round / TRIES_PER_SIZE)
        };
        (0..).find_map(attempt).expect("a table that is large enough has no collision")
    }

    fn with(entries: &[(Word, u64)], multipliers: [u64; 2], bits: u32) -> Option<PerfectHash> {
        let (shift, mut rows) = (u64::BITS - bits, vec![[0; 3]; 1 << bits]);
        let hash = |part: usize, key: Word| (key.bits().wrapping_mul(multipliers[part]) >> shift) as usize;
        let mut entries = entries.to_vec();
        entries.sort_unstable_by_key(|entry| (hash(1, entry.0), hash(0, entry.0)));
        let mut buckets = Vec::from_iter(entries.chunk_by(|a, b| hash(1, a.0) == hash(1, b.0)));
        buckets.sort_by_key(|bucket| Reverse(bucket.len()));
        for bucket in buckets {
            let are_apart = bucket.windows(2).all(|pair| hash(0, pair[0].0) != hash(0, pair[1].0));
            let fits = |by: &usize| bucket.iter().all(|entry| rows[hash(0, entry.0) ^ by][1] == 0);
            let displacement = (0..rows.len()).find(fits).filter(|_| are_apart)?;
            rows[hash(1, bucket[0].0)][0] = displacement as u64;
            for &(key, entry) in bucket {
                rows[hash(0, key) ^ displacement][1..].copy_from_slice(&[key.bits(), entry]);
            }
        }
        Some(PerfectHash { multipliers, shift, rows })
    }
}
