//! Names that are bound for a while, each with what a stage knows of it.

use hashbrown::HashMap;

pub struct Locals<'a, T> {
    visible: HashMap<&'a str, T>,
    /// Each name bound, with what it shadowed.
    trail: Vec<(&'a str, Option<T>)>,
}

/// How much was bound at some time.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<T> Default for Locals<'_, T> {
    fn default() -> Self {
        Locals { visible: HashMap::new(), trail: Vec::new() }
    }
}

impl<'a, T> Locals<'a, T> {
    pub fn bind(&mut self, name: &'a str, meaning: T) {
        self.trail.push((name, self.visible.insert(name, meaning)));
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.visible.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.visible.keys().copied()
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    /// Forgets what has been bound since.
    pub fn restore(&mut self, mark: Mark) {
        for (name, shadowed) in self.trail.drain(mark.0..).rev() {
            match shadowed {
                Some(meaning) => self.visible.insert(name, meaning),
                None => self.visible.remove(name),
            };
        }
    }
}
