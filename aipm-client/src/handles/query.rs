//! Which of the elements that a search gives a locator means. There is no I/O here.

use std::fmt;

use crate::api::{Candidate, Find, Node};
use crate::naming::{Control, Fit, Kind, Name, Usage, choose, fold};
use crate::{Error, ErrorKind, Hwnd, Remedy, Result, Role, State};

/// An engine cuts a name or a value after this many characters, and adds `…`.
const CUT_AFTER: usize = 200;
const MAX_CANDIDATES: usize = 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Query {
    pub(super) role: Option<Role>,
    pub(super) name: Option<String>,
    /// Whether `name` need only be a part of the element's.
    pub(super) is_partial: bool,
    pub(super) within: Option<String>,
    pub(super) nth: Option<usize>,
}

impl Query {
    /// A search that gives all that it matches, and more.
    pub(super) fn search(&self, window: Hwnd) -> Result<Find> {
        // A request leaves an empty text out, and would then match everything.
        if self.name.iter().chain(&self.within).any(|text| text.trim().is_empty()) {
            return Err(Error::new(ErrorKind::InvalidParams, format!("a text is blank in {self}"))
                .with_next_action("For an element without a name, use `WindowHandle::by_role`."));
        }
        let mut search = Find::new(window);
        search.role = self.role.map(String::from);
        search.name_contains.clone_from(&self.name);
        search.within.clone_from(&self.within);
        Ok(search)
    }

    /// Every element found that it describes, but for labels and what cannot be reached, when there
    /// are others.
    pub(super) fn matches(&self, found: &[Node]) -> Vec<Node> {
        let equals = self.controls(found).map(|(node, mut control)| {
            control.fit = Fit::Identical;
            (node, control)
        });
        let (skipped, taken) = self.nth.map_or((0, usize::MAX), |nth| (nth, 1));
        choose(equals, Usage::Read).meant.into_iter().skip(skipped).take(taken).cloned().collect()
    }

    /// Those of the elements found that it means, where it should mean one.
    pub(super) fn meant(&self, found: &[Node], usage: Usage) -> Vec<Node> {
        let nth = self.nth.map(|_| self.matches(found));
        let controls = self.controls(nth.as_deref().unwrap_or(found));
        choose(controls, usage).meant.into_iter().cloned().collect()
    }

    fn controls<'a>(&self, found: &'a [Node]) -> impl Iterator<Item = (&'a Node, Control)> {
        let name = self.name.as_deref().map(Name::new);
        // A menu's item can be used while its menu is closed.
        let wants_menu_item =
            self.role == Some(Role::MenuItem) || name.as_ref().is_some_and(Name::is_path);
        found.iter().filter_map(move |node| {
            let fit = name.as_ref().map_or(Some(Fit::Identical), |name| self.fit(name, node))?;
            let mut control = Control::new(node.role().map_or(Kind::Command, Kind::from), fit);
            control.is_blocked = node.is(State::Blocked);
            control.is_out_of_reach = node.is(State::Closed);
            let is_there =
                !node.is(State::Closed) || wants_menu_item && control.kind == Kind::MenuItem;
            (is_there && (self.is_partial || fit.is_exact())).then_some((node, control))
        })
    }

    fn fit(&self, wanted: &Name, node: &Node) -> Option<Fit> {
        let name = node.hint.as_ref().filter(|_| node.name.is_empty()).unwrap_or(&node.name);
        let by_path = node.path.as_ref().and_then(|path| wanted.fit_path(&[path]));
        // The engine has found the text in the whole name.
        let by_cut_name = name.strip_suffix('…').filter(|_| is_cut(name)).map(|start| {
            let text = self.name.as_deref().unwrap_or_default();
            let goes_on = fold(text.trim()).starts_with(&fold(start));
            if goes_on { Fit::Extended } else { Fit::InsideWord }
        });
        wanted.fit(name).max(by_path).max(by_cut_name)
    }

    pub(super) fn ambiguous(&self, matches: &[Node]) -> Error {
        Error::new(ErrorKind::Ambiguous, format!("{} elements match {self}", matches.len()))
            .with_next_action("Narrow the locator with `within` or `nth`. See `Error::candidates`.")
            .with_detail("candidates", candidates(matches))
    }

    /// `found` is what the search gave, and `notes` what it said.
    pub(super) fn not_found(&self, found: &[Node], notes: &str) -> Error {
        let describe = |node: &Node| {
            let remark = if node.is(State::Closed) { " (not shown)" } else { "" };
            format!("{} {:?}{remark}", node.role_word(), node.name)
        };
        let near: Vec<_> = found.iter().take(5).map(describe).collect();
        let near = match &near[..] {
            [] => String::new(),
            near => format!(", only {}", near.join(", ")),
        };
        let message = format!("there is no {self}{near}. {notes}");
        let advice = "See what there is. Give the whole name, or wait longer with `with_timeout`.";
        Error::new(ErrorKind::ElementNotFound, message.trim_end())
            .with_remedy(Remedy::GetTree, advice)
            .with_detail("candidates", candidates(found))
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.role.map_or("element", Role::as_str))?;
        let how = if self.is_partial { " containing" } else { "" };
        self.name.iter().try_for_each(|name| write!(f, "{how} {name:?}"))?;
        self.within.iter().try_for_each(|text| write!(f, " within {text:?}"))?;
        self.nth.iter().try_for_each(|nth| write!(f, " at position {nth}"))
    }
}

fn candidates(nodes: &[Node]) -> Vec<Candidate> {
    let candidate = |it: &Node| Candidate {
        element_index: Some(it.element_index),
        role: it.role(),
        name: Some(it.name.clone()),
        path: it.path.clone(),
        rect: it.rect,
        ..Candidate::default()
    };
    nodes.iter().take(MAX_CANDIDATES).map(candidate).collect()
}

fn is_cut(text: &str) -> bool {
    text.ends_with('…') && text.chars().count() > CUT_AFTER
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `Role name`, with a state after a `|`.
    fn node(sketch: &str) -> Node {
        let (role, rest) = sketch.split_once(' ').unwrap();
        let mut parts = rest.split('|');
        let name = parts.next().unwrap().to_owned();
        let states = parts.map(|word| word.parse::<State>().unwrap()).collect();
        Node { role: role.parse().ok(), name, states, ..Node::default() }
    }

    fn positions(role: Option<Role>, name: &str, found: &[&str]) -> Vec<usize> {
        let found: Vec<_> = found.iter().map(|it| node(it)).collect();
        let matches =
            Query { role, name: Some(name.into()), ..Query::default() }.meant(&found, Usage::Press);
        (0..found.len()).filter(|&at| matches.contains(&found[at])).collect()
    }

    #[test]
    fn a_name_is_the_whole_name_however_it_is_written() {
        let found = ["Button Don't Save", "Button Save as…", "Button SAVE", "Button Zoe\u{308}:"];
        assert_eq!(positions(None, "Save", &found), [2]);
        assert_eq!(positions(None, "Save", &found[..2]), [0; 0]);
        assert_eq!(positions(None, "save as", &found), [1]);
        assert_eq!(positions(None, "zoë", &found), [3]);
        let long = "x".repeat(300);
        assert_eq!(positions(None, &long, &[&format!("Text {}…", &long[..CUT_AFTER])]), [0]);
    }

    #[test]
    fn a_part_of_a_name_finds_more_than_it_presses() {
        let found =
            ["Button Unsubscribe", "Button Don't subscribe", "Button Subscribe now"].map(node);
        let query = Query { name: Some("subscribe".into()), is_partial: true, ..Query::default() };
        assert_eq!(query.matches(&found), found);
        assert_eq!(query.meant(&found, Usage::Press), found[2..]);
        assert_eq!(Query { nth: Some(0), ..query }.meant(&found, Usage::Press), []);
    }

    #[test]
    fn what_a_person_could_not_mean_is_no_rival() {
        assert_eq!(positions(None, "City", &["Text City:", "Edit City"]), [1]);
        assert_eq!(positions(None, "OK", &["Button OK|blocked", "Button OK|focused"]), [1]);
        assert_eq!(positions(Some(Role::Button), "OK", &["Button OK|closed"]), [0; 0]);
        let items = ["MenuItem Copy|closed", "MenuItem Copy"];
        assert_eq!(positions(Some(Role::MenuItem), "Copy", &items), [1]);
        assert_eq!(positions(Some(Role::MenuItem), "Copy", &items[..1]), [0]);
        assert_eq!(positions(None, "OK", &["Button OK|offscreen", "Button OK|disabled"]), [0, 1]);
    }
}
