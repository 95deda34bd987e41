//! Undoes work ahead that came to nothing. An endless sum would otherwise leave, to be printed, all of the list that
//! it had walked. The work was pure, and nothing collects meanwhile, so a thunk can be put back as it was.

use super::graph::{Boundary, Node};
use crate::gc::{Header, Heap, Word};
use hashbrown::HashSet;

/// The most blocks and constants that are looked through for thunks.
const MAX_NODES: usize = 4_096;

/// Thunks, each with what an update overwrites: its header and its first slot.
pub struct Mark(Vec<(Word, Header, Word)>);

impl Mark {
    /// Those nearest to a thunk.
    pub fn around(thunk: Word, boundary: &Boundary) -> Mark {
        let (mut found, mut seen) = (vec![Node::Constant(thunk)], HashSet::new());
        for next in 0..MAX_NODES {
            let Some(&node) = found.get(next) else { break };
            node.for_each_link(|link, _| found.extend((boundary.contains(link) && seen.insert(link)).then_some(link)));
        }
        let thunks = found.into_iter().filter_map(|node| match node {
            Node::Constant(word) if word.is_lazy() => {
                Some((word, word.header(), word.parts().next().unwrap_or(Word::ZERO)))
            }
            _ => None,
        });
        Mark(thunks.collect())
    }

    /// Puts back those that have become data. Any other value is short to print, and may have been long to reach.
    pub fn rewind(self, heap: &mut Heap) {
        for (thunk, header, first) in self.0.into_iter().filter(|old| old.0.resolved().has_fields()) {
            thunk.restore_header(header);
            heap.set_slot(thunk, 0, first);
        }
    }
}
