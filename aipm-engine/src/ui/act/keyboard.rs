//! Typing with the real keyboard. Characters for which it has no key are put in instead.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::RealInput;
use super::insertion::Insertion;
use crate::model::Chord;

/// Presses the keys. What cannot be delivered is refused before anything is typed.
pub(super) async fn type_keys(input: &RealInput<'_>, keys: Vec<Chord>) -> Result<()> {
    let lacking = input.lacking(keys.clone()).await?;
    let Some(last) = keys.iter().rposition(|key| lacking.contains(key)) else {
        return input.press(keys).await;
    };
    if lacking.iter().any(|key| key.character().is_none()) {
        return Err(no_key().with_remedy(Remedy::Act, "Use the app's menu."));
    } else if keys[..last].contains(&Chord::TAB) {
        return Err(no_key().with_next_action("Send what follows a tab in a call of its own."));
    }
    let way_in = async |advice| {
        Insertion::at_focus(input).await?.ok_or_else(|| no_key().with_next_action(advice))
    };
    let advice = "Nothing was typed. Leave those characters out, or ask the person to type them.";
    let mut checked = Some(way_in(advice).await?);
    for run in keys.chunk_by(|a, b| a.character().is_some() == b.character().is_some()) {
        if !run.iter().any(|key| lacking.contains(key)) {
            input.press(run.into()).await?;
            // The keys may move the focus, and must have arrived before the text that follows.
            let app = &input.context.accessible().await?.app;
            app.ping().await.and(app.ping().await)?;
            checked = None;
            continue;
        }
        let way = match checked.take() {
            Some(way) => way,
            None => way_in("Part of the text was typed: read the window.").await?,
        };
        way.put(input, &String::from_iter(run.iter().filter_map(|key| key.character()))).await?;
    }
    Ok(())
}

fn no_key() -> Error {
    let message = "the person's keyboard layout lacks some of these characters, and this desktop takes no other";
    Error::new(ErrorKind::Unsupported, message)
}
