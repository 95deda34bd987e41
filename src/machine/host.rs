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

    /// The next line with its newline, or nothing at the end.
    pub fn read_line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        if !self.at_end()? {
            self.input.read_line(&mut line)?;
        }
        Ok(line)
    }
}
