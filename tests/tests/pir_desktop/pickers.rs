//! The real `slop` and `slurp`, driven by synthetic pointer input.

use std::{thread::sleep, time::Duration};

use e2e::{Canvas, Desktop, Pending, Pir, Pointer, Value, assert_has, children, json, until};
use pir_core::Rect;

use crate::WINDOW;

const SWAY_PICK: &str = r#"swaymsg -t get_tree | jq -r '.. | select(.visible? == true) | "\(.rect.x),\(.rect.y) \(.rect.width)x\(.rect.height) \(.id)"' | slurp -r -f '%l'"#;

struct Person<'a> {
    desktop: &'a Desktop,
    pointer: Option<Pointer>,
}

impl<'a> Person<'a> {
    fn at(desktop: &'a Desktop) -> Self {
        Self { desktop, pointer: desktop.is_sway().then(|| Pointer::plug_in(desktop)) }
    }

    /// Nothing tells when a selector is listening, so the gesture is repeated until it answers.
    fn drags(&mut self, call: Pending<'_>, from: (i32, i32), to: (i32, i32)) -> Value {
        let ((x, y), (to_x, to_y)) = (from, to);
        // slop looks at the pointer once a frame, so each state has to last.
        let steps = format!(
            "xdotool mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mousemove {to_x} {to_y} sleep 0.3 mouseup 1"
        );
        until("the selector to answer", || {
            sleep(Duration::from_millis(300));
            call.is_done() || {
                match &mut self.pointer {
                    Some(pointer) => pointer.drag(from, to),
                    None => _ = self.desktop.run(&steps.split(' ').collect::<Vec<_>>()),
                }
                false
            }
        });
        call.reply().body
    }

    /// Asks until the answer is `expected`: a selector that starts mid-gesture sees half of it, or
    /// fails to grab the pointer.
    #[track_caller]
    fn answers(
        &mut self,
        ask: impl Fn() -> Pending<'a>,
        from: (i32, i32),
        to: (i32, i32),
        expected: Value,
    ) {
        let is_expected = |reply: &Value| {
            expected.as_object().unwrap().iter().all(|(key, value)| reply["result"][key] == *value)
        };
        let mut reply = Value::Null;
        for _ in 0..10 {
            reply = self.drags(ask(), from, to);
            if is_expected(&reply) {
                return;
            }
        }
        panic!("expected {expected}, and the last reply was {reply}");
    }

    #[track_caller]
    fn draws(&mut self, ask: impl Fn() -> Pending<'a>, rect: Rect, expected: Value) {
        // Both selectors count the last unit in.
        let far = (rect.x + rect.w.cast_signed() - 1, rect.y + rect.h.cast_signed() - 1);
        self.answers(ask, (rect.x, rect.y), far, expected);
    }
}

fn a_drag_defines_a_region_a_part_of_a_window_or_a_mask(desktop: Desktop) {
    let (canvas, pir) = (Canvas::open(&desktop, WINDOW), Pir::start(&desktop));
    let (mut person, drawn) = (Person::at(&desktop), Rect::new(250, 150, 200, 100));

    let ask = || pir.begin("pick_region", json!({ "name": "r", "purpose": "the build" }));
    person.draws(
        ask,
        drawn,
        json!({ "x": 250, "y": 150, "w": 200, "h": 100, "purpose": "the build" }),
    );

    let ask =
        || pir.begin("pick_region", json!({ "name": "r", "purpose": "it", "follow_window": true }));
    person.draws(
        ask,
        drawn,
        json!({ "window": canvas.id(), "anchor": Rect::new(50, 50, 200, 100) }),
    );

    canvas.move_to(600, 400);
    let ask = || {
        let anchor = Rect::new(50, 50, 200, 100);
        pir.call("define_window", json!({ "name": "r", "window": canvas.id(), "anchor": anchor }));
        pir.sample("r");
        pir.begin("pick_mask", json!({ "name": "r" }))
    };
    person.draws(ask, Rect::new(660, 470, 50, 40), json!({ "masks": [Rect::new(10, 20, 50, 40)] }));
    assert_has(&pir.sample("r"), json!({ "vs_previous": null }));
}

fn a_click_picks_a_window_by_default_and_by_the_usual_command(desktop: Desktop) {
    let _other = Canvas::open(&desktop, Rect { x: 900, ..WINDOW });
    let canvas = Canvas::open(&desktop, WINDOW);
    let usual = if desktop.is_sway() { SWAY_PICK } else { "xdotool selectwindow" };
    for vars in [&[][..], &[("PIR_PICK_WINDOW_CMD", usual)]] {
        let pir = Pir::with(&desktop, vars);
        let ask = || pir.begin("pick_window", json!({ "name": "w" }));
        let expected = json!({ "window": canvas.id(), "x": 200, "y": 100, "w": 400, "h": 300 });
        Person::at(&desktop).answers(ask, (300, 200), (300, 200), expected);
    }
}

fn escape_cancels_and_no_answer_times_out(desktop: Desktop) {
    let (_person, pir) =
        (Person::at(&desktop), Pir::with(&desktop, &[("PIR_SELECT_TIMEOUT_MS", "600000")]));
    let escape: &[_] = match desktop.is_sway() {
        true => &["wtype", "-s", "300", "-k", "Escape", "-s", "100"],
        false => {
            &["xdotool", "sleep", "0.3", "keydown", "Escape", "sleep", "0.3", "keyup", "Escape"]
        }
    };
    let ask = json!({ "name": "r", "purpose": "test" });
    let call = pir.begin("pick_region", ask.clone());
    until("Escape to be heard", || call.is_done() || !desktop.run(escape).is_empty());
    assert_has(&call.error(), json!({ "code": "cancelled" }));

    let pir = Pir::with(&desktop, &[("PIR_SELECT_TIMEOUT_MS", "500")]);
    assert_has(&pir.fail("pick_region", ask), json!({ "code": "timeout" }));
    until("the selector to be gone", || children(pir.0.pid()).is_empty());
}

on_both!(
    a_drag_defines_a_region_a_part_of_a_window_or_a_mask,
    a_click_picks_a_window_by_default_and_by_the_usual_command,
    escape_cancels_and_no_answer_times_out,
);

#[test]
fn a_click_in_a_decorated_x11_window_picks_the_client_and_not_its_frame() {
    let desktop = Desktop::x11();
    let app = desktop.open(&["xterm", "-T", "framed", "-geometry", "+200+150"], "framed");
    let pir = Pir::start(&desktop);
    let ask = || pir.begin("pick_window", json!({ "name": "w" }));
    Person::at(&desktop).answers(
        ask,
        (300, 300),
        (300, 300),
        json!({ "window": app.window.to_string() }),
    );
}
