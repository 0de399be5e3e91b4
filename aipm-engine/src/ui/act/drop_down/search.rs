//! Finding an option that is not among the rows in view: by a filter, the wheel or the arrow keys.

use std::time::Duration;

use aipm_client::naming::{Fit, Name};
use aipm_client::{Error, ErrorKind, Remedy, Result};
use tokio::time::Instant;

use super::{DropDown, FADE_TIMEOUT};
use crate::model::Chord;
use crate::platform::Wheel;
use crate::ui::act::LiveElement;
use crate::ui::act::aim::reach;
use crate::ui::act::focus::enter_field;
use crate::ui::act::keyboard::type_keys;
use crate::ui::act::retype::{replacing_keys, text_of};
use crate::ui::act::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use crate::ui::act::typed::read_back;
use crate::ui::read::screen_rects;
use crate::ui::select::Options;
use crate::util::Deadline;

/// For how long a list is scrolled in search of an option.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(20);

impl<'a> DropDown<'a> {
    /// Looks for an option that is not among the rows that show.
    pub(super) async fn search(&mut self, mut rows: Options, wanted: &str) -> Result<Options> {
        if let Some(field) = self.filter_field(&rows)
            && let Ok(keys) = replacing_keys(&field.element, wanted)
        {
            let old = text_of(&field).await?.unwrap_or_default();
            enter_field(&self.input, &field).await?;
            type_keys(&self.input, keys).await?;
            // Until the field shows all of it, the rows are those for a part, and about to be replaced.
            _ = read_back(&field, wanted.into(), APPLY_TIMEOUT).await?;
            self.filtered = Some((field, old));
            let mut filtered = self.list.once_filled(wanted, &rows.texts(), SHOW_TIMEOUT).await?;
            if !filtered.may_have(wanted) {
                // That may have been a word that it is loading.
                filtered = self.list.once_filled(wanted, &filtered.texts(), APPLY_TIMEOUT).await?;
            }
            if filtered.may_have(wanted) || rows.all.is_empty() {
                return Ok(filtered);
            }
            // It may filter by something else than what it shows.
            self.unfilter().await?;
            rows = self.list.once_filled(wanted, &filtered.texts(), APPLY_TIMEOUT).await?;
        }
        let deadline = Instant::now() + SEARCH_TIMEOUT;
        let (rows, passed) = self.scroll_to(rows, wanted, deadline).await?;
        let name = Name::new(wanted);
        match &Vec::from_iter(passed.into_iter().filter(|it| name.fit(it) >= Some(Fit::Words)))[..]
        {
            _ if rows.has_exactly(wanted) => Ok(rows),
            [only] => Ok(self.scroll_to(rows, only, deadline + SEARCH_TIMEOUT / 2).await?.0),
            several if !several.iter().all(|it| rows.has_exactly(it)) => {
                Err(Error::new(ErrorKind::Ambiguous, format!("{} options match", several.len()))
                    .with_next_action("Call again with one of `options`.")
                    .with_detail("options", several))
            }
            _ => Ok(rows),
        }
    }

    /// Scrolls a list that draws only the rows in view. Also gives the texts that it passed.
    async fn scroll_to(
        &self,
        mut rows: Options,
        wanted: &str,
        deadline: Instant,
    ) -> Result<(Options, Vec<String>)> {
        const PIXELS_A_NOTCH: u32 = 120;
        let mut passed = rows.texts();
        let shown = Vec::from_iter(rows.all.iter().filter(|it| it.element.is_shown()));
        let (Some(middle), false) = (shown.get(shown.len() / 2), rows.has_exactly(wanted)) else {
            return Ok((rows, passed));
        };
        let row = self.control.other(&middle.element);
        let point = reach(&self.input, &row.locate_in(rows.snapshot.clone())?).await?;
        let ends = [0, rows.all.len() - 1].map(|at| rows.all[at].id);
        let ends = screen_rects(self.control.window, &rows.snapshot.tree, &ends).await?;
        let height = ends[0].zip(ends[1]).map_or(0, |(first, last)| first.y.abs_diff(last.y));
        for wheel in [Wheel::Down, Wheel::Up] {
            while !rows.has_exactly(wanted) {
                if Instant::now() > deadline {
                    let message = "the list is too long to search, and takes no filter";
                    return Err(Error::new(ErrorKind::LimitReached, message)
                        .with_remedy(Remedy::Act, "Open it with a click, and scroll in it."));
                }
                let before = rows.texts();
                self.input.turn_wheel(point, wheel, (height / PIXELS_A_NOTCH).clamp(1, 3)).await?;
                let has_moved = |now: &Options| now.texts() != before;
                rows = Deadline::after(FADE_TIMEOUT)
                    .poll(|| self.list.rows(wanted), has_moved)
                    .await?;
                if !has_moved(&rows) {
                    break;
                }
                let new =
                    Vec::from_iter(rows.texts().into_iter().filter(|it| !passed.contains(it)));
                passed.extend(new);
            }
        }
        Ok((rows, passed))
    }

    /// The control itself, or a field in it or above its rows.
    fn filter_field(&self, rows: &Options) -> Option<LiveElement<'a>> {
        let (then, now) = (self.located.tree(), &rows.snapshot.tree);
        let is_new = |&id: &usize| then.position(&now[id].node).is_none();
        let own =
            now.position(&self.control.element.node).into_iter().flat_map(|id| now.subtree(id));
        let mut fields = own.chain(now.ids().filter(|&id| now[id].states.focused).filter(is_new));
        let id = fields.find(|&id| now[id].traits.editable && !now[id].states.read_only)?;
        Some(self.control.other(&now[id]))
    }

    pub(super) async fn unfilter(&mut self) -> Result<()> {
        let Some((field, old)) = self.filtered.take() else { return Ok(()) };
        // In an empty field, Backspace would take away an earlier choice.
        match text_of(&field).await?.is_some_and(|now| !now.is_empty() && now != old) {
            true => type_keys(&self.input, replacing_keys(&field.element, &old)?).await,
            false => Ok(()),
        }
    }

    /// For one that shows no rows, and whose arrow keys go from option to option. It ends on the old
    /// choice unless it finds `wanted`.
    pub(super) async fn step_to(&self, wanted: &str) -> Result<String> {
        // The way back takes as long again.
        let (name, deadline) = (Name::new(wanted), Instant::now() + SEARCH_TIMEOUT / 2);
        let shown =
            || async { Ok(self.look("").await?.1.and_then(|face| face.texts.into_iter().next())) };
        let (mut now, mut passed) = (shown().await?, Vec::new());
        let old = self.face.texts.first();
        for (key, is_way_back) in [(Chord::DOWN, false), (Chord::UP, false), (Chord::DOWN, true)] {
            while let Some(text) = now.clone() {
                if name.fit(&text).is_some_and(Fit::is_exact) {
                    if self.control.is_now(|now| now.states.expanded).await? == Some(true) {
                        self.input.press(vec![Chord::ENTER]).await?;
                        self.stays_open(APPLY_TIMEOUT).await?;
                    }
                    return Ok(text);
                } else if is_way_back && Some(&text) == old
                    || !is_way_back && Instant::now() > deadline
                {
                    break;
                }
                self.input.press(vec![key]).await?;
                now = Deadline::after(FADE_TIMEOUT).poll(shown, |it| *it != now).await?;
                let has_moved = now.as_ref() != Some(&text);
                passed.extend(Some(text).filter(|text| !passed.contains(text)));
                if !has_moved {
                    break;
                }
            }
        }
        Err(Error::new(ErrorKind::OptionNotFound, "no option has just that text")
            .with_next_action("Call again with one of `options`.")
            .with_detail("options", passed))
    }
}
