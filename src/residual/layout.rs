//! Breaks text into lines: a group goes on one line if it fits, and otherwise breaks at each of its own breaks.

const WIDTH: usize = 100;
/// No margin lies further right, or the text of a deep nest would grow with the square of its depth.
const LAST_MARGIN: usize = 100;
/// A block that starts this far right may have no margin of its own for what is inside it, so it gets braces.
const BRACED_FROM: usize = LAST_MARGIN - 8;

enum Piece {
    Text(String),
    /// A brace or a semicolon, which is left out where the indentation says the same.
    Punctuation(&'static str),
    /// A space, or a new line at the group's margin and this much further.
    Break(usize),
    /// A group, whose margin is the column where it starts, and its width on one line.
    Open(usize),
    Close,
}

#[derive(Default)]
pub struct Layout {
    pieces: Vec<Piece>,
    /// The width of all the pieces on one line.
    width: usize,
    /// The groups that are open: the index of each, and the width before it.
    open: Vec<(usize, usize)>,
}

impl Layout {
    pub fn text(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.width += text.chars().count();
        self.pieces.push(Piece::Text(text));
    }

    /// For the block that the innermost group is, if that is too deep to be shown by indentation.
    pub fn punctuation(&mut self, text: &'static str) {
        self.pieces.push(Piece::Punctuation(text));
    }

    pub fn soft_break(&mut self, indent: usize) {
        self.width += 1;
        self.pieces.push(Piece::Break(indent));
    }

    /// A break that no group around it can fit on one line.
    pub fn hard_break(&mut self, indent: usize) {
        self.width += WIDTH + 1;
        self.pieces.push(Piece::Break(indent));
    }

    pub fn open(&mut self) {
        self.open.push((self.pieces.len(), self.width));
        self.pieces.push(Piece::Open(0));
    }

    pub fn close(&mut self) {
        if let Some((index, before)) = self.open.pop() {
            self.pieces[index] = Piece::Open(self.width - before);
            self.pieces.push(Piece::Close);
        }
    }

    /// A break outside every group always starts a line.
    pub fn finish(self) -> String {
        let (mut text, mut column) = (String::new(), 0);
        let mut groups: Vec<(usize, bool)> = Vec::new();
        for piece in self.pieces {
            match (piece, groups.last().copied().unwrap_or((0, false))) {
                (Piece::Text(piece), _) => {
                    column += piece.chars().count();
                    text += &piece;
                }
                (Piece::Punctuation(piece), (BRACED_FROM.., _)) => {
                    column += piece.len();
                    text += piece;
                }
                (Piece::Punctuation(_), _) => {}
                (Piece::Break(_), (_, true)) => {
                    column += 1;
                    text.push(' ');
                }
                (Piece::Break(indent), (margin, false)) => {
                    column = margin + indent;
                    text.push('\n');
                    text.extend(std::iter::repeat_n(' ', column));
                }
                // However deep it lies, a group has half a line to itself.
                (Piece::Open(width), _) => {
                    groups.push((column.min(LAST_MARGIN), column.min(WIDTH / 2) + width <= WIDTH))
                }
                (Piece::Close, _) => _ = groups.pop(),
            }
        }
        text
    }
}
