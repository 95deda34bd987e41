//! Executable memory. Functions lie close together in it, and no page can be both written and run.

use region::{Allocation, Protection};

/// A line of the cache.
const ALIGNMENT: usize = 64;

pub struct Memory {
    pages: Allocation,
    used: usize,
}

impl Memory {
    pub fn reserve(bytes: usize) -> region::Result<Memory> {
        Ok(Memory { pages: region::alloc(bytes, Protection::NONE)?, used: 0 })
    }

    /// Where `append` will put its code.
    pub fn next(&self) -> usize {
        self.pages.as_ptr::<u8>() as usize + self.used
    }

    pub fn append(&mut self, code: &[u8]) -> Result<(), String> {
        if self.used + code.len() > self.pages.len() {
            return Err("there is no room for it".into());
        }
        let start = self.next() as *mut u8;
        // SAFETY: these bytes lie in the allocation, past all code. The code that shares their first page is not run
        // until it is executable again, since only this thread runs it.
        unsafe {
            region::protect(start, code.len(), Protection::READ_WRITE).map_err(|why| why.to_string())?;
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            let outcome = region::protect(start, code.len(), Protection::READ_EXECUTE);
            assert!(outcome.is_ok() || self.used == 0, "pages that were executable can be so again");
            outcome.map_err(|why| why.to_string())?;
        }
        self.used = (self.used + code.len()).next_multiple_of(ALIGNMENT);
        Ok(())
    }
}
