//! Finds the passwords in a text, so that they are never shown.
//!
//! This cannot lean on the parser, because the lines that get shown are those with mistakes, and
//! the comments beside them. Once a login has begun, whatever is not known to be harmless is
//! taken for a secret.

use std::ops::Range;

use super::lexer::{Kind, Lexed};
use crate::catalog;
use crate::diagnostic::closest;
use crate::plan::url;

pub(super) const MASK: &str = "********";

const USER_KEYWORDS: [&str; 4] = ["USERID", "MININGUSER", "ASMUSER", "FETCHUSERID"];
const PASSWORD_KEYWORDS: [&str; 5] =
    ["PASSWORD", "MININGPASSWORD", "ASMPASSWORD", "DECRYPTPASSWORD", "DEFAULTUSERPASSWORD"];
const PASSWORD_ABBREVIATIONS: [&str; 5] = ["PASS", "PASSWD", "PSWD", "PWD", "PW"];

/// Stretches of a text, in order and apart.
pub(super) struct Secrets(Vec<Range<usize>>);

impl Secrets {
    pub fn new(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        Self(ranges)
    }

    pub fn into_ranges(self) -> Vec<Range<usize>> {
        self.0
    }

    /// The parts of `range` that are secret.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.0.partition_point(|secret| secret.end <= range.start);
        let overlapping = self.0[first..].iter().take_while(move |secret| secret.start < range.end);
        overlapping.map(move |secret| secret.start.max(range.start)..secret.end.min(range.end))
    }

    pub fn mask(&self, text: &str, range: Range<usize>, cover: impl Fn(&str) -> String) -> String {
        let mut masked = String::new();
        let mut done = range.start;
        for secret in self.within(range.clone()) {
            masked += &text[done..secret.start];
            masked += &cover(&text[secret.clone()]);
            done = secret.end;
        }
        masked + &text[done..range.end]
    }
}

/// What the next word is taken for.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Anything,
    User,
    Password,
    /// An option of the login, or else a secret.
    Option,
    /// The name of a variable in SETENV.
    Variable,
}

pub(super) fn find(text: &str) -> Secrets {
    let mut found = Vec::new();
    let mut expect = Expect::Anything;
    let mut line_start = 0;
    for line in text.split('\n') {
        let in_text = |range: Range<usize>| line_start + range.start..line_start + range.end;
        found.extend(url::secrets_in_line(line).into_iter().map(in_text));
        expect = scan_line(line, expect, |range| found.push(in_text(range)));
        line_start += line.len() + 1;
    }
    Secrets::new(found)
}

/// Returns what to expect on the next line.
fn scan_line(line: &str, carried: Expect, mut hide: impl FnMut(Range<usize>)) -> Expect {
    let mut expect = carried;
    let mut before_comment = None;
    let mut is_joined = carried != Expect::Anything;
    let mut names_database = false;
    let mut end = 0;
    while let Some(range) = next_word(line, end, expect) {
        let is_first = end == 0;
        end = range.end;
        let (word, rest) = (&line[range.clone()], &line[end..]);
        if word.starts_with("--") && (expect != Expect::Password || word == "--") {
            before_comment.get_or_insert(expect);
            expect = Expect::Anything;
            end = range.start + word.bytes().take_while(|byte| *byte == b'-').count();
            continue;
        }
        if before_comment.is_none() {
            is_joined = word == "&";
        }
        names_database |= ["SOURCEDB", "TARGETDB"].iter().any(|db| db.eq_ignore_ascii_case(word));
        expect = match expect {
            _ if word == "&" => expect,
            // A PASSWORD with nothing after it must not swallow the next statement.
            Expect::Password
                if !(is_first && (word.starts_with(')') || catalog::parameter(word).is_some())) =>
            {
                hide(range);
                Expect::Option
            }
            Expect::User | Expect::Option if is_password_keyword(word) => Expect::Password,
            Expect::User => {
                // Oracle's tools write a login as `user/password@database`.
                let user = &word[..word.rfind('@').unwrap_or(word.len())];
                if let Some(slash) = user.find('/') {
                    hide(range.start + slash + 1..range.start + user.len());
                }
                Expect::Option
            }
            Expect::Variable if names_a_secret(word) => Expect::Password,
            Expect::Option if !is_keyword(word) => {
                hide(range);
                Expect::Option
            }
            _ => opened_by(word, rest, is_first || names_database),
        };
    }
    match before_comment.unwrap_or(expect) {
        Expect::Password => Expect::Password,
        unfinished if is_joined || line.trim_end().ends_with(',') => unfinished,
        _ => Expect::Anything,
    }
}

/// What follows `word` outside a login.
fn opened_by(word: &str, rest: &str, may_assign: bool) -> Expect {
    let next = rest.trim_start().chars().next();
    // A column may be called `password` or `userid`, but then a mark comes after it.
    let is_column = next.is_some_and(|mark| ",)=<>;".contains(mark));
    let is_assignment = may_assign && rest.starts_with('=');
    if word.eq_ignore_ascii_case("SETENV") {
        Expect::Variable
    } else if (!is_column || is_assignment) && is_password_keyword(word) {
        Expect::Password
    } else if !is_column && resembles(word, &USER_KEYWORDS) {
        Expect::User
    } else {
        Expect::Anything
    }
}

/// The next word of `line` from `start` on. A password may hold any mark but a blank or a comma.
fn next_word(line: &str, start: usize, expect: Expect) -> Option<Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || c == ',';
    let is_mark = |c: char| is_gap(c) || "(){}=;".contains(c);
    let start = match expect {
        Expect::Password => {
            let rest = line[start..].trim_start_matches(is_gap);
            line.len() - rest.strip_prefix('=').unwrap_or(rest).trim_start().len()
        }
        _ => start + line[start..].find(|c| !is_mark(c))?,
    };
    let rest = &line[start..];
    let first = rest.chars().next()?;
    let quoted = match expect {
        Expect::Password if "'\"".contains(first) => rest.rfind(first).filter(|close| *close > 0),
        _ => Some(0),
    };
    let from = quoted.unwrap_or(rest.len());
    let length =
        rest[from..].find(|c| if expect == Expect::Password { is_gap(c) } else { is_mark(c) });
    Some(start..start + length.map_or(rest.len(), |length| from + length).max(first.len_utf8()))
}

fn is_password_keyword(word: &str) -> bool {
    let word = word.trim_end_matches(':');
    PASSWORD_ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word))
        || resembles(word, &PASSWORD_KEYWORDS)
}

/// Whether `word` is one of `keywords`, or a misspelling of one that is no keyword itself.
fn resembles(word: &str, keywords: &[&str]) -> bool {
    // Nearly every word of a file comes by here, so rule most out before measuring distances.
    let has = |letter: u8| word.bytes().any(|byte| byte.eq_ignore_ascii_case(&letter));
    let is_candidate = (5..24).contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && [b's', b'r', b'd', b'u', b'w'].into_iter().filter(|letter| has(*letter)).count() >= 3;
    is_candidate
        && closest(word, keywords.iter().copied()).is_some_and(|meant| {
            let is_longer_word = word.len() > meant.len() + 1;
            meant.eq_ignore_ascii_case(word) || !is_longer_word && !is_keyword(word)
        })
}

fn is_keyword(word: &str) -> bool {
    catalog::parameter(word).is_some() || catalog::is_option(word)
}

/// Whether a variable or a macro of this name is likely to hold a password.
pub(super) fn names_a_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["PASS", "PW", "SECRET"].iter().any(|part| name.contains(part))
}

/// The words inside the brackets of every macro call in a file, commented-out calls included.
pub(super) fn macro_arguments<'a>(
    text: &'a str,
    file: &'a Lexed,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut depth = 0usize;
    let in_calls = file.tokens.windows(2).filter_map(move |pair| {
        match (pair[0].kind, pair[1].kind) {
            (Kind::MacroName, Kind::Open) => depth += 1,
            (_, Kind::Open) if depth > 0 => depth += 1,
            (_, Kind::Close) => depth = depth.saturating_sub(1),
            (_, Kind::Word | Kind::Literal) if depth > 0 => return Some(pair[1].span.range()),
            _ => {}
        }
        None
    });
    let in_comments = file.comments.iter().filter_map(|comment| {
        let name = comment.start + text[comment.clone()].find('#')?;
        Some(name + text[name..comment.end].find('(')? + 1..comment.end)
    });
    in_calls.chain(in_comments)
}
