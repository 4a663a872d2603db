//! The expressions in a `CREATE INDEX` statement, which SQLite's pragmas do not give.

/// The text of each indexed term, without its direction, and of the WHERE clause.
#[derive(Debug, Default, PartialEq)]
pub struct IndexSql {
    pub terms: Vec<String>,
    pub condition: Option<String>,
}

impl IndexSql {
    /// `sql` is a statement that SQLite has accepted.
    pub fn split(sql: &str) -> Self {
        let (mut terms, mut piece) = (Vec::new(), String::new());
        let (mut depth, mut is_past_terms) = (0, false);
        let mut rest = sql;
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest));
            depth += i32::from(token == "(") - i32::from(token == ")");
            match (token, depth) {
                _ if token.starts_with("--") || token.starts_with("/*") => piece.push(' '),
                _ if is_past_terms => piece.push_str(token),
                ("(", 1) => piece.clear(),
                (",", 1) | (")", 0) => {
                    terms.push(without_direction(std::mem::take(&mut piece).trim()).to_owned());
                    is_past_terms = token == ")";
                }
                _ => piece.push_str(token),
            }
        }
        let condition =
            piece.trim().get("WHERE".len()..).map(|condition| condition.trim().to_owned());
        Self { terms, condition }
    }
}

/// A quoted run, a comment or one character. A doubled quote is two runs, which comes to the same.
fn token_length(text: &str) -> usize {
    let delimiters = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    match delimiters.into_iter().find(|(open, _)| text.starts_with(open)) {
        Some((open, close)) => {
            text[open.len()..].find(close).map_or(text.len(), |at| open.len() + at + close.len())
        }
        None => text.ceil_char_boundary(1),
    }
}

fn without_direction(term: &str) -> &str {
    let word_start = term.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
    let (head, word) = term.split_at(word_start);
    if !head.is_empty() && matches!(&*word.to_uppercase(), "ASC" | "DESC") {
        head.trim_end()
    } else {
        term
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_commas_in_quotes_and_comments_do_not_split() {
        let sql = "CREATE UNIQUE INDEX \"a(\" ON [t,] (replace(x, ')', ',')DESC /* , */, y_desc -- )\n) where (z > 0)";
        let expected = IndexSql {
            terms: vec!["replace(x, ')', ',')".to_owned(), "y_desc".to_owned()],
            condition: Some("(z > 0)".to_owned()),
        };
        assert_eq!(IndexSql::split(sql), expected);
        assert_eq!(IndexSql::split("CREATE UNIQUE INDEX i ON t (x)").condition, None);
    }
}
