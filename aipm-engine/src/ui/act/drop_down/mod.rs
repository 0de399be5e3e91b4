//! Picking from a drop-down as a person does: open it, find the row, press it, and see what it shows.

mod search;

use std::time::Duration;

use aipm_client::naming::LEVEL_SEPARATOR;
use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::aim::is_truly_covered;
use super::face::{Face, is_chosen};
use super::focus::ask_for_focus;
use super::highlight::highlight;
use super::open_list::OpenList;
use super::pointer::press_on;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT, SHOW_TIMEOUT};
use super::{Attempt, LiveElement, Located, RealInput};
use crate::model::{Chord, Role, Tree};
use crate::platform::{Action, Press};
use crate::ui::read::{MIN_PIXELS, screen_rects, with_texts};
use crate::ui::select::{Choice, Options, check_enabled};
use crate::util::Deadline;

/// A list that closes may take this long to fade, and to be reported as gone.
const FADE_TIMEOUT: Duration = Duration::from_millis(900);

struct DropDown<'a> {
    input: RealInput<'a>,
    control: &'a LiveElement<'a>,
    /// The control before it was opened.
    located: Located<'a>,
    face: Face,
    list: OpenList<'a>,
    /// The field that a filter was typed in, with what it held before.
    filtered: Option<(LiveElement<'a>, String)>,
    /// The role of the row that was pressed.
    pressed: Option<Role>,
}

pub(super) async fn pick_from_drop_down(
    control: &LiveElement<'_>,
    wanted: &str,
) -> Result<Attempt> {
    let (input, window) = (RealInput::acquire(control.context).await?, control.window);
    let mut snapshot = window.current_snapshot().await?;
    if control.is_in_page() {
        snapshot = with_texts(window, snapshot).await?;
    }
    let located = control.locate_in(snapshot)?;
    let face = Face::of(window, located.tree(), located.id, &[]).await?;
    let list = OpenList::of(control, &located).await?;
    let mut drop_down =
        DropDown { input, control, located, face, list, filtered: None, pressed: None };
    let rows = drop_down.open(wanted).await?;
    match drop_down.pick(rows, wanted).await {
        Ok(value) => Ok(Attempt::with_value(Some(value))),
        Err(error) => Err(drop_down.give_up(error).await?),
    }
}

impl<'a> DropDown<'a> {
    async fn open(&self, wanted: &str) -> Result<Options> {
        let (tree, id) = (self.located.tree(), self.located.id);
        let field = tree.below(id).find(|&it| tree[it].role.holds_text());
        // In a page's own list the usual key may go to the next option instead.
        let is_pages_own = !self.list.is_scripted && tree.page_of(id).is_some();
        let key =
            if is_pages_own && !tree[id].traits.editable { Chord::SPACE } else { Chord::OPEN_LIST };
        let by_key = || async {
            let focused =
                field.map_or_else(|| self.control.clone(), |it| self.control.other(&tree[it]));
            let has_focus = ask_for_focus(&focused).await?;
            if has_focus {
                self.input.press(vec![key]).await?;
            }
            Ok::<_, Error>(has_focus)
        };
        // A click on one that can also be typed in would reach its field.
        let takes_key = !self.list.is_scripted;
        // Another key or click would close one that is open.
        if !(self.face.is_open || takes_key && by_key().await?) {
            match self.press_box().await {
                Err(error) if error.kind() == ErrorKind::TargetCovered && self.list.is_scripted => {
                    by_key().await?.then_some(()).ok_or(error)?;
                }
                pressed => pressed?,
            }
        }
        // One that takes a filter may offer nothing until it has that.
        let may_be_empty = self.list.is_scripted && tree[id].traits.editable;
        let limit = if may_be_empty { FADE_TIMEOUT } else { SHOW_TIMEOUT };
        if !self.list.is_scripted {
            let has_reacted = || async {
                let (rows, face) = self.look(wanted).await?;
                Ok(!rows.all.is_empty() || face.is_some_and(|face| face.texts != self.face.texts))
            };
            Deadline::after(limit).until(has_reacted).await?;
        }
        let limit = if self.list.is_scripted { limit } else { FADE_TIMEOUT };
        self.list.once_filled(wanted, &[], limit).await
    }

    /// A page may keep the control itself too small to see, in a box that takes its clicks.
    async fn press_box(&self) -> Result<()> {
        let (tree, id) = (self.located.tree(), self.located.id);
        let own = screen_rects(self.control.window, tree, &[id]).await?[0];
        let is_tiny = self.list.is_scripted && own.is_none_or(|it| it.w.min(it.h) < MIN_PIXELS);
        let holder =
            tree[id].parent.filter(|&it| is_tiny && tree.is_within(it, &[tree.box_of(id)]));
        let pressed =
            holder.map_or_else(|| self.control.clone(), |it| self.control.other(&tree[it]));
        press_on(&self.input, &pressed.locate_in(self.located.snapshot.clone())?, Press::default())
            .await
    }

    /// Gives what the control then shows.
    async fn pick(&mut self, mut rows: Options, mut wanted: &str) -> Result<String> {
        if rows.all.is_empty() && !self.list.is_scripted && !self.face.texts.is_empty() {
            return self.step_to(wanted).await;
        }
        // In a list of lists, each level opens the next.
        while let Some((level, rest)) = wanted.split_once(LEVEL_SEPARATOR)
            && self.list.is_scripted
            && !rows.may_have(wanted)
            && rows.may_have(level)
        {
            self.press(&rows, rows.find(self.control.window, level).await?).await?;
            let next = rest.split(LEVEL_SEPARATOR).next().unwrap_or(rest);
            (rows, wanted) =
                (self.list.once_filled(next, &rows.texts(), SHOW_TIMEOUT).await?, rest);
        }
        if self.list.is_scripted && !rows.has_exactly(wanted) {
            // One that takes several choices may drop those from its list.
            if self.face.count(wanted) > 0 && !self.face.is_typed {
                return self.close().await.map(|()| wanted.to_owned());
            }
            rows = self.search(rows, wanted).await?;
        }
        if rows.all.is_empty() {
            return Err(Error::new(
                ErrorKind::CannotSelect,
                "the list showed no options when it was opened",
            )
            .with_remedy(Remedy::Act, "If it offers them as you type, use the intent type."));
        }
        let at = rows.find(self.control.window, wanted).await?;
        let option = &rows.all[at];
        let is_marked = option.element.states.selected || option.element.states.checked;
        // Where several can be chosen, another press would take it back.
        if self.list.is_scripted
            && is_marked
            && self.face.count(&option.text) > 0
            && !self.face.is_typed
        {
            self.unfilter().await?;
            return self.close().await.map(|()| option.text.clone());
        }
        self.press(&rows, at).await?;
        self.pressed = Some(option.element.role);
        self.confirm(option).await
    }

    async fn press(&self, rows: &Options, at: usize) -> Result<()> {
        let row = self.control.other(&rows.all[at].element);
        check_enabled(&row.element)?;
        if !self.list.is_scripted && row.ask(Action::Click).await?.is_accepted() {
            return Ok(());
        }
        if self.list.is_scripted || !self.control.element.traits.prefers_real_input {
            let located = row.locate_in(rows.snapshot.clone())?;
            match press_on(&self.input, &located, Press::default()).await {
                Err(error)
                    if error.kind() == ErrorKind::TargetCovered && !self.list.is_scripted => {}
                Err(error)
                    if error.kind() == ErrorKind::TargetCovered
                        && !is_truly_covered(&row.element, &error) =>
                {
                    return row.ask(Action::Click).await?.is_accepted().then_some(()).ok_or(error);
                }
                pressed => return pressed,
            }
        }
        let elements = Vec::from_iter(rows.all.iter().map(|option| &option.element));
        if !highlight(&self.input, &elements, at).await? {
            let message = "the open list would not move to the option";
            return Err(Error::new(ErrorKind::SelectionNotApplied, message)
                .with_remedy(Remedy::Act, "Open the list with a click, then click the option."));
        }
        self.input.press(vec![Chord::ENTER]).await
    }

    async fn confirm(&self, option: &Choice) -> Result<String> {
        let text = &option.text;
        let shown = || async {
            if !self.list.is_scripted && self.control.element.role == Role::ComboBox {
                return Ok(is_chosen(self.control, option).await?.then(|| text.clone()));
            }
            let (rows, face) = self.look(text).await?;
            let row = rows.all.iter().find(|row| row.text == *text).map(|row| row.element.states);
            let is_closed = rows.all.is_empty() || self.face_says_closed(face.as_ref());
            let Some(face) = face else {
                // The page is hidden from accessibility for as long as the list is open.
                let is_marked = row.is_some_and(|it| it.selected || it.checked);
                return Ok(
                    (is_marked || self.cell_shows(&rows.snapshot.tree, text)).then(|| text.clone())
                );
            };
            // What we typed as a filter shows too, until the list closes.
            let typed = usize::from(self.filtered.is_some() && face.is_typed && !is_closed);
            let (now, then) = (face.count(text).saturating_sub(typed), self.face.count(text));
            // A menu's button need not show what was picked.
            let shows_nothing = self.control.element.role == Role::Button && rows.all.is_empty();
            Ok(match now > then || now == then && now > 0 && is_closed || shows_nothing {
                true => Some(text.clone()),
                false => face.rewording_of(text, &self.face).filter(|_| is_closed).map(Into::into),
            })
        };
        let Some(shown) = Deadline::after(SHOW_TIMEOUT).poll(shown, Option::is_some).await? else {
            let message = "the option was picked, but the list does not show it as chosen";
            return Err(Error::new(ErrorKind::SelectionNotApplied, message)
                .with_remedy(Remedy::GetTree, "Look at the list."));
        };
        if self.list.is_scripted && self.stays_open(FADE_TIMEOUT).await? {
            self.close().await?;
        }
        Ok(shown)
    }

    /// A grid's cell has its drop-down only while it is edited.
    fn cell_shows(&self, now: &Tree, text: &str) -> bool {
        let then = self.located.tree();
        let cell = then.above(self.located.id).find(|&it| then[it].role == Role::DataItem);
        cell.and_then(|cell| now.position(&then[cell].node))
            .is_some_and(|id| now[id].name() == text)
    }

    /// The rows that show, and the control's face unless the control is gone.
    async fn look(&self, wanted: &str) -> Result<(Options, Option<Face>)> {
        let mut rows = self.list.rows(wanted).await?;
        // A choice may bring new texts, which are no rows.
        rows.all.retain(|row| self.pressed.is_none_or(|role| role == row.element.role));
        let (window, tree) = (self.control.window, &rows.snapshot.tree);
        let Some(id) = tree.successor(self.located.tree(), self.located.id) else {
            return Ok((rows, None));
        };
        // A page that was hidden comes back new, and a choice is drawn anew in the control's box.
        let is_row =
            |&it: &usize| tree[id].states.expanded && !tree.is_within(it, &[tree.box_of(id)]);
        let ids = Vec::from_iter(rows.all.iter().map(|row| row.id).filter(is_row));
        let face = Face::of(window, tree, id, &ids).await?;
        Ok((rows, Some(face)))
    }

    fn face_says_closed(&self, face: Option<&Face>) -> bool {
        self.control.element.traits.expandable && face.is_some_and(|face| !face.is_open)
    }

    async fn stays_open(&self, limit: Duration) -> Result<bool> {
        let is_closed = || async {
            let (rows, face) = self.look("").await?;
            Ok(self.list.is_scripted && self.face_says_closed(face.as_ref())
                || rows.all.is_empty() && face.is_none_or(|face| !face.is_open))
        };
        Ok(!Deadline::after(limit).until(is_closed).await?)
    }

    /// With the list closed, the key would close the dialog around it.
    async fn close(&self) -> Result<()> {
        if self.stays_open(Duration::ZERO).await? {
            self.input.press(vec![Chord::ESCAPE]).await?;
            self.stays_open(APPLY_TIMEOUT).await?;
        }
        Ok(())
    }

    /// Leaves the old choice, or else says what the control shows now.
    async fn give_up(&mut self, error: Error) -> Result<Error> {
        self.unfilter().await?;
        self.close().await?;
        let is_as_before = |face: &Option<Face>| {
            face.as_ref() == Some(&Face { is_open: false, ..self.face.clone() })
        };
        let face = || async { Ok(self.look("").await?.1) };
        let face = Deadline::after(SHORT_TIMEOUT).poll(face, is_as_before).await?;
        self.control.context.note_sent(self.pressed.is_some() || !is_as_before(&face));
        Ok(match face.filter(|face| face.texts != self.face.texts) {
            Some(face) => error.with_detail("value", face.texts.join(", ")),
            None => error,
        })
    }
}
