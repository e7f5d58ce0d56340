//! A position in text, from which small grammars read forwards.

use std::ops::RangeInclusive;

use crate::chars::{is_letter, is_letter_or_digit};

/// A method that returns `None` leaves the cursor where it was.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn at(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn previous(&self) -> Option<char> {
        self.before().chars().next_back()
    }

    pub fn sees(&self, test: impl FnOnce(char) -> bool) -> bool {
        self.peek().is_some_and(test)
    }

    pub fn sees_digit(&self) -> bool {
        self.sees(|c| c.is_ascii_digit())
    }

    pub fn follows(&self, test: impl FnOnce(char) -> bool) -> bool {
        self.previous().is_some_and(test)
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    /// Runs `read`, and moves only if it succeeds.
    #[inline]
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let result = read(&mut ahead)?;
        *self = ahead;
        Some(result)
    }

    /// Runs `read` without moving.
    pub fn look<T>(mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        read(&mut self)
    }

    #[inline]
    pub fn eat(&mut self, literal: &str) -> Option<&'a str> {
        let rest = &self.text.as_bytes()[self.at..];
        // Tables are searched with this, and nearly every row fails on its first byte.
        (rest.first() == literal.as_bytes().first() && rest.starts_with(literal.as_bytes()))
            .then(|| self.advance(literal.len()))
    }

    pub fn eat_ignoring_case(&mut self, literal: &str) -> Option<&'a str> {
        self.rest().get(..literal.len())?.eq_ignore_ascii_case(literal).then(|| self.advance(literal.len()))
    }

    /// Takes the first of `literals` that stands here.
    #[inline]
    pub fn eat_any(&mut self, literals: &[&str]) -> Option<&'a str> {
        literals.iter().find_map(|literal| self.eat(literal))
    }

    /// Takes `literal` unless it is only the start of a longer word.
    pub fn eat_whole(&mut self, literal: &str) -> Option<&'a str> {
        self.attempt(|c| c.eat(literal).filter(|_| !(c.follows(is_letter) && c.sees(is_letter_or_digit))))
    }

    /// Takes one character of `set`.
    #[inline]
    pub fn one_of(&mut self, set: &str) -> Option<char> {
        let c = self.peek().filter(|&c| set.chars().any(|member| member == c))?;
        self.at += c.len_utf8();
        Some(c)
    }

    /// Takes a space if there is one.
    #[inline]
    pub fn space(&mut self) -> bool {
        self.eat(" ").is_some()
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        self.advance(rest.find(|c| !test(c)).unwrap_or(rest.len()))
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(is_letter)
    }

    /// Takes a whole run of digits, if its length is in `lengths`.
    #[inline]
    pub fn digits(&mut self, lengths: RangeInclusive<usize>) -> Option<&'a str> {
        let length = self.rest().bytes().take(lengths.end().saturating_add(1)).take_while(u8::is_ascii_digit).count();
        lengths.contains(&length).then(|| self.advance(length))
    }

    /// As [`Self::digits`], if the value is in `values`.
    #[inline]
    pub fn value(&mut self, lengths: RangeInclusive<usize>, values: RangeInclusive<u64>) -> Option<u64> {
        self.attempt(|c| c.digits(lengths)?.parse().ok().filter(|value| values.contains(value)))
    }

    /// Whether any of the next `bytes` passes `test`: a quick way to rule a grammar out.
    pub fn nears(&self, bytes: usize, test: impl Fn(u8) -> bool) -> bool {
        self.rest().bytes().take(bytes).any(test)
    }

    /// Succeeds unless a letter or digit follows.
    pub fn word_end(&self) -> Option<()> {
        (!self.sees(is_letter_or_digit)).then_some(())
    }

    /// The word that ends here or one space back.
    pub fn previous_word(&self) -> &'a str {
        let before = self.before().strip_suffix(' ').unwrap_or(self.before());
        &before[before.trim_end_matches(is_letter).len()..]
    }

    /// The word that starts here or one space on.
    pub fn next_word(&self) -> &'a str {
        self.look(|c| {
            c.space();
            c.word()
        })
    }
}

/// Turns a condition into something that `?` can leave on.
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
