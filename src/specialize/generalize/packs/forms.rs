//! The *form* of a pack is the structure with its leaves left open, and the code that builds it. A structure takes an
//! older form if that loses nothing but the guest's numbers, since each form costs a test and a copy of the code after it.

use crate::code::{Alloc, BlockRef, Builder, Exit, Op, Operand, Reg, Role};
use crate::gc::{Kind, Word};
use crate::specialize::evaluate::Evaluator;
use crate::specialize::evaluate::graph::Nodes;
use crate::specialize::generalize::compare::{Care, Comparison, Generalization, Question};
use crate::specialize::generalize::evidence::{Evidence, plain};
use crate::specialize::generalize::structure::{is_box, object};
use crate::specialize::policy::{ROOM, STEP};
use crate::specialize::state::{Node, Object, State, Unknown, Words};

/// Whether a part is only an unknown or a number that is no key, perhaps in a box.
fn is_mere(form: &State, part: Word, evidence: &Evidence) -> bool {
    let is_bare = |word: Word| {
        matches!(form.node(word), Some(Node::Unknown(_))) || plain(word).is_number() && !evidence.is_key(word)
    };
    is_bare(part) || object(form, part).is_some_and(|it| it.parts.len() == 1 && form.words_in(&it.parts).all(is_bare))
}

enum Choice {
    /// Each has the parts of the structure that are its leaves.
    Older(BlockRef, Words),
    /// An older one, with a leaf for each number in which the two differ.
    Wider(State, Words),
    Own,
}

impl Evaluator<'_> {
    /// The code of a pack for a word, and its captures. The field `rest` is a leaf. None if the word has no leaf, or
    /// fewer objects than `least`.
    pub(super) fn form_for(&mut self, word: Word, rest: Option<usize>, least: usize) -> Option<(BlockRef, Words)> {
        let (form, origins) = self.form_of(word, rest);
        let own_leaves =
            (0..).zip(&form.nodes).filter(|it| it.1.register().is_some()).map(|it| Word::placeholder(it.0));
        let own_leaves = Words::from_iter(own_leaves);
        (!own_leaves.is_empty() && form.nodes.len() >= own_leaves.len() + least).then_some(())?;
        let (code, leaves) = match self.choose_form(&form)? {
            Choice::Older(code, leaves) => (code, leaves),
            Choice::Wider(wider, leaves) => (self.add_form(wider)?, leaves),
            Choice::Own => (self.add_form(form)?, own_leaves),
        };
        Some((code, leaves.into_iter().map(|it| it.as_placeholder().map_or(it, |at| origins[at as usize])).collect()))
    }

    /// With the word of the graph for each of its nodes. The guest's values are leaves, but for their boxes and closures.
    fn form_of(&mut self, word: Word, rest: Option<usize>) -> (State, Nodes) {
        let (mut words, mut nodes, mut origins) = (vec![word], Vec::new(), Nodes::new());
        let (mut next, mut boxed) = (0, Vec::new());
        while let Some(&word) = words.get(next) {
            let word = self.unit.evidence.borrow_mut().trace(self.graph.resolve(word));
            // A constant of the guest's has the form that it would have if it were computed.
            let is_data = self.is_constant_data(word);
            let is_opened = is_box(word) && word.header().slots() == 1
                || is_data && !word.tag().is_some_and(|it| self.is_users(it));
            let word = if is_opened { self.unboxed(word) } else { word };
            let is_leaf = next > 0
                && (self.type_of_data(word).is_some() || is_data && !is_opened || rest == Some(next - 1))
                || word.as_nullary().is_some_and(|tag| self.is_guests_value(tag))
                || plain(word).is_number() && (word.is_pointer() || boxed.contains(&next));
            let is_inside = |it: &&Object| it.header.kind() == Kind::Con && !it.learned && nodes.len() < ROOM;
            let object = self.graph.virtual_object(word).filter(is_inside).filter(|_| !is_leaf);
            words[next] = match origins.iter().position(|&origin| origin == word) {
                _ if word.as_placeholder().is_none() && !is_leaf => word,
                Some(index) if word.as_placeholder().is_some() => Word::placeholder(index as u32),
                _ => {
                    let start = words.len();
                    words.extend(object.iter().flat_map(|object| self.graph.slice(&object.parts)));
                    let tag = object.filter(|it| it.parts.len() == 1).and_then(|it| it.header.tag());
                    boxed.extend(tag.is_some_and(|tag| self.is_guests_value(tag)).then_some(start));
                    let leaf = Node::Unknown(Unknown::new(Reg(nodes.len() as u32), false));
                    let parts = start as u32..words.len() as u32;
                    nodes.push(object.map_or(leaf, |it| Node::Object(Object::new(it.header, parts))));
                    origins.push(word);
                    Word::placeholder(nodes.len() as u32 - 1)
                }
            };
            next += 1;
        }
        self.meter.cost += STEP * nodes.len() as i64;
        (self.new_shape(nodes, words), origins)
    }

    fn choose_form(&mut self, form: &State) -> Option<Choice> {
        let (packs, evidence) = (self.unit.guest.as_ref()?.packs.borrow(), &self.unit.evidence.borrow());
        let (mut choice, mut most) = (Choice::Own, 0);
        for old in packs.forms.iter().rev() {
            let question = Question { old, new: form, frames: 1, evidence, untried: true };
            let Comparison { distance, bindings, work, .. } = question.compare(Care::UntilHard);
            self.meter.cost += STEP * (1 + work as i64);
            let are_mere = |leaves: &Words| leaves.iter().all(|&leaf| is_mere(form, leaf, evidence));
            match bindings.map(|all| Words::from_iter(all.into_iter().map(|binding| binding.1))) {
                Some(leaves) if old.nodes.len() > most && are_mere(&leaves) => {
                    (choice, most) = (Choice::Older(old.frames[0].block, leaves), old.nodes.len());
                }
                None if distance.hard + distance.far == 0 && matches!(choice, Choice::Own) => {
                    let Generalization { state, arguments, .. } = question.generalize();
                    if arguments.iter().any(|&it| plain(it).is_number()) && are_mere(&arguments) {
                        choice = Choice::Wider(state, arguments);
                    }
                }
                _ => {}
            }
        }
        Some(choice)
    }

    fn add_form(&mut self, mut form: State) -> Option<BlockRef> {
        let guest = self.unit.guest.clone().filter(|guest| guest.packs.borrow().forms.len() < ROOM)?;
        form.renumber();
        // Other units read it, to which this one's witnesses mean nothing.
        form.words.iter().for_each(|word| word.update(plain));
        let code = self.runtime.store.block(Role::Thunk, self.site, self.unit.origin.clone(), None);
        code.is_pack.set(true);
        code.set_params(form.registers().collect());
        let register =
            |node: u32| form.nodes[node as usize].register().unwrap_or(Reg(code.params().len() as u32 + node));
        let operand = |word: Word| word.as_placeholder().map_or(word, |node| register(node).word()).into();
        let allocs = (0..form.nodes.len() as u32).filter_map(|node| {
            let Object { header, parts, .. } = object(&form, Word::placeholder(node))?;
            Some(Alloc { dst: register(node), header: *header, parts: form.words_in(parts).map(operand).collect() })
        });
        let allocs = Box::<[Alloc]>::from_iter(allocs);
        // Other code may evaluate a pack, and its outline is then all there is.
        allocs.iter().for_each(|it| self.note_stored(it.header, &Words::from_iter(it.parts.iter().map(Operand::word))));
        let mut out = Builder::new(code, Reg((code.params().len() + form.nodes.len()) as u32));
        // A knot may hold itself, and machine code never computes one ahead of demand.
        out.push(Op::Knot(allocs));
        out.end(Exit::Return(operand(form.words[0].get())));
        out.finish(&mut self.runtime.store, 0);
        form.frames[0].block = code;
        self.trace("form", &form);
        guest.packs.borrow_mut().forms.push(self.specializer.register_state(self.runtime, form));
        Some(code)
    }
}
