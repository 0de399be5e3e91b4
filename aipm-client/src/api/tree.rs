use crate::{Cursor, ElementIndex, Hwnd, Rect, Role, State, StateSet, Window};

request! {
    /// Reads a window's elements and how they are nested.
    GetTree: Get "/ui/tree" -> Tree, 15 s {
        /// The window.
        window: Window,
    }
    optional {
        /// The most levels below the root, from 1 to 30.
        depth: u32 [range(1, 30), clamps(), default(Self::DEFAULT_DEPTH)],
        /// The most elements, from 1 to 1,000.
        max_nodes: u32 [range(1, 1000), clamps(), default(Self::DEFAULT_MAX_NODES)],
        /// Only what differs from the reply that gave this cursor. *Extension.*
        since: Cursor [extension()],
        /// Only this element and what it holds. *Extension.*
        root: ElementIndex [extension()],
        /// How the tree is written. *Extension.*
        format: TreeFormat [extension()],
    }
}

impl GetTree {
    /// What `depth` is when left out.
    pub const DEFAULT_DEPTH: u32 = 4;
    /// What `max_nodes` is when left out.
    pub const DEFAULT_MAX_NODES: u32 = 200;
}

string_enum! {
    /// How [`GetTree`] writes a tree.
    TreeFormat {
        /// As nested [`Node`]s in [`Tree::tree`].
        Json = "json",
        /// As one short line a node in [`Tree::outline`].
        Outline = "outline",
    }
}

request! {
    /// Finds a window's elements by name and role. With neither, it lists the controls.
    Find: Get "/ui/find" -> Found, 15 s {
        /// The window.
        window: Window,
    }
    optional {
        /// Only elements whose name contains this, in any letter case.
        name_contains: String,
        /// Only elements with this UI Automation role, such as `Button` or `Edit`.
        role: String,
        /// The size of a page, from 1 to 200.
        limit: u32 [range(1, 200), clamps(), default(Self::DEFAULT_LIMIT)],
        /// How many matches to skip.
        offset: u32,
        /// Only elements in the row, group or dialog that has this text. *Extension.*
        within: String [extension()],
        /// Only these cells of a sheet, such as `A1:C20`, in view or not. *Extension.*
        range: String [extension()],
        /// Gives the matches in reading order, in place of the likeliest first. *Extension.*
        in_order: bool [extension(), not_for_tools()],
        /// Waits for all of a very large page, even if a match is in view. *Extension.*
        whole: bool [extension(), not_for_tools()],
        /// Cuts a value after this many characters, in place of 200. *Extension.*
        value_chars: u32 [range(200, 200_000), extension(), not_for_tools()],
    }
}

impl Find {
    /// What `limit` is when left out.
    pub const DEFAULT_LIMIT: u32 = 30;
}

request! {
    /// Finds the element at a point of the screen. It changes nothing, but is gated like an action.
    FindAt: Post "/ui/find_at" -> FoundAt {
        /// The window.
        window: Window,
        /// The point's x on the screen.
        x: i32,
        /// The point's y on the screen.
        y: i32,
    }
}

reply! {
    /// The answer to [`GetTree`]: `tree`, `outline` or, with `since`, `changes`.
    Tree {
        /// The root and all below it.
        tree: Option<Node>,
        /// The tree as text: index, role, quoted name, `=` and value, states; a space a level.
        outline: Option<String>,
        /// What differs from the earlier reply.
        changes: Option<TreeChanges>,
        /// The depth limit that applied.
        depth: Option<u32>,
        /// The size limit that applied.
        max_nodes: Option<u32>,
        /// How many elements the tree has within those limits.
        nodes: u64 [always],
        /// The deepest level given.
        depth_reached: Option<u32>,
        /// Pass it as `since` to get only the differences.
        cursor: Option<Cursor>,
        /// With `since`: the cursor was unknown, so this is the whole tree.
        reset: bool,
        /// The window that was read, when several matched.
        hwnd: Option<Hwnd>,
        /// What else to know: several windows matched, a modal dialog is open, or a view cannot be read.
        note: Option<String>,
        /// Whether elements were left out, in which case nothing follows from one being absent.
        truncated: bool [always],
        /// How to see the rest.
        next_action: Option<String>,
    }

    /// The difference between two trees.
    ///
    /// To rebuild the later one: drop `removed` with all they hold, put each of `added` in turn
    /// into its `parent` behind its `after`, and replace the fields of `changed`. An element that
    /// moved is removed and added again.
    TreeChanges {
        /// New elements, each with its place and all it holds.
        added: Vec<Node>,
        /// The topmost of the elements that are gone.
        removed: Vec<ElementIndex>,
        /// Elements whose fields differ, as they are now.
        changed: Vec<Node>,
    }

    /// An element of a window.
    Node {
        /// Its id for actions.
        element_index: ElementIndex,
        /// Its role. A word that [`Role`] does not list is in `extra`.
        role: Option<Role>,
        /// Its label.
        name: String,
        /// For one without a label: the caption beside it, or its tooltip, placeholder, icon, id or class.
        hint: Option<String>,
        /// What it holds or has selected. Never a password.
        value: Option<String>,
        /// The lowest value of a slider.
        min: Option<f64>,
        /// The highest value of a slider.
        max: Option<f64>,
        /// What is notable about it.
        states: StateSet,
        /// In a search by a path, or one that finds namesakes: what holds it and then its name, such
        /// as `Edit > Copy`.
        path: Option<String>,
        /// In a search: where it is on the screen.
        rect: Option<Rect>,
        /// In a search: whether it can be clicked without real input.
        can_invoke: bool,
        /// In a search: whether it takes a value without real input.
        can_set_value: bool,
        /// In a difference: the element that holds it.
        parent: Option<ElementIndex>,
        /// In a difference: the sibling before it, if any.
        after: Option<ElementIndex>,
        /// What it holds.
        children: Vec<Node>,
    }

    /// The answer to [`Find`].
    Found {
        /// One page of the matches: controls first, grid cells last.
        elements: Vec<Node> [required],
        /// How many match in all.
        total: u64 [always],
        /// How many were skipped.
        offset: u32 [always],
        /// The size of a page.
        limit: u32,
        /// Whether there is another page.
        has_more: bool [always],
        /// The window that was read, when several matched.
        hwnd: Option<Hwnd>,
        /// What else to know: several windows matched, a modal dialog is open, or a view cannot be read.
        note: Option<String>,
        /// Whether part of the window was not searched.
        truncated: bool,
        /// How to see the rest.
        next_action: Option<String>,
    }

    /// The answer to [`FindAt`].
    FoundAt {
        /// The element's index, or -1 for none. [`FoundAt::element`] gives it typed.
        element_index: i64 [always],
        /// Its role.
        element_role: Option<Role>,
        /// Its name.
        element_name: Option<String>,
        /// Where it is.
        rect: Option<Rect>,
    }
}

impl Node {
    /// Its role, also if the engine spelled that in another letter case.
    pub fn role(&self) -> Option<Role> {
        self.role.or_else(|| self.role_word().parse().ok())
    }

    /// Whether the engine says that it is in this state.
    pub fn is(&self, state: State) -> bool {
        self.states.contains(state)
    }

    /// Its role as the engine spelled it, be that a [`Role`] or not.
    pub fn role_word(&self) -> &str {
        let unlisted = || self.extra.get("role")?.as_str();
        self.role.map(Role::as_str).or_else(unlisted).unwrap_or_default()
    }
}

impl FoundAt {
    /// The element at the point, if there is one.
    pub fn element(&self) -> Option<ElementIndex> {
        let index = u64::try_from(self.element_index).ok();
        index.filter(|_| !self.extra.lacks("element_index")).map(ElementIndex)
    }
}
