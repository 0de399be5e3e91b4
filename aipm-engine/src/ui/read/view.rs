//! The part of a tree that is worth an agent's tokens.

use std::collections::{BTreeMap, HashMap, VecDeque};

use aipm_client::ElementIndex;
use aipm_client::api::{Node, UiShape};

use crate::model::{Element, Marker, Role, States, Tree};
use crate::util::{clip, letters};

const MAX_NAME_CHARS: usize = 200;
/// A sentence of several runs may say what they would have said apart.
const MAX_SENTENCE_CHARS: usize = 3 * MAX_NAME_CHARS;
/// A block with more children is no sentence.
const MAX_RUNS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Limits {
    pub(crate) depth: u32,
    pub(crate) nodes: u32,
}

impl Limits {
    pub(super) const NONE: Self = Self { depth: u32::MAX, nodes: u32::MAX };
}

/// A tree without its wrappers, its repeats and what is closed, within limits.
#[derive(Debug, Default)]
pub(crate) struct View {
    root: usize,
    children: HashMap<usize, Vec<usize>>,
    /// Those that differ from the elements' own, so that nothing is said twice or in pieces.
    names: HashMap<usize, String>,
    /// The runs of text that each of some elements stands for.
    pub(super) sentences: HashMap<usize, Vec<usize>>,
    pub(crate) depth: u32,
    pub(crate) too_deep: bool,
    pub(crate) too_many: bool,
}

impl View {
    /// Takes level after level, so that a cut tree still shows the whole window's layout.
    /// `open` also shows what is closed.
    pub(crate) fn of(tree: &Tree, limits: Limits, open: bool) -> Self {
        Self::below(tree, 0, limits, open)
    }

    pub(crate) fn below(tree: &Tree, root: usize, limits: Limits, open: bool) -> Self {
        let mut view = Self { root, ..Self::default() };
        let mut room = limits.nodes.saturating_sub(1);
        let mut pending = VecDeque::from([(None, root, 0)]);
        while let Some(next @ (parent, id, depth)) = pending.pop_front() {
            if let Some(parent) = parent {
                if room == 0 {
                    pending.push_front(next);
                    view.too_many = true;
                    break;
                }
                room -= 1;
                view.children.entry(parent).or_default().push(id);
            }
            view.depth = view.depth.max(depth);
            let mut children = Vec::new();
            gather(tree, id, open, &mut children);
            view.join_runs(tree, &mut children);
            if depth < limits.depth && repeats(tree, id, &children) {
                view.names.insert(id, String::new());
            }
            let children = children.into_iter().map(|child| (Some(id), child, depth + 1));
            match tree[id].role {
                _ if depth == limits.depth => view.too_deep |= children.len() > 0,
                // A few whole rows say more than many empty ones.
                Role::Row => children.rev().for_each(|cell| pending.push_front(cell)),
                _ => pending.extend(children),
            }
        }
        // A row whose cells did not all fit needs its name after all.
        let last_row = pending.front().and_then(|&(parent, ..)| parent);
        let (children, is_cut) = (&view.children, |id: &usize| Some(*id) == last_row);
        view.names.retain(|id, name| !name.is_empty() || children.contains_key(id) && !is_cut(id));
        view
    }

    /// Makes one text of the runs of a sentence, and keeps only the first of them.
    fn join_runs(&mut self, tree: &Tree, children: &mut Vec<usize>) {
        let block = |id: usize| {
            let is_run = tree[id].traits.text_run && tree[id].children.is_empty();
            tree.above(id).find(|&it| !tree[it].traits.inline).filter(|_| is_run)
        };
        let is_next = |a: usize, b: usize| {
            let later =
                block(a).into_iter().flat_map(|it| tree.below(it)).skip_while(|&it| it != a);
            let mut between = later.take_while(|&it| it != b);
            between.all(|it| tree[it].traits.inline && !tree[it].label.contains('\n'))
        };
        let is_short = |id: usize| block(id).is_some_and(|it| tree[it].children.len() <= MAX_RUNS);
        let are_joined =
            |&a: &usize, &b: &usize| is_short(a) && block(a) == block(b) && is_next(a, b);
        let sentences =
            Vec::from_iter(children.chunk_by(are_joined).map(|it| (it[0], it[it.len() - 1])));
        for &(first, last) in &sentences {
            let Some(block) =
                block(first).filter(|_| first != last || tree.style_of(first).is_some())
            else {
                continue;
            };
            let before_last =
                tree.below(block).skip_while(|&it| it != first).take_while(|&it| it != last);
            let runs = Vec::from_iter(
                before_last.chain([last]).filter(|&it| tree[it].children.is_empty()),
            );
            let (mut marker, mut name) = (Marker::default(), String::new());
            runs.iter()
                .for_each(|&id| marker.push(&mut name, &tree[id].label, tree.style_of(id).into()));
            self.names.insert(first, clip(name.trim(), MAX_SENTENCE_CHARS));
            self.sentences.insert(first, runs);
        }
        *children = sentences.into_iter().map(|(first, _)| first).collect();
    }

    /// Its elements in reading order.
    pub(crate) fn ids(&self) -> Vec<usize> {
        let (mut ids, mut pending) = (Vec::new(), vec![self.root]);
        while let Some(id) = pending.pop() {
            ids.push(id);
            pending.extend(self.children_of(id).iter().rev());
        }
        ids
    }

    /// Gives nodes that are in the order of [`ids`](Self::ids) the names that they have here.
    pub(super) fn rename(&self, nodes: &mut [Node]) {
        for (id, node) in self.ids().into_iter().zip(nodes) {
            self.names.get(&id).into_iter().for_each(|name| node.name.clone_from(name));
        }
    }

    /// Nests nodes that are in the order of [`ids`](Self::ids).
    pub(crate) fn nest(&self, nodes: Vec<Node>) -> Node {
        fn take(view: &View, id: usize, nodes: &mut impl Iterator<Item = Node>) -> Node {
            let mut node = nodes.next().unwrap_or_default();
            node.children = view.children_of(id).iter().map(|&id| take(view, id, nodes)).collect();
            node
        }
        take(self, self.root, &mut nodes.into_iter())
    }

    fn children_of(&self, id: usize) -> &[usize] {
        self.children.get(&id).map_or(&[], Vec::as_slice)
    }
}

fn gather(tree: &Tree, parent: usize, open: bool, kept: &mut Vec<usize>) {
    for &id in tree[parent].children.iter().filter(|&&id| open || !tree[id].is_closed()) {
        if is_informative(tree, id) && !is_cell_of_one_control(tree, id) {
            kept.push(id);
        } else {
            gather(tree, id, open, kept);
        }
    }
}

/// Whether it is a cell that has nothing to say but what its button or its link says.
fn is_cell_of_one_control(tree: &Tree, id: usize) -> bool {
    let cell = &tree[id];
    let says_the_same = |&it: &usize| {
        tree[it].role.is_clicked()
            && (cell.name().is_empty() || cell.name() == tree[it].name())
            && tree[it].presence == cell.presence
    };
    cell.role == Role::DataItem
        && cell.states == States::default()
        && matches!(&cell.children[..], [only] if says_the_same(only))
}

/// Whether a row or a cell is named after what it holds.
fn repeats(tree: &Tree, id: usize, children: &[usize]) -> bool {
    (matches!(tree[id].role, Role::Row | Role::DataItem) || tree[id].traits.interactive)
        && !tree[id].name().is_empty()
        && children.iter().map(|&it| letters(tree[it].name())).collect::<String>()
            == letters(tree[id].name())
        && children.len() > 1
}

/// False for a wrapper, for a scroll bar, and for text that only repeats what holds it.
pub(super) fn is_informative(tree: &Tree, id: usize) -> bool {
    let element = &tree[id];
    match element.role {
        Role::ScrollBar | Role::Separator => false,
        _ if element.traits.sheet_cell => !element.text.is_empty(),
        _ if element.caption().is_empty() => matters_unnamed(element),
        Role::Text | Role::Image | Role::Group | Role::Pane => {
            let mut above = tree.above(id).map(|it| &tree[it]);
            let holder = above.find(|it| !it.caption().is_empty() || it.role == Role::Edit);
            !holder.is_some_and(|it| {
                matches!(it.role, Role::Edit | Role::ComboBox)
                    || it.role == Role::Group && it.name() == element.caption()
                    || (it.role.is_control() || it.role == Role::Text)
                        && it.caption().contains(element.caption())
                        && it.role != Role::TabItem
            })
        }
        _ => true,
    }
}

fn matters_unnamed(element: &Element) -> bool {
    match element.role {
        _ if element.traits.interactive => true,
        Role::Group | Role::Pane | Role::Text | Role::Image | Role::Menu | Role::Window => false,
        Role::Custom | Role::ProgressBar | Role::Document | Role::Dialog => true,
        role => role.is_control() || !element.children.is_empty(),
    }
}

pub(crate) fn node(element: &Element, element_index: ElementIndex, value: Option<String>) -> Node {
    // Text that was filled in names a block, and is the value of what has a name or holds text.
    // Or else it is the name, with the marks of its styles.
    let is_marked_name = element.text.contains(['^', '_', '~'])
        && !element.traits.sheet_cell
        && !element.is_field()
        && letters(&element.text) == letters(element.name());
    let is_value = (!element.name().is_empty() || element.role != Role::Text) && !is_marked_name;
    let text =
        Some(clip(&element.text, MAX_NAME_CHARS)).filter(|text| is_value && !text.is_empty());
    make!(Node {
        element_index,
        role: element.role.reported(),
        name: clip(if is_value { element.name() } else { element.caption() }, MAX_NAME_CHARS),
        value: text.or(value),
        states: element.reported_states()
    })
}

/// Counts, and none of the text.
pub(crate) fn shape(tree: &Tree) -> UiShape {
    let view = View::of(tree, Limits::NONE, false);
    let ids = view.ids();
    let elements = || ids.iter().map(|&id| &tree[id]);
    let mut roles = BTreeMap::<_, u64>::new();
    elements().for_each(|it| *roles.entry(it.role.as_str().to_owned()).or_default() += 1);
    let is_text =
        |element: &Element| matches!(element.role, Role::Text | Role::Edit | Role::Document);
    let named_controls = elements().filter(|it| it.role.is_control() && !it.name().is_empty());
    make!(UiShape {
        nodes: ids.len() as u64,
        depth: view.depth,
        roles,
        exposes_text: elements().any(is_text),
        named_controls: named_controls.count() as u64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: &str = "\
Window App
 Group
  Pane
   Button Save
    Text Save
   ScrollBar
  MenuItem File
   MenuItem Quit~
 Group Options
  Text Size";

    fn names(depth: u32, nodes: u32, open: bool) -> (String, bool, bool) {
        let tree = Tree::sketch(WINDOW);
        let view = View::of(&tree, Limits { depth, nodes }, open);
        let names: Vec<_> = view.ids().into_iter().map(|id| tree[id].name()).collect();
        (names.join(" "), view.too_deep, view.too_many)
    }

    #[test]
    fn wrappers_cost_no_depth_and_every_cut_is_known() {
        assert_eq!(names(2, 5, false), ("App Save File Options Size".into(), false, false));
        assert_eq!(names(1, 9, false), ("App Save File Options".into(), true, false));
        assert_eq!(names(9, 3, false), ("App Save File".into(), false, true));
        assert_eq!(names(9, 9, true).0, "App Save File Quit Options Size");
    }
}
