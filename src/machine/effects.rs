//! The primitives that only the machine performs.

use super::Machine;
use super::host::{Handle, Mode, PIECE_BYTES};
use crate::gc::Word;
use crate::lang::core::{ConId, Span};
use crate::lang::prim::Prim;
use crate::native::abi::NO_HANDLE;
use crate::runtime::primitives::{UNIT, read_list, read_text, tag, truth};
use crate::runtime::{Fault, Outcome, Sharing};
use crate::specialize::Specializer;
use cpu_time::ProcessTime;
use std::io::{self, ErrorKind, Seek, SeekFrom};
use std::path::Path;

/// What [`Prim::Host`] can be asked, in the order of the library's `Request`.
#[derive(Clone, Copy)]
enum Request {
    Arguments,
    Environment,
    ProgramName,
    Open,
    Close,
    Flush,
    IsOpen,
    AtEnd,
    ReadChar,
    ReadPiece,
    /// The same, packed for [`Prim::Decode`], and with whether it ends the line, whose newline is then left out.
    ReadPacked,
    HandOver,
    Abilities,
    /// Of a handle, the number of a `SeekMode` and an offset. It gives the new position.
    Seek,
    Size,
    Binary,
    Textual,
    /// In nanoseconds.
    ProcessorTime,
}

impl Request {
    const ALL: [Request; 18] = {
        use Request::*;
        [
            Arguments,
            Environment,
            ProgramName,
            Open,
            Close,
            Flush,
            IsOpen,
            AtEnd,
            ReadChar,
            ReadPiece,
            ReadPacked,
            HandOver,
            Abilities,
            Seek,
            Size,
            Binary,
            Textual,
            ProcessorTime,
        ]
    };

    fn numbered(number: Word) -> Option<Request> {
        Request::ALL.get(number.as_int()? as usize).copied()
    }
}

/// The kinds of refusal, in the order of the library's `IOErrorType`. Any other comes after them.
const REFUSALS: [ErrorKind; 5] = {
    use ErrorKind::*;
    [UnexpectedEof, NotFound, AlreadyExists, PermissionDenied, Unsupported]
};

impl Machine {
    /// Any primitive but a comparison.
    #[inline(never)]
    pub fn primitive(&mut self, prim: Prim, a: Word, b: Word, span: Span) -> Outcome<Word> {
        match prim {
            Prim::Error => Err(Fault::error(read_text(b), Span::from_site(a.as_int().unwrap_or(0)))),
            Prim::Raise => Err(Box::new(Fault::Raised(self.runtime.root(a)))),
            Prim::Trace => {
                let _ = self.host.writer(Handle::ERRORS).and_then(|errors| writeln!(errors, "{}", read_text(a)));
                Ok(UNIT)
            }
            Prim::PutChar => self.put_char(a, b, span),
            Prim::Host => {
                let request = Request::numbered(a).ok_or_else(|| Fault::error("the host has no such request", span))?;
                self.native.context.printed_handle.set(NO_HANDLE);
                self.answer(request, b).or_else(|why| self.refusal(b, why, span))
            }
            Prim::Copy => self.runtime.copy_array(a, span),
            Prim::Specialize => {
                if self.runtime.options.sharing != Sharing::Lazy && a.is_closure() {
                    self.specializer.request(&mut self.runtime, a);
                }
                Ok(a)
            }
            Prim::Dynamic | Prim::Freeze => Ok(a),
            Prim::Later | Prim::Transition => Ok(Specializer::age(&mut self.runtime, prim, a, b)),
            _ => self.runtime.pure_primitive(prim, a, b).map_err(|problem| self.runtime.explain(problem, span)),
        }
    }

    /// [`Prim::Host`], if it only takes input from a buffer. That neither waits nor ends the run, so machine code can
    /// ask for it. Any other request is left undone.
    #[inline(never)]
    pub(super) fn answer_at_hand(&mut self, number: Word, handle: Word) -> Option<Word> {
        let request = Request::numbered(number)?;
        let wanted = match request {
            Request::AtEnd | Request::ReadChar => 1,
            Request::ReadPiece | Request::ReadPacked => PIECE_BYTES,
            _ => return None,
        };
        let is_at_hand = self.host.has_at_hand(Handle::of(handle), wanted);
        is_at_hand.then(|| self.answer(request, handle).unwrap_or_else(|why| self.worded(&why)))
    }

    #[inline]
    fn put_char(&mut self, handle: Word, item: Word, span: Span) -> Outcome<Word> {
        let mistake = || format!("expected a string, but found a list with {} in it", self.runtime.describe(item));
        let char = item.as_char().ok_or_else(|| Fault::error(mistake(), span))?;
        match self.host.write_char(Handle::of(handle), char) {
            // What goes to standard error must show at once.
            Ok(()) if Handle::of(handle) == Handle::ERRORS => Ok(UNIT),
            Ok(()) => {
                self.native.context.printed_handle.set(handle);
                Ok(UNIT)
            }
            Err(why) => self.refusal(handle, why, span),
        }
    }

    /// Most are for the library to raise. Some end the run instead.
    #[cold]
    fn refusal(&mut self, handle: Word, why: io::Error, span: Span) -> Outcome<Word> {
        let is_standard = [Handle::OUTPUT, Handle::ERRORS].map(|it| Word::small(it.0)).contains(&handle);
        match why.kind() {
            ErrorKind::OutOfMemory => return Err(self.runtime.out_of_memory(span)),
            kind if is_standard && kind != ErrorKind::Unsupported => return Err(Box::new(Fault::Output(why))),
            // A wait for input that the interrupt flag has cut short is no error of the input's.
            _ if handle == Word::small(Handle::INPUT.0) => self.check_interrupt()?,
            _ => {}
        }
        Ok(self.worded(&why))
    }

    /// The pair of a refusal's kind and its words.
    #[cold]
    fn worded(&mut self, why: &io::Error) -> Word {
        let kind = REFUSALS.iter().position(|&kind| kind == why.kind()).unwrap_or(REFUSALS.len());
        let words = self.runtime.text(&why.to_string());
        self.pair(Word::small(kind as i64), words)
    }

    fn pair(&mut self, first: Word, second: Word) -> Word {
        self.runtime.heap.con(tag(ConId::PAIR), &[first, second])
    }

    fn answer(&mut self, request: Request, argument: Word) -> io::Result<Word> {
        let answer = self.request(request, argument)?;
        Ok(self.runtime.heap.object_of(self.runtime.effects.pure, &[answer]))
    }

    fn request(&mut self, request: Request, argument: Word) -> io::Result<Word> {
        let (handle, room) = (Handle::of(argument), self.runtime.options.max_memory);
        Ok(match request {
            Request::Arguments => {
                let args: Vec<_> = self.host.args.iter().map(|arg| self.runtime.text(arg)).collect();
                self.runtime.list(args.into_iter())
            }
            Request::Environment => {
                let entries = std::env::vars_os().map(|(name, value)| {
                    let [name, value] = [name, value].map(|part| self.runtime.text(&part.to_string_lossy()));
                    self.pair(name, value)
                });
                let entries: Vec<_> = entries.collect();
                self.runtime.list(entries.into_iter())
            }
            Request::ProgramName => {
                self.runtime.text(&Path::new(&self.host.name).file_name().unwrap_or_default().to_string_lossy())
            }
            // The first character is the number of the mode, and the rest are the path.
            Request::Open => {
                let text = read_text(argument);
                let mut chars = text.chars();
                let mode = chars.next().and_then(|mode| Mode::ALL.get(mode as usize)).ok_or(ErrorKind::InvalidInput)?;
                Word::small(self.host.open(chars.as_str(), *mode, room)?.0)
            }
            Request::Close => self.host.close(handle).map(|()| UNIT)?,
            Request::Flush => self.host.writer(handle)?.flush().map(|()| UNIT)?,
            Request::IsOpen => truth(self.host.is_open(handle)),
            Request::AtEnd => truth(self.host.at_end(handle)?),
            Request::ReadChar => self.runtime.text(self.host.read_line(handle, 1)?),
            Request::ReadPiece => self.runtime.text(self.host.read_piece(handle)?),
            Request::ReadPacked => {
                let piece = self.host.read_piece(handle)?;
                let line = piece.strip_suffix("\r\n").or_else(|| piece.strip_suffix('\n'));
                let packed = self.runtime.heap.bytes(line.unwrap_or(piece).as_bytes()).word();
                let is_last = line.is_some() || self.host.at_end(handle)?;
                self.pair(packed, truth(is_last))
            }
            Request::HandOver => Word::small(self.host.hand_over(handle, room)?.0),
            Request::Abilities => {
                let (reads, writes) = self.host.abilities(handle);
                self.pair(truth(reads), truth(writes))
            }
            Request::Seek => {
                let numbers: Option<Vec<i64>> = read_list(argument).map(Word::as_int).collect();
                let Some(&[handle, mode, offset]) = numbers.as_deref() else {
                    return Err(ErrorKind::InvalidInput.into());
                };
                let target = match mode {
                    0 => SeekFrom::Start(offset.try_into().map_err(|_| ErrorKind::InvalidInput)?),
                    1 => SeekFrom::Current(offset),
                    _ => SeekFrom::End(offset),
                };
                Word::small(self.host.file(Handle(handle))?.seek(target)? as i64)
            }
            Request::Binary | Request::Textual => {
                self.host.set_binary(handle, matches!(request, Request::Binary));
                UNIT
            }
            Request::ProcessorTime => Word::small(ProcessTime::try_now()?.as_duration().as_nanos() as i64),
            Request::Size => Word::small(self.host.file(handle)?.metadata()?.len() as i64),
        })
    }
}
