//! Small pieces of messages.

/// `1 field`, `2 fields`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (name.chars().count() / 3).clamp(1, 3);
    let is_word = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
    candidates
        .into_iter()
        .filter(|candidate| is_word(candidate) == is_word(name) && candidate.len().abs_diff(name.len()) <= 3)
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate))
        .filter(|&(distance, _)| 0 < distance && distance <= tolerance && distance < name.chars().count())
        .min()
        .map(|(_, candidate)| candidate)
}
