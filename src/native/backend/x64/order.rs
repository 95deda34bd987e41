//! The order of the blocks in the code: the likely path straight through, then the others, and the cold ones last.
//! Each comes after one that leads to it.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, BlockCall, Function};

pub fn edges(function: &Function, block: Block) -> &[BlockCall] {
    let last = function.layout.last_inst(block).expect("a block ends in a branch");
    function.dfg.insts[last].branch_destination(&function.dfg.jump_tables, &function.dfg.exception_tables)
}

pub struct Order {
    pub blocks: Vec<Block>,
    /// How many are reached without passing a cold one.
    pub warm: usize,
}

/// Of the blocks that one branch leads to, the one that was made last is taken to be the likeliest.
pub fn order(function: &Function) -> Order {
    let (mut placed, mut blocks, mut warm) = (EntitySet::new(), Vec::new(), None);
    let (mut likely, mut cold) = (Vec::from_iter(function.layout.entry_block()), Vec::new());
    while let Some(block) = likely.pop().or_else(|| cold.pop().inspect(|_| warm = warm.or(Some(blocks.len())))) {
        if !placed.insert(block) {
            continue;
        }
        blocks.push(block);
        let before = likely.len();
        for next in edges(function, block).iter().map(|edge| edge.block(&function.dfg.value_lists)) {
            (if warm.is_none() && function.layout.is_cold(next) { &mut cold } else { &mut likely }).push(next);
        }
        likely[before..].sort_unstable();
    }
    Order { warm: warm.unwrap_or(blocks.len()), blocks }
}
