//! How a variable reaches the functions inside the one that binds it.
//!
//! Each function in between captures it. With n nested functions that each bind one, as in a long `do` block, that
//! would be n² captures. So once a definition has made very many, a distant variable travels in a *pack*: a tuple
//! that is made at the next depth divisible by the stride, and that travels likewise with a longer stride.

use super::Lowering;
use crate::code::{Alloc, Arm, BlockRef, Builder, Exit, Op, Operand, Reg, Role};
use crate::gc::{Header, Kind, Word};
use crate::lang::core::{ConId, LocalId, PACK_SIZE, Span};
use crate::runtime::primitives::{UNIT, tag};
use hashbrown::{HashMap, HashSet};

/// The captures in one definition before any variable is packed. A pack keeps all its variables alive.
const FLAT_CAPTURES: usize = 50_000;
const STRIDE: usize = 16;

pub struct Pack {
    local: LocalId,
    reg: Reg,
    /// One more than that of the packs in it. Variables of the source have rank 0.
    rank: u32,
    items: Vec<Word>,
}

#[derive(Default)]
pub struct Captures {
    count: usize,
    /// The depth of the function that binds each variable, and its word there.
    binders: HashMap<LocalId, (usize, Word)>,
    packs: u32,
    /// The code that selects each component of a pack.
    selectors: [Option<BlockRef>; PACK_SIZE],
    /// The pack and position of a variable, within the function that starts at this block.
    packed: HashMap<(BlockRef, LocalId), (LocalId, usize)>,
    /// The registers that hold packs, in the function that starts at this block.
    pack_registers: HashSet<(BlockRef, Word)>,
}

impl Lowering<'_> {
    pub(super) fn bind(&mut self, local: LocalId, word: Word) {
        self.captures.binders.insert(local, (self.functions.len() - 1, word));
    }

    pub(super) fn has_bound_any(&self) -> bool {
        !self.captures.binders.is_empty()
    }

    pub(super) fn is_bound(&self, local: LocalId) -> bool {
        self.captures.binders.contains_key(&local)
    }

    pub(super) fn local(&mut self, local: LocalId) -> Word {
        self.reach(local, 0)
    }

    pub(super) fn is_pack(&mut self, word: Word) -> bool {
        let entry = self.function().entry;
        self.captures.pack_registers.contains(&(entry, word))
    }

    fn reach(&mut self, local: LocalId, rank: u32) -> Word {
        let ((binder, bound), here) = (self.captures.binders[&local], self.functions.len() - 1);
        if binder == here || bound.as_placeholder().is_none() {
            return bound;
        }
        let stride = STRIDE.pow(rank + 1);
        let is_distant = here - binder >= 2 * stride && !self.functions[here].captured.contains_key(&local);
        if !is_distant || self.captures.count < FLAT_CAPTURES {
            return self.capture(local, here, rank);
        }
        let (pack, index) = self.pack(local, (binder + 1).next_multiple_of(stride), rank);
        let (pack, selector) = (self.reach(pack, rank + 1), self.selector(index));
        let header = Header::with_code(Kind::Selector, 2, selector.address());
        self.object(header, vec![pack, Word::selection(tag(ConId::PACK), index)])
    }

    /// Has each function down to this depth capture a variable, and gives its register there.
    fn capture(&mut self, local: LocalId, depth: usize, rank: u32) -> Word {
        let (binder, bound) = self.captures.binders[&local];
        let (holder, mut word) = ((binder + 1..=depth).rev())
            .find_map(|depth| Some((depth, *self.functions[depth].captured.get(&local)?)))
            .unwrap_or((binder, bound));
        for depth in holder + 1..=depth {
            let outer = Reg(word.as_placeholder().expect("a constant is not captured"));
            let evaluated = self.functions[depth - 1].is_evaluated(outer);
            let function = &mut self.functions[depth];
            let inner = function.builder.fresh();
            function.captures.push((local, outer, inner));
            if evaluated {
                function.note_evaluated(inner);
            }
            word = inner.word();
            function.captured.insert(local, word);
            self.captures.pack_registers.extend((rank > 0).then_some((function.entry, word)));
            self.captures.count += 1;
        }
        word
    }

    /// Puts a variable in a pack for the function at this depth, unless it is in one. Gives the pack and the position.
    fn pack(&mut self, local: LocalId, depth: usize, rank: u32) -> (LocalId, usize) {
        let key = (self.functions[depth].entry, local);
        if let Some(&place) = self.captures.packed.get(&key) {
            return place;
        }
        let item = self.capture(local, depth - 1, rank);
        let [outer, inner] = &mut self.functions[depth - 1..=depth] else { unreachable!("the range has two") };
        let open = inner.packs.iter().rposition(|pack| pack.rank == rank + 1);
        let position = open.filter(|&last| inner.packs[last].items.len() < PACK_SIZE).unwrap_or_else(|| {
            self.captures.packs += 1;
            // The variables of the source are numbered upwards.
            let (local, reg) = (LocalId(u32::MAX - self.captures.packs), outer.builder.fresh());
            self.captures.binders.insert(local, (depth - 1, reg.word()));
            self.captures.pack_registers.insert((outer.entry, reg.word()));
            inner.packs.push(Pack { local, reg, rank: rank + 1, items: Vec::new() });
            inner.packs.len() - 1
        });
        let pack = &mut inner.packs[position];
        pack.items.push(item);
        *self.captures.packed.entry(key).or_insert((pack.local, pack.items.len() - 1))
    }

    pub(super) fn allocate_packs(&mut self, mut packs: Vec<Pack>) {
        packs.sort_by_key(|pack| pack.rank);
        for Pack { reg, mut items, .. } in packs {
            items.resize(PACK_SIZE, UNIT);
            let (header, parts) = (Header::con(tag(ConId::PACK), PACK_SIZE), items.into_iter().map(Operand::from));
            self.builder().push(Op::Alloc(Alloc { dst: reg, header, parts: parts.collect() }));
        }
    }

    /// The code of the thunk `case pack of (.., x, ..) -> x`.
    fn selector(&mut self, index: usize) -> BlockRef {
        if let Some(known) = self.captures.selectors[index] {
            return known;
        }
        let span = Span::default();
        let [entry, then, block] = [Role::Thunk, Role::Then, Role::Inner].map(|role| self.block(role, span));
        let (pack, selection, field) = (Reg(0), Reg(1), Reg(2));
        entry.set_params([pack, selection].into());
        let mut builder = Builder::new(entry, Reg(3));
        builder.end(Exit::Eval { value: pack.word().into(), then: Some(then) });
        builder.start(then, Some(pack));
        let arms = [Arm { tag: tag(ConId::PACK), fields: [(index, field)].into(), block }].into();
        builder.end(Exit::Switch { subject: pack.word().into(), arms, default: None, span });
        builder.start(block, None);
        builder.end(Exit::Eval { value: field.word().into(), then: None });
        builder.finish(&mut self.runtime.store, 0);
        *self.captures.selectors[index].insert(entry)
    }
}
