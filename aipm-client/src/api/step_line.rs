//! A step as one line of words: `type City 'New York' key=enter`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::{take_till1, take_while1};
use nom::character::complete::{char, multispace0, multispace1, satisfy};
use nom::combinator::{all_consuming, not, opt, value};
use nom::multi::{fold_many0, separated_list0};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::Step;
use super::step::{INTENTS, in_english};
use crate::{Error, ErrorKind, Result};

impl FromStr for Step {
    type Err = Error;

    /// Reads a step from a line: its intent, the values that the intent takes first, and then any
    /// other argument as `name=value`.
    ///
    /// | line | its values are |
    /// |---|---|
    /// | `click NAME`, and the other actions on an element | `name_contains` |
    /// | `type NAME TEXT` | `name_contains`, `text` |
    /// | `select NAME OPTION` | `name_contains`, `option` |
    /// | `keys TEXT` | `text` |
    /// | `press KEY`, which is the intent `keys` | `key` |
    /// | `wait TEXT` | `text_contains` |
    /// | `read REGEX` | `grep` |
    /// | `find NAME` | `name_contains` |
    /// | `launch APP FILE` | `app`, `open` |
    ///
    /// A value with a space goes in single or double quotes, where that quote is written twice.
    /// Nothing else is special, not even a backslash.
    ///
    /// ```
    /// use aipm_client::{Element, api::Step};
    ///
    /// let step: Step = "type City 'New York' key=enter".parse()?;
    /// assert_eq!(step, Step::type_into(Element::named("City"), "New York").key("enter"));
    /// # Ok::<(), aipm_client::Error>(())
    /// ```
    fn from_str(line: &str) -> Result<Self> {
        let words = delimited(multispace0, separated_list0(multispace1, word), multispace0);
        // No error repeats a word, which may be typed text.
        let (_, words) = all_consuming(words).parse(line).map_err(|_| {
            refusal("a quote is not closed, or stands inside its own kind: write that one twice")
        })?;
        let mut words = words.into_iter();
        let Some((None, intent)) = words.next() else {
            return Err(refusal("it must begin with an intent, such as click"));
        };
        let intent = intent.to_lowercase();
        let (meant, firsts) = first_arguments(&intent);
        if !INTENTS.contains(&meant) {
            return Err(refusal(&format!(
                "a step begins with one of {}, press",
                INTENTS.join(", ")
            )));
        }
        let words = Vec::from_iter(words);
        let is_other_target =
            matches!(words.first(), Some((Some("role" | "element_index" | "x"), _)));
        let (named, bare): (Vec<_>, Vec<_>) =
            words.into_iter().partition(|(name, _)| name.is_some());
        if bare.len() > firsts.len() {
            return Err(refusal("it has too many values: put one that has spaces in quotes"));
        }
        // In `type role=Edit hello`, the role stands where the name would.
        let lacks_name = is_other_target && (bare.len(), firsts.len()) == (1, 2);
        let firsts = firsts.iter().skip(usize::from(lacks_name));

        let mut arguments = vec![("intent".to_owned(), meant.to_owned())];
        let bare = firsts.zip(bare).map(|(&name, (_, value))| (name, value));
        let named = named.into_iter().filter_map(|(name, value)| Some((name?, value)));
        for (name, value) in bare.chain(named) {
            if arguments.iter().any(|(earlier, _)| earlier == name) {
                return Err(refusal("it gives one argument twice"));
            }
            arguments.push((name.to_owned(), value));
        }
        Ok(Self::of(arguments))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let intent = self.argument("intent").unwrap_or_default().trim().to_lowercase();
        let is_press = intent == "keys" && self.argument("text").is_none();
        let english = intent.parse().map(in_english).unwrap_or(&intent);
        let word = if is_press { "press" } else { english };
        let firsts = first_arguments(word).1.iter();
        let firsts = Vec::from_iter(firsts.map_while(|&name| Some((name, self.argument(name)?))));
        f.write_str(word)?;
        firsts.iter().try_for_each(|(_, text)| write!(f, " {}", quoted(text)))?;
        let mut rest = self.arguments().filter(|it| it.0 != "intent" && !firsts.contains(it));
        rest.try_for_each(|(name, text)| write!(f, " {name}={}", quoted(text)))
    }
}

/// A value as a line has it.
pub(crate) fn quoted(text: &str) -> Cow<'_, str> {
    let is_bare =
        !text.contains(char::is_whitespace) && word(text) == Ok(("", (None, text.into())));
    if is_bare { text.into() } else { format!("'{}'", text.replace('\'', "''")).into() }
}

/// A value that has a line to itself, and so needs no quotes for its spaces.
pub(crate) fn one_value(text: &str) -> Result<String> {
    let value = match word(text.trim()) {
        Ok(("", (None, value))) => value,
        _ => text.trim().to_owned(),
    };
    Some(value).filter(|it| !it.is_empty()).ok_or_else(|| refusal("it has no value"))
}

/// The intent that a line's first word stands for, and the arguments that need no name.
fn first_arguments(word: &str) -> (&str, &'static [&'static str]) {
    match word {
        "type" => (word, &["name_contains", "text"]),
        "select" => (word, &["name_contains", "option"]),
        "keys" => (word, &["text"]),
        "press" => ("keys", &["key"]),
        "wait" => (word, &["text_contains"]),
        "read" => (word, &["grep"]),
        "launch" => (word, &["app", "open"]),
        "outline" => (word, &[]),
        _ => (word, &["name_contains"]),
    }
}

/// A value, and its name if it has one.
fn word(input: &str) -> IResult<&str, (Option<&str>, String)> {
    let name = terminated(take_while1(|c: char| c.is_ascii_lowercase() || c == '_'), char('='));
    let bare =
        preceded(not(alt((char('\''), char('"')))), take_till1(|c: char| c.is_ascii_whitespace()));
    (opt(name), alt((in_quotes('\''), in_quotes('"'), bare.map(str::to_owned)))).parse(input)
}

fn in_quotes<'a>(
    quote: char,
) -> impl Parser<&'a str, Output = String, Error = nom::error::Error<&'a str>> {
    let letter = alt((satisfy(move |c| c != quote), value(quote, (char(quote), char(quote)))));
    let text = fold_many0(letter, String::new, |mut text, letter| {
        text.push(letter);
        text
    });
    delimited(char(quote), text, char(quote))
}

fn refusal(problem: &str) -> Error {
    Error::new(ErrorKind::InvalidParams, problem)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn arguments(line: &str) -> Value {
        let step: Step = line.parse().unwrap();
        assert_eq!(step.to_string().parse::<Step>().unwrap().to_json(), step.to_json(), "{step}");
        step.to_json().unwrap()
    }

    #[test]
    fn each_intent_names_its_first_values() {
        for (line, expected) in [
            ("click OK", json!({"intent": "click", "name_contains": "OK"})),
            (" Check\t'Gift wrap' ", json!({"intent": "check", "name_contains": "Gift wrap"})),
            ("press ctrl+s", json!({"intent": "keys", "key": "ctrl+s"})),
            ("keys ls key=enter", json!({"intent": "keys", "text": "ls", "key": "enter"})),
            ("wait Thanks", json!({"intent": "wait", "text_contains": "Thanks"})),
            (
                "type Name role=Edit",
                json!({"intent": "type", "name_contains": "Name", "role": "Edit"}),
            ),
            ("read", json!({"intent": "read"})),
            ("select role=List M", json!({"intent": "select", "role": "List", "option": "M"})),
            (
                "type element_index=4 ''",
                json!({"intent": "type", "element_index": "4", "text": ""}),
            ),
            (
                "type City text=Oslo role=Edit",
                json!({"intent": "type", "name_contains": "City", "text": "Oslo", "role": "Edit"}),
            ),
            (
                "click Cancel within='Green tea'",
                json!({"intent": "click", "name_contains": "Cancel", "within": "Green tea"}),
            ),
        ] {
            assert_eq!(arguments(line), expected, "{line}");
        }
    }

    #[test]
    fn a_step_with_the_vendors_intent_prints_as_a_line_that_parses() {
        for (theirs, ours) in [("clicar", "click"), ("escrever", "type"), ("Escolher", "select")] {
            let step = Step::of(vec![("intent".into(), theirs.into())]);
            assert_eq!(arguments(&step.to_string()), json!({"intent": ours}));
        }
    }

    #[test]
    fn a_text_arrives_as_it_was_written() {
        for (written, text) in [
            (r"C:\new\table", r"C:\new\table"),
            (r#""C:\new folder\""#, r"C:\new folder\"),
            ("=SUM(B2:B7)", "=SUM(B2:B7)"),
            ("Ada's", "Ada's"),
            ("'Ada''s #1'", "Ada's #1"),
            (r#""say 'hi'  $HOME""#, "say 'hi'  $HOME"),
            ("'role=admin'", "role=admin"),
            ("'two\nlines'", "two\nlines"),
            ("1\u{a0}000", "1\u{a0}000"),
        ] {
            assert_eq!(arguments(&format!("keys {written}"))["text"], text);
        }
    }

    #[test]
    fn a_line_that_could_mean_two_things_is_refused_without_its_words() {
        for line in [
            "",
            "text=hunter2",
            "type Search products hunter2",
            "keys 'hunter2",
            "keys 'hunter2's'",
            "keys 'hunter2'x",
            "keys hunter2 text=hunter2",
            "click OK intent=hunter2",
            "keys hunter=",
        ] {
            let error = line.parse::<Step>().unwrap_err();
            assert!(!error.message().contains("hunter"), "{line}");
        }
    }
}
