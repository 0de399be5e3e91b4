//! A list that shifts by itself is clicked just after a shift, or not at all.

use std::time::Duration;

use aipm_client::api::{Act, Find};
use aipm_client::{ErrorKind, Result};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::choosing::click;
use super::engine::TestEngine;
use crate::platform::memory::World;

/// Each row's button has a name of its own, or they are all "Delete".
const LAYOUTS: [&str; 2] = ["\n Button Delete NAME", "\n Text NAME\n Button Delete"];

fn list(layout: &str) -> TestEngine {
    let rows = ["ash", "elm", "fir", "oak"].map(|name| layout.replace("NAME", name));
    TestEngine::with(&format!("Window List{}", rows.concat()))
}

fn delete_elm(engine: &TestEngine) -> Act {
    let has_twins = engine.world().frames[0].ids().len() > 5;
    match has_twins {
        true => click(engine.window(), "Delete").within("elm"),
        false => click(engine.window(), "Delete elm"),
    }
}

/// Draws each row in the elements of the one before it.
fn shift(world: &mut World) {
    let tree = &mut world.frames[0];
    let mut labels = Vec::from_iter(tree.ids().skip(1).map(|id| tree[id].label.clone()));
    let row = labels.len() / 4;
    labels.rotate_left(row);
    (1..).zip(labels).for_each(|(id, label)| tree[id].label = label);
}

async fn while_shifting<T>(
    engine: &TestEngine,
    period: Duration,
    work: impl Future<Output = T>,
) -> T {
    let app = async {
        loop {
            sleep(period).await;
            engine.change(shift);
        }
    };
    tokio::select! { outcome = work => outcome, never = app => never }
}

/// Reads the list, thinks, clicks, and gives the time since the list's last shift.
async fn click_after(engine: &TestEngine, period: Duration, thought: Duration) -> Result<u128> {
    let began = Instant::now();
    let agent = async {
        engine.send(Find::new(engine.window())).await?;
        sleep(thought).await;
        let (note, clicked_after) = oneshot::channel();
        engine.before("click", move |_| _ = note.send(began.elapsed()));
        engine.send(delete_elm(engine)).await?;
        Ok(clicked_after.await.unwrap().as_millis() % period.as_millis())
    };
    while_shifting(engine, period, agent).await
}

#[tokio::test(start_paused = true)]
async fn a_click_never_comes_shortly_before_a_shift() {
    for layout in LAYOUTS {
        for thought in (1010..2000).step_by(70).map(Duration::from_millis) {
            let engine = list(layout);
            engine.world().reporting_delay = Duration::from_millis(350);
            let since_shift = click_after(&engine, Duration::from_secs(1), thought).await.unwrap();
            assert!(since_shift < 100, "{since_shift} ms after {thought:?} in {layout:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_that_shifts_faster_than_its_app_reports_is_refused() {
    let engine = list(LAYOUTS[0]);
    engine.world().reporting_delay = Duration::from_millis(350);
    let refusal = click_after(&engine, Duration::from_millis(300), Duration::from_millis(400));
    assert_eq!(refusal.await.unwrap_err().kind(), ErrorKind::ElementNotFound);
    assert!(engine.actions().is_empty());
}

#[tokio::test(start_paused = true)]
async fn clicks_in_a_row_do_not_hide_that_it_shifts_by_itself() {
    let (engine, began) = (list(LAYOUTS[0]), Instant::now());
    let agent = async {
        for _ in 0..40 {
            engine.before("click", shift);
            engine.send(delete_elm(&engine)).await.unwrap();
            assert!(began.elapsed().as_millis() % 1000 < 800, "{:?}", began.elapsed());
            sleep(Duration::from_millis(30)).await;
        }
    };
    while_shifting(&engine, Duration::from_secs(1), agent).await;
}

#[tokio::test(start_paused = true)]
async fn a_list_that_only_clicks_shift_is_watched_once() {
    let engine = list(LAYOUTS[0]);
    let mut waited = Vec::new();
    for _ in 0..8 {
        let began = Instant::now();
        engine.before("click", shift);
        engine.send(delete_elm(&engine)).await.unwrap();
        waited.push(!began.elapsed().is_zero());
    }
    assert_eq!(waited, [false, true, false, false, false, false, false, false]);
}

#[tokio::test(start_paused = true)]
async fn a_name_that_only_changes_causes_no_wait() {
    let engine = TestEngine::with("Window App\n Button Resend in 9\n Button Cancel");
    engine.send(Find::new(engine.window())).await.unwrap();
    engine.world().named("Resend in 9").label = "Resend in 8".into();
    let began = Instant::now();
    engine.send(click(engine.window(), "Resend")).await.unwrap();
    assert!(began.elapsed().is_zero());
}
