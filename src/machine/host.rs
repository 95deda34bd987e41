//! The program's standard streams.

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, LineWriter, Read, Write};

pub struct Host {
    pub input: BufReader<Box<dyn Read>>,
    pub output: Box<dyn Write>,
    pub errors: Box<dyn Write>,
}

impl Host {
    pub fn standard() -> Host {
        let output: Box<dyn Write> = match io::stdout() {
            terminal if terminal.is_terminal() => Box::new(LineWriter::new(terminal)),
            pipe => Box::new(BufWriter::new(pipe)),
        };
        Host { input: BufReader::new(Box::new(io::stdin())), output, errors: Box::new(io::stderr()) }
    }

    pub fn at_end(&mut self) -> io::Result<bool> {
        // A prompt must show before the wait for its answer. A failure to write shows at the next write.
        if self.input.buffer().is_empty() {
            let _ = self.output.flush();
        }
        Ok(self.input.fill_buf()?.is_empty())
    }

    /// The next line with its newline, or nothing at the end. Of a longer one, about `max_bytes`.
    pub fn read_line(&mut self, max_bytes: usize) -> io::Result<String> {
        let mut bytes = Vec::new();
        if !self.at_end()? {
            self.input.by_ref().take(max_bytes as u64).read_until(b'\n', &mut bytes)?;
        }
        let ends_mid_character = |bytes: &[u8]| str::from_utf8(bytes).is_err_and(|flaw| flaw.error_len().is_none());
        while ends_mid_character(&bytes) && self.input.by_ref().take(1).read_to_end(&mut bytes)? > 0 {}
        String::from_utf8(bytes).map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not valid UTF-8"))
    }

    /// A line, or a part of a long one, so that lazy input can be of any shape.
    pub fn read_piece(&mut self) -> io::Result<String> {
        self.read_line(4096)
    }
}
