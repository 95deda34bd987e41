//! Address space. Each space is reserved whole at the start, and costs memory only where it is used.

use memmap2::{MmapMut, MmapOptions};
use std::io;

#[derive(Clone, Copy)]
pub struct Space {
    pub start: usize,
    /// Objects fill the space from `start` to here.
    pub top: usize,
    pub end: usize,
    /// How far pages may be resident.
    touched: usize,
}

impl Space {
    #[inline(always)]
    pub fn holds(&self, address: usize) -> bool {
        (self.start..self.top).contains(&address)
    }

    pub fn used(&self) -> usize {
        self.top - self.start
    }
}

pub struct Reservation(MmapMut);

/// A multiple of every page size.
const GRAIN: usize = 1 << 16;
const SMALL_PAGED: usize = 2 << 20;

impl Reservation {
    /// Reserves adjacent spaces of at least these sizes.
    pub fn new<const N: usize>(sizes: [usize; N]) -> io::Result<(Reservation, [Space; N])> {
        let sizes = sizes.map(|size| size.next_multiple_of(SMALL_PAGED).max(SMALL_PAGED));
        let mut map = MmapOptions::new().len(sizes.iter().sum()).no_reserve_swap().map_anon()?;
        let (base, mut offset) = (map.as_mut_ptr() as usize, 0);
        let spaces = sizes.map(|size| {
            // Large pages make copying a large heap much faster. The start of a space keeps small ones, for small programs.
            #[cfg(target_os = "linux")]
            let _ = map.advise_range(memmap2::Advice::HugePage, offset + SMALL_PAGED, size - SMALL_PAGED);
            let start = base + offset;
            offset += size;
            Space { start, top: start, end: start + size, touched: start }
        });
        Ok((Reservation(map), spaces))
    }

    /// Empties a space, and returns to the system what lies past its first `keep` bytes.
    pub fn clear(&self, space: &mut Space, keep: usize) {
        space.touched = space.touched.max(space.top);
        space.top = space.start;
        let kept = space.start + keep.next_multiple_of(GRAIN);
        if space.touched > kept {
            self.discard(kept, space.touched - kept);
            space.touched = kept;
        }
    }

    #[cfg(unix)]
    fn discard(&self, address: usize, bytes: usize) {
        let offset = address - self.0.as_ptr() as usize;
        // SAFETY: the range lies in an emptied space, so nothing reads it before writing it. If the advice
        // fails the pages only stay resident.
        let _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes) };
    }

    #[cfg(not(unix))]
    fn discard(&self, _address: usize, _bytes: usize) {}
}
