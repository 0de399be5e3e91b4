use e2e::{Canvas, Desktop, example, until};
use pir_core::Rect;

#[test]
fn the_alarm_is_raised_only_once_the_clock_stops() {
    let desktop = Desktop::x11();
    let mut bar = Canvas::open(&desktop, Rect::new(0, 0, 1920, 26));
    let mut command = desktop.command(example("frozen_bar"));
    command.args(["0,0 1920x26", "--frozen-after", "5", "--call", "1"]);
    let mut agent = desktop.start(&mut command);

    // Each tick has a new colour, so that no two samples can match by chance.
    let mut colours = (0..).map(|tick: u32| tick.wrapping_mul(0x35_71_a3) & 0xff_ff_ff);
    until("more calls than the alarm would take", || {
        bar.fill(Rect::new(1800, 4, 20, 18), colours.next().unwrap());
        assert_eq!(agent.status(), None, "{}", agent.output());
        agent.output().lines().count() > 7
    });
    assert_eq!(agent.wait().code(), Some(2));
    assert!(agent.output().contains("ALARM"), "{}", agent.output());
}
