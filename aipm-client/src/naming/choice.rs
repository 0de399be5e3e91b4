//! Which of the controls whose names fit is meant.

use super::Fit;
use crate::Role;

/// What a control is, as far as that decides how much of its name it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A button or a link. It is pressed only by its name, or by the words that begin it.
    Command,
    /// A command that ties with one whose name differs only by a trailing `…`.
    MenuItem,
    /// A field, a row or an option. Whole words of its name are enough.
    Field,
    /// A text or a picture. It is pressed like a command, but only if no control may be meant.
    Caption,
    /// A group, a dialog or the like. It is pressed only by its whole name.
    Container,
}

impl From<Role> for Kind {
    fn from(role: Role) -> Self {
        use Role::*;
        match role {
            Button | Hyperlink => Self::Command,
            MenuItem => Self::MenuItem,
            Calendar | CheckBox | ComboBox | DataItem | Edit | HeaderItem | ListItem
            | RadioButton | Slider | Spinner | TabItem | TreeItem => Self::Field,
            Custom | Image | Text => Self::Caption,
            _ => Self::Container,
        }
    }
}

/// What a control is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Usage {
    /// An action that may press it: a click, a tick, or opening it.
    Press,
    /// Any other action, such as typing in it or scrolling to it.
    Reach,
    /// A read, for which any part of a name will do.
    Read,
}

/// What is known of one control whose name fits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Control {
    /// What it is.
    pub kind: Kind,
    /// How well its name fits.
    pub fit: Fit,
    /// Whether it can take the action at all, as a field takes text and its label does not.
    pub suits: bool,
    /// Whether it has no name, and its tooltip or placeholder stands in.
    pub is_hint: bool,
    /// Whether it is behind a modal dialog.
    pub is_blocked: bool,
    /// Whether it is in a closed menu, or is read-only where text is to be typed.
    pub is_out_of_reach: bool,
}

impl Control {
    /// One that suits the action and can be reached.
    pub fn new(kind: impl Into<Kind>, fit: Fit) -> Self {
        let kind = kind.into();
        Self { kind, fit, suits: true, is_hint: false, is_blocked: false, is_out_of_reach: false }
    }

    /// Whether no control with a looser name could be meant in its place.
    pub fn is_certain(&self) -> bool {
        self.suits && self.fit.is_exact() && self.is_worked()
    }

    fn is_worked(&self) -> bool {
        !matches!(self.kind, Kind::Caption | Kind::Container)
    }

    fn fits_well_enough(&self, usage: Usage) -> bool {
        self.fit
            >= match (usage, self.kind) {
                (Usage::Read, _) => Fit::InsideWord,
                (Usage::Reach, _) | (_, Kind::Field) => Fit::Words,
                (_, Kind::Command | Kind::MenuItem | Kind::Caption) => Fit::Beginning,
                (_, Kind::Container) => Fit::Shortened,
            }
    }

    /// An exact name comes before being reachable, so that it is refused and nothing else is pressed.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.suits,
            self.fit.is_exact(),
            self.fit >= Fit::Words,
            self.is_worked(),
            self.fit != Fit::Shortened,
            !self.is_hint,
            !self.is_blocked,
            !self.is_out_of_reach,
            self.fit == Fit::Identical || (self.fit, self.kind) == (Fit::Extended, Kind::MenuItem),
        )
    }
}

/// The outcome of [`choose`]. Both lists keep the order in which the controls were given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice<T> {
    /// The controls that are meant. Several are a tie, which is an error.
    pub meant: Vec<T>,
    /// The others. When none is meant, these are the near misses to tell of.
    pub others: Vec<T>,
}

/// Picks the controls that a person would take a name to mean. `T` is the caller's handle on each.
pub fn choose<T>(controls: impl IntoIterator<Item = (T, Control)>, usage: Usage) -> Choice<T> {
    let controls: Vec<_> = controls.into_iter().collect();
    let all = || controls.iter().map(|(_, control)| control);
    let best = all().filter(|it| it.fits_well_enough(usage)).max_by_key(|it| it.rank());
    let is_best = |control: &Control| {
        control.fits_well_enough(usage) && best.is_some_and(|best| best.rank() == control.rank())
    };
    // Pressing a caption may do nothing, and must not pass for pressing the control that it is about.
    let caption = best.filter(|best| usage == Usage::Press && !best.is_worked());
    let is_rival = |control: &Control| {
        let least = |caption: &Control| match caption.fit.is_exact() {
            true => Fit::Beginning,
            false => Fit::InsideWord,
        };
        caption.is_some_and(|caption| control.fit >= least(caption))
            && control.is_worked()
            && !control.is_out_of_reach
    };
    let has_near_miss = all().any(|it| is_rival(it) && !it.fits_well_enough(usage));
    let are_meant: Vec<_> =
        all().map(|it| !has_near_miss && (is_best(it) || is_rival(it))).collect();

    let mut choice = Choice { meant: Vec::new(), others: Vec::new() };
    for ((handle, _), is_meant) in controls.into_iter().zip(are_meant) {
        if is_meant { &mut choice.meant } else { &mut choice.others }.push(handle);
    }
    choice
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::naming::Name;

    /// The positions that are meant, among sketches of `Role name` with a remark after a `|`.
    fn meant(usage: Usage, text: &str, sketches: &[&str]) -> Vec<usize> {
        let control = |(at, sketch): (usize, &&str)| {
            let (role, rest) = sketch.split_once(' ').unwrap();
            let (name, remark) = rest.split_once('|').unwrap_or((rest, ""));
            let mut control =
                Control::new(role.parse::<Role>().unwrap(), Name::new(text).fit(name)?);
            control.is_blocked = remark == "blocked";
            control.is_out_of_reach = remark == "closed";
            control.is_hint = remark == "hint";
            Some((at, control))
        };
        choose(sketches.iter().enumerate().filter_map(control), usage).meant
    }

    fn pressed(text: &str, sketches: &[&str]) -> Vec<usize> {
        meant(Usage::Press, text, sketches)
    }

    #[test]
    fn a_command_needs_its_name_and_a_field_whole_words() {
        for role in ["Button", "Hyperlink", "MenuItem", "Text"] {
            let [opposite, longer] = ["Don't Save", "Save all"].map(|it| format!("{role} {it}"));
            assert_eq!(pressed("Save", &[&opposite]), [0; 0], "{role}");
            assert_eq!(pressed("Save", &[&opposite, &longer]), [1], "{role}");
            assert_eq!(meant(Usage::Reach, "Save", &[&opposite]), [0], "{role}");
        }
        assert_eq!(pressed("terms", &["CheckBox I accept the terms"]), [0]);
        assert_eq!(pressed("Save", &["Dialog Save changes?"]), [0; 0]);
        for usage in [Usage::Press, Usage::Reach] {
            assert_eq!(meant(usage, "male", &["RadioButton Female"]), [0; 0]);
        }
        assert_eq!(meant(Usage::Read, "male", &["RadioButton Female"]), [0]);
    }

    #[test]
    fn equals_tie() {
        assert_eq!(pressed("Korea", &["ListItem North Korea", "ListItem Korea, South"]), [0, 1]);
        assert_eq!(pressed("Fill", &["MenuItem Fill…", "MenuItem Fill"]), [0, 1]);
        assert_eq!(pressed("Fill", &["Button Fill…", "Button Fill"]), [1]);
    }

    #[test]
    fn an_exact_name_never_yields_to_a_looser_one() {
        assert_eq!(pressed("Reset", &["Button Reset|blocked", "Button Reset all"]), [0]);
        assert_eq!(pressed("Reset", &["MenuItem Reset|closed", "Button Reset all"]), [0]);
        assert_eq!(pressed("Reset", &["Button Reset|hint", "Button Reset all"]), [0]);
        assert_eq!(pressed("Reset", &["Button Reset|blocked", "Button Reset"]), [1]);
        assert_eq!(pressed("Reset", &["Button Reset|hint", "Button Reset"]), [1]);
    }

    #[test]
    fn a_name_that_holds_all_of_the_text_wins() {
        assert_eq!(pressed("Fill…", &["MenuItem Fill...", "MenuItem Fill"]), [0]);
        assert_eq!(pressed("Find…", &["MenuItem Find…|closed", "Button Find"]), [0]);
    }

    #[test]
    fn a_caption_is_never_pressed_in_place_of_a_control() {
        assert_eq!(pressed("City:", &["Text City:", "Edit City"]), [1]);
        assert_eq!(pressed("Save", &["Text Save changes?", "Button Save all"]), [1]);
        assert_eq!(pressed("Save", &["Text Save changes?", "Button Don't Save"]), [0; 0]);
        assert_eq!(pressed("Sign in", &["Text Sign in", "Button Sign in with a key"]), [0, 1]);
        assert_eq!(pressed("a.txt", &["Text a.txt", "Button Delete a.txt"]), [0]);
    }
}
