//! Exceptions. The frame of a handler is as virtual as any other.
//!
//! A failure that is known, under a handler that is known, is a jump. For all other failures a block is given a
//! *rescue*: a hole for the handler's state, which is filled only if one happens.

use super::graph::Nodes;
use super::{Evaluator, Step};
use crate::code::{BlockRef, Role};
use crate::gc::{Kind, Word};
use crate::lang::core::Span;
use crate::runtime::Failure;
use crate::runtime::effects::Effects;
use crate::runtime::primitives::NIL;
use crate::specialize::state::{Frame, FrameId, State, Words};

/// Where a failure goes from here.
#[derive(Clone, PartialEq)]
struct Handler {
    /// The frames that stay, and the top one of them.
    height: usize,
    below: Option<FrameId>,
    /// The frame that goes on top of those.
    target: Option<(BlockRef, Words)>,
    /// The thunks on the way that other code can reach.
    public: Words,
}

/// A rescue that has been made, and what it depends on.
struct Pad {
    block: BlockRef,
    handler: Handler,
    abandoned: Words,
    nodes: Nodes,
}

#[derive(Default)]
pub struct Rescue {
    /// That of the block being copied, until its exit.
    pub copied: Option<BlockRef>,
    /// Whether closed work is being done here because it is known to fail.
    pub is_awaited: bool,
    pad: Option<Pad>,
}

impl Evaluator<'_> {
    /// Notes that a virtual array is not what it was.
    pub fn note_change(&mut self, array: Word) {
        self.rescue.pad.take_if(|pad| pad.nodes.contains(&array));
    }

    /// Notes an escape or an effect, which a rescue made before it would do again, or miss.
    #[inline]
    pub fn outdate_rescue(&mut self) {
        self.rescue.pad = None;
    }

    /// Whether a frame on the stack catches.
    pub fn is_under_handler(&self) -> bool {
        let effects = &self.runtime.effects;
        self.runtime.program.has_handlers()
            && (self.rescue.copied.is_some() || self.stack.iter().any(|it| effects.catches(it.block)))
    }

    /// The rescue of a frame, with its parameters.
    fn rescue_of(&self, frame: &Frame) -> Option<(BlockRef, Words)> {
        let (rescue, words) = (frame.block.rescue.get()?, self.graph.slice(&frame.words));
        let params = &frame.block.params()[frame.block.params().len() - words.len()..];
        let saved = |reg| params.iter().position(|param| param == reg).map(|at| words[at]);
        Some((rescue, rescue.params()[1..].iter().map(saved).collect::<Option<_>>()?))
    }

    /// With no handler in sight, the thunks on the way must still be left to raise again, and the stores done.
    fn handler(&self) -> Option<Handler> {
        let effects = Some(&self.runtime.effects).filter(|_| self.runtime.program.has_handlers())?;
        let catching = self.stack.iter().rposition(|frame| effects.catches(frame.block));
        let (height, target) = match (self.rescue.copied, catching) {
            (Some(rescue), _) => (self.stack.len(), Some((rescue, self.loaded(&rescue.params()[1..])))),
            (_, Some(height)) => (height, self.rescue_of(&self.stack[height])),
            _ => (0, Some((effects.raise_now, Words::new()))),
        };
        let is_public = |&thunk: &Word| self.graph.virtual_object(thunk).is_none_or(|object| object.home.is_some());
        let public: Words = self.thunks_above(height).filter(is_public).collect();
        let below = self.stack[..height].last().map(|frame| frame.id);
        (self.is_under_handler() || !public.is_empty() || self.has_pending_stores()).then_some(Handler {
            height,
            below,
            target,
            public,
        })
    }

    fn thunks_above(&self, height: usize) -> impl Iterator<Item = Word> + '_ {
        self.stack[height..].iter().filter_map(|frame| self.updated_by(frame))
    }

    /// The stack that a raise is returned to, and the thunks that it abandons first.
    fn unwound(&mut self, handler: &Handler) -> (Vec<Frame>, Words) {
        let mut frames = self.stack[..handler.height].to_vec();
        frames.extend(handler.target.clone().map(|(block, words)| self.frame(block, words)));
        let roots = [&self.saved_words(&frames, false), self.graph.slice(&self.contents)].concat();
        let (_, reached) = self.graph.reach(&roots, |_| true);
        let is_needed = |thunk: &Word| handler.public.contains(thunk) || self.graph.met(*thunk, reached);
        let abandoned: Words = self.thunks_above(handler.height).filter(is_needed).collect();
        frames.extend(abandoned.iter().map(|&thunk| self.frame(self.runtime.effects.abandon, [thunk])));
        (frames, abandoned)
    }

    /// The rescue for code that is written now, if it needs one.
    pub fn pad(&mut self) -> Option<BlockRef> {
        let handler = self.handler()?;
        let is_open =
            |&thunk: &Word| self.graph.resolve(thunk) == thunk && self.graph.kind(thunk) == Some(Kind::Blackhole);
        if let Some(pad) =
            self.rescue.pad.as_ref().filter(|it| it.handler == handler && it.abandoned.iter().all(is_open))
        {
            return Some(pad.block);
        }
        let ((mut frames, abandoned), result) = (self.unwound(&handler), self.out.fresh());
        let raised = self.graph.unknown(result, true);
        frames.push(self.frame(self.runtime.stubs.force, [raised]));
        let (snapshot, block) = (self.snapshot_with_contents(&frames), self.block(Role::Then, self.site));
        self.attach(block, Some(result), State { path: self.path.clone(), ..snapshot.state });
        self.unit.has_effects.set(true);
        self.rescue.pad = Some(Pad { block, handler, abandoned, nodes: snapshot.origins });
        Some(block)
    }

    /// Comes before an operation that may fail. A block has one rescue, so it may start another.
    #[inline]
    pub fn guard_failures(&mut self) {
        if !self.runtime.program.has_handlers() {
            return;
        }
        let pad = self.pad();
        if self.out.current().rescue.get() != pad {
            if !self.out.is_blank() {
                self.end_block_after_effect();
            }
            self.out.current().rescue.set(pad);
        }
    }

    /// Provides for a branch that has no default. Right under a handler, as the choice of one is, no match is as likely
    /// as any, and so gets an arm.
    pub fn arm_for_no_match(&mut self, subject: Word, span: Span) -> Option<BlockRef> {
        let Effects { handler, unmatched, .. } = self.runtime.effects;
        if self.rescue.copied.is_some() || self.stack.last().is_none_or(|frame| frame.block != handler) {
            self.guard_failures();
            return None;
        }
        Some(self.continuation(Role::Inner, unmatched, Words::from_slice(&[Word::small(span.to_site()), subject])))
    }

    /// `K[handler[E[raise r]]] = K[r]`, if the handler is known.
    pub fn raise(&mut self, raised: impl FnOnce(&mut Self) -> Word) -> Option<Step> {
        self.ahead.has_failed = true;
        (self.ahead.speculation.is_none() && self.is_under_handler()).then_some(())?;
        let handler = self.handler().filter(|handler| self.search.is_none() || handler.public.is_empty())?;
        let raised = raised(self);
        self.rescue.is_awaited = false;
        (self.stack, self.rescue.copied) = (self.unwound(&handler).0, None);
        Some(Step::Return(raised))
    }

    /// The same for one of the machine's own failures.
    pub fn fail(&mut self, kind: Failure, span: Span, message: impl FnOnce(&mut Self) -> Word) -> Option<Step> {
        self.raise(|this| {
            let fields = [Word::small(kind as i64), Word::small(this.blame(span).to_site()), message(this), NIL];
            this.make(this.runtime.effects.failure, &fields)
        })
    }
}
