//! The world outside: the standard streams, and the files that the program has open.

use crate::gc::Word;
use hashbrown::{HashMap, HashSet};
use same_file::Handle as Identity;
use smallvec::SmallVec;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, Cursor, IsTerminal, LineWriter, Read, Seek, Write};
use std::mem;

/// About the most text that is read at once, so that lazy input can be of any shape.
pub const PIECE_BYTES: u64 = 4096;
/// Past this many files that are being read lazily, the oldest is read whole, so that descriptors do not run out.
const MAX_LAZY_FILES: usize = 64;

/// The number that the library has for a stream. No two files ever have the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub i64);

impl Handle {
    pub const INPUT: Handle = Handle(0);
    pub const OUTPUT: Handle = Handle(1);
    pub const ERRORS: Handle = Handle(2);

    /// What is no number is taken for a closed handle.
    pub fn of(word: Word) -> Handle {
        Handle(word.as_int().unwrap_or(-1))
    }
}

/// In the order of the library's `IOMode`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    Append,
    ReadWrite,
}

impl Mode {
    pub const ALL: [Mode; 4] = [Mode::Read, Mode::Write, Mode::Append, Mode::ReadWrite];
}

type Reader = BufReader<Box<dyn Read>>;

struct OpenFile {
    reader: Option<Reader>,
    writer: Option<BufWriter<File>>,
    /// The file itself, until it has been read whole.
    file: Option<Identity>,
    /// Whether only lazy text reads it.
    is_lazy: bool,
    /// Why text that was [printed](Host::print) could not be written, until that is reported.
    failure: Option<io::Error>,
}

pub struct Host {
    pub input: Reader,
    pub output: Box<dyn Write>,
    pub errors: Box<dyn Write>,
    pub name: String,
    pub args: Vec<String>,
    files: HashMap<Handle, OpenFile>,
    /// Those whose characters are bytes.
    binary: HashSet<Handle>,
    last: Handle,
    /// What was last read, whose room serves again.
    line: String,
    /// Why text that was [printed](Self::print) to standard output could not be written. Until the run ends, nothing more can.
    failure: Option<io::Error>,
}

fn misuse(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, why)
}

fn ends_mid_character(bytes: &[u8]) -> bool {
    bytes.last().is_some_and(|last| !last.is_ascii())
        && str::from_utf8(bytes).is_err_and(|flaw| flaw.error_len().is_none())
}

impl OpenFile {
    fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.writer.as_mut().map_or(Ok(()), Write::flush), Err)
    }

    /// Reads the rest now, up to a limit, so that the file may change or close.
    fn detach(&mut self, max_bytes: usize) -> io::Result<()> {
        let (Some(reader), Some(_)) = (&mut self.reader, self.file.take()) else { return Ok(()) };
        let mut rest = Vec::new();
        if reader.take(max_bytes as u64).read_to_end(&mut rest)? == max_bytes {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        *reader = BufReader::new(Box::new(Cursor::new(rest)));
        Ok(())
    }
}

impl Host {
    pub fn standard() -> Host {
        let output: Box<dyn Write> = match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(LineWriter::new(terminal)),
            pipe => Box::new(BufWriter::new(pipe)),
        };
        let (input, errors) = (BufReader::new(Box::new(io::stdin()) as Box<dyn Read>), Box::new(io::stderr()));
        let (name, args, files, binary, line) = Default::default();
        Host { input, output, errors, name, args, files, binary, last: Handle::ERRORS, line, failure: None }
    }

    /// Lazy text of a file that is opened for writing is read first, as far as `max_bytes`.
    pub fn open(&mut self, path: &str, mode: Mode, max_bytes: usize) -> io::Result<Handle> {
        let (reads, writes) = (matches!(mode, Mode::Read | Mode::ReadWrite), mode != Mode::Read);
        let file =
            OpenOptions::new().read(reads).write(writes).append(mode == Mode::Append).create(writes).open(path)?;
        let (kind, identity) = (file.metadata()?.file_type(), Identity::from_file(file.try_clone()?)?);
        if kind.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        for other in
            self.files.values_mut().filter(|other| writes && other.is_lazy && other.file.as_ref() == Some(&identity))
        {
            other.detach(max_bytes)?;
        }
        if mode == Mode::Write && kind.is_file() {
            file.set_len(0)?;
        }
        // One that also writes must not read ahead of its position.
        let capacity = if writes { 1 } else { 2 * PIECE_BYTES as usize };
        let reader = reads.then(|| file.try_clone()).transpose()?;
        let reader = reader.map(|file| BufReader::with_capacity(capacity, Box::new(file) as Box<dyn Read>));
        let writer = writes.then(|| BufWriter::new(file));
        self.last.0 += 1;
        self.files.insert(self.last, OpenFile { reader, writer, file: Some(identity), is_lazy: false, failure: None });
        Ok(self.last)
    }

    /// Gives the rest of a stream a handle of its own, which only lazy text reads.
    pub fn hand_over(&mut self, handle: Handle, max_bytes: usize) -> io::Result<Handle> {
        self.reader(handle)?;
        let Some(mut file) = self.files.remove(&handle) else { return Ok(handle) };
        let lazy = Vec::from_iter(self.files.iter().filter(|it| it.1.is_lazy && it.1.file.is_some()).map(|it| *it.0));
        let oldest = lazy.iter().min().filter(|_| lazy.len() >= MAX_LAZY_FILES);
        oldest.and_then(|oldest| self.files.get_mut(oldest)).map_or(Ok(()), |oldest| oldest.detach(max_bytes))?;
        (file.is_lazy, file.writer) = (true, None);
        self.last.0 += 1;
        self.files.insert(self.last, file);
        self.binary.extend(self.binary.contains(&handle).then_some(self.last));
        Ok(self.last)
    }

    pub fn set_binary(&mut self, handle: Handle, is_binary: bool) {
        _ = if is_binary { self.binary.insert(handle) } else { self.binary.remove(&handle) };
    }

    /// A binary handle takes the low byte of a character.
    #[inline]
    pub fn write_char(&mut self, handle: Handle, char: char) -> io::Result<()> {
        if char.is_ascii() || self.binary.contains(&handle) {
            return self.writer(handle)?.write_all(&[char as u8]);
        }
        self.writer(handle)?.write_all(char.encode_utf8(&mut [0; 4]).as_bytes())
    }

    /// Writes to standard output or an open file, and says whether that worked. A failure shows at the handle's next use,
    /// or at the end.
    pub fn print(&mut self, handle: Handle, chars: impl Iterator<Item = char>) -> bool {
        let (is_binary, mut bytes) = (self.binary.contains(&handle), SmallVec::<[u8; 512]>::new());
        for char in chars {
            if char.is_ascii() || is_binary {
                bytes.push(char as u8);
            } else {
                bytes.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
        let Err(why) = self.writer(handle).and_then(|writer| writer.write_all(&bytes)) else { return true };
        *self.files.get_mut(&handle).map_or(&mut self.failure, |file| &mut file.failure) = Some(why);
        false
    }

    pub fn is_open(&self, handle: Handle) -> bool {
        handle <= Handle::ERRORS || self.files.contains_key(&handle)
    }

    /// The standard streams stay open.
    pub fn close(&mut self, handle: Handle) -> io::Result<()> {
        self.binary.remove(&handle);
        self.files.remove(&handle).map_or(Ok(()), |mut file| file.flush())
    }

    pub fn flush_all(&mut self) -> io::Result<()> {
        let files = self.files.values_mut().try_for_each(OpenFile::flush);
        self.failure.take().map_or_else(|| self.output.flush(), Err).and(files)
    }

    #[inline]
    pub fn writer(&mut self, handle: Handle) -> io::Result<&mut dyn Write> {
        match handle {
            Handle::OUTPUT | Handle::ERRORS if let Some(why) = &self.failure => {
                Err(io::Error::new(why.kind(), why.to_string()))
            }
            Handle::OUTPUT => Ok(&mut self.output),
            Handle::ERRORS => self.output.flush().map(|()| &mut self.errors as &mut dyn Write),
            Handle::INPUT => Err(misuse("it is not open for writing")),
            _ => {
                let file = self.files.get_mut(&handle).ok_or_else(|| misuse("its handle is closed"))?;
                file.failure.take().map_or(Ok(()), Err)?;
                Ok(file.writer.as_mut().ok_or_else(|| misuse("it is not open for writing"))?)
            }
        }
    }

    fn reader(&mut self, handle: Handle) -> io::Result<&mut Reader> {
        match handle {
            Handle::INPUT => {
                // A prompt must show before the wait for its answer. A failure to write shows at the next write.
                if self.input.buffer().is_empty() {
                    let _ = self.output.flush();
                }
                Ok(&mut self.input)
            }
            Handle::OUTPUT | Handle::ERRORS => Err(misuse("it is not open for reading")),
            _ => {
                let file = self.files.get_mut(&handle).ok_or_else(|| misuse("its handle is closed"))?;
                file.flush()?;
                file.reader.as_mut().ok_or_else(|| misuse("it is not open for reading"))
            }
        }
    }

    /// The file of a handle, with nothing waiting to be read or written, so that its position is the handle's.
    pub fn file(&mut self, handle: Handle) -> io::Result<&mut File> {
        let open = self.files.get_mut(&handle).ok_or_else(|| misuse("its handle is closed, or is no file's"))?;
        open.flush()?;
        let file = open.file.as_mut().ok_or_else(|| misuse("its handle is closed"))?.as_file_mut();
        if let Some(reader) = &mut open.reader {
            file.seek_relative(-(reader.buffer().len() as i64))?;
            reader.consume(reader.buffer().len());
        }
        Ok(file)
    }

    /// Whether a handle can be read, and whether it can be written.
    pub fn abilities(&mut self, handle: Handle) -> (bool, bool) {
        let of_file = self.files.get(&handle).map(|file| (file.reader.is_some(), file.writer.is_some()));
        of_file.unwrap_or((handle == Handle::INPUT, [Handle::OUTPUT, Handle::ERRORS].contains(&handle)))
    }

    pub fn at_end(&mut self, handle: Handle) -> io::Result<bool> {
        Ok(self.reader(handle)?.fill_buf()?.is_empty())
    }

    /// Whether [`read_line`](Self::read_line) would find all that it needs in the buffer, and what follows a part of a line.
    pub fn has_at_hand(&self, handle: Handle, max_bytes: u64) -> bool {
        let reader = match handle {
            Handle::INPUT => Some(&self.input),
            _ => self.files.get(&handle).and_then(|file| file.reader.as_ref()),
        };
        let buffer = reader.map_or(&[][..], BufReader::buffer);
        buffer.len() > max_bytes as usize + char::MAX_LEN_UTF8 || buffer.contains(&b'\n')
    }

    /// The next line with its newline, or nothing at the end. Of a longer one, about `max_bytes`.
    pub fn read_line(&mut self, handle: Handle, max_bytes: u64) -> io::Result<&str> {
        let mut bytes = mem::take(&mut self.line).into_bytes();
        bytes.clear();
        let (is_binary, reader) = (self.binary.contains(&handle), self.reader(handle)?);
        reader.take(max_bytes).read_until(b'\n', &mut bytes)?;
        self.line = if is_binary {
            bytes.into_iter().map(char::from).collect()
        } else {
            // A piece must not end between the two characters of a line's end.
            if max_bytes > 1 && bytes.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
                reader.read_until(b'\n', &mut bytes)?;
            }
            while ends_mid_character(&bytes) && reader.take(1).read_to_end(&mut bytes)? > 0 {}
            String::from_utf8(bytes).map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not valid UTF-8"))?
        };
        Ok(&self.line)
    }

    /// A line, or a part of a long one.
    pub fn read_piece(&mut self, handle: Handle) -> io::Result<&str> {
        self.read_line(handle, PIECE_BYTES)
    }
}
