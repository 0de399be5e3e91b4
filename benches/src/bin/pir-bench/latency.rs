//! From a change on the screen to the reply of a wait that was asleep.

use std::{thread::sleep, time::Duration};

use benches::{Row, median, show, timed};
use e2e::{Pir, assert_has, json};

use crate::{Blinker, DESKTOPS, SCREEN, name_of, native_and_polling, spread_pauses};

const FRAME: Duration = Duration::from_micros(16_667);

pub(crate) fn run() {
    for desktop in DESKTOPS.map(|start| start()) {
        let (mut blinker, [native, polling]) =
            (Blinker::new(&desktop), native_and_polling(&desktop));
        let ours = measure(&native, &mut blinker, 21, FRAME);
        // One cycle of a poller is its interval and a capture.
        let theirs = measure(&polling, &mut blinker, 9, Duration::from_millis(550));
        let what = format!("pir: from a change to the reply, 1080p, {}", name_of(&desktop));
        if desktop.is_sway() {
            Row::new(what, show(ours))
                .beside(format!("polling {}", show(theirs)), theirs.div_duration_f64(ours))
                .target("a frame + 10 ms", ours <= FRAME + Duration::from_millis(10));
        } else {
            Row::compare(what, ours, ("polling", theirs), 30.0);
        }
    }
}

fn measure(pir: &Pir, blinker: &mut Blinker<'_>, runs: usize, period: Duration) -> Duration {
    pir.define("screen", SCREEN);
    let (first_capture, _) = timed(|| pir.sample("screen"));
    let mut phase = spread_pauses(period);
    median(runs, || {
        let call = json!({ "name": "screen", "since": "last", "metric": "rmse" });
        let wait = pir.begin("wait_for_change", call);
        sleep(first_capture + 6 * FRAME + phase());
        assert!(!wait.is_done());
        let (took, reply) = timed(|| {
            blinker.toggle();
            wait.result()
        });
        assert_has(&reply, json!({ "changed": true, "vs_baseline": { "peak": 1 } }));
        took
    })
}
