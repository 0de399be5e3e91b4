use super::{Admission::*, *};
use crate::{OnOcclusion, testing::greys};

const RMSE: Rule = Rule { metric: Metric::Rmse, threshold: 0.05 };
const PEAK: Rule = Rule { metric: Metric::Peak, threshold: 0.05 };

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Shows the judge one grey after another, 100 ms apart.
fn show(judge: &mut impl Judge, levels: impl IntoIterator<Item = u8>) {
    for level in levels {
        judge.see(&greys(&[level]), Step { observed: ms(100), unobserved: ms(0) });
    }
}

#[test]
fn a_score_at_the_threshold_is_a_change_but_zero_never_is() {
    let score = |value| Score { rmse: value, peak: value };
    assert!(RMSE.is_change(score(0.05)) && !RMSE.is_change(score(0.0499)));
    assert!(!Rule { threshold: 0.0, ..RMSE }.is_change(score(0.0)));
}

#[test]
fn a_small_thing_is_overlooked_by_rmse_only() {
    let mut bar = [0; 64];
    bar[60] = 60;
    let score = greys(&[0; 64]).score(&greys(&bar));
    assert!(RMSE.overlooks(score) && PEAK.is_change(score) && !PEAK.overlooks(score));
}

#[test]
fn small_steps_add_up_to_a_change() {
    let mut judge = ChangeJudge::new(RMSE, None, None);
    show(&mut judge, [0, 5, 10]);
    assert_eq!((judge.remaining(), judge.departure), (None, None));
    show(&mut judge, [15]);
    let departure = judge.departure.unwrap();
    assert!(departure.vs_previous.rmse < 0.02 && departure.vs_baseline.rmse > 0.05);
    assert_eq!(judge.remaining(), Some(ms(0)));
}

#[test]
fn an_earlier_baseline_is_judged_at_the_first_look() {
    let mut judge = ChangeJudge::new(RMSE, Some(greys(&[0])), None);
    show(&mut judge, [255]);
    assert_eq!(judge.departure.unwrap().vs_baseline.rmse, 1.0);
}

#[test]
fn settling_starts_at_the_change_and_again_at_each_movement() {
    let mut judge = ChangeJudge::new(RMSE, None, Some(ms(200)));
    show(&mut judge, [0, 0, 0, 0]);
    assert_eq!((judge.remaining(), judge.settled()), (None, Some(false)));
    show(&mut judge, [100, 100, 0, 0]);
    assert_eq!(judge.remaining(), Some(ms(100)));
    show(&mut judge, [0]);
    assert_eq!(judge.settled(), Some(true));
    assert!(judge.departure.unwrap().vs_baseline.rmse > 0.3, "the flash is what is reported");
}

#[test]
fn a_slow_drift_is_not_stillness() {
    let mut judge = StillJudge::new(RMSE, ms(1000), None);
    for level in (0..250).step_by(5) {
        show(&mut judge, [level]);
        assert!(!judge.is_still());
    }
    show(&mut judge, [245; 10]);
    assert!(judge.is_still());
}

#[test]
fn a_swing_around_the_first_frame_is_not_stillness() {
    let mut judge = StillJudge::new(RMSE, ms(200), None);
    show(&mut judge, [100, 110, 90]);
    assert_eq!(judge.remaining(), Some(ms(200)));
}

#[test]
fn a_run_resumes_only_if_the_region_matches_and_the_rule_is_no_stricter() {
    let remaining = |first: Rule, second: Rule, level| {
        let mut earlier = StillJudge::new(first, ms(1000), None);
        show(&mut earlier, [0; 5]);
        let mut judge = StillJudge::new(second, ms(1000), earlier.run);
        judge.see(&greys(&[level]), Step { observed: ms(0), unobserved: ms(60_000) });
        judge.remaining().unwrap()
    };
    assert_eq!([remaining(RMSE, RMSE, 0), remaining(PEAK, RMSE, 0)], [ms(600); 2]);
    assert_eq!([remaining(RMSE, RMSE, 99), remaining(RMSE, PEAK, 0)], [ms(1000); 2]);
    assert_eq!(remaining(RMSE, Rule { threshold: 0.01, ..RMSE }, 0), ms(1000));
}

#[test]
fn a_resumed_run_is_not_still_before_a_new_look() {
    let mut earlier = StillJudge::new(RMSE, ms(100), None);
    show(&mut earlier, [0; 5]);
    assert!(!StillJudge::new(RMSE, ms(100), earlier.run).is_still());
}

#[test]
fn each_occlusion_mode_admits_its_own_looks() {
    let admissions = |mode| {
        let mut gate = Gate::new(mode);
        let admissions = [false, true, true, false, false].map(|b| gate.admit(b, ms(100)));
        assert_eq!(gate.blocked_for, ms(200));
        admissions
    };
    assert_eq!(admissions(OnOcclusion::Report)[..2], [Admit, Stop]);
    assert_eq!(admissions(OnOcclusion::Pause), [Admit, Skip, Skip, Resume, Admit]);
    assert_eq!(admissions(OnOcclusion::PauseRebaseline), [Admit, Skip, Skip, Rebaseline, Admit]);
    assert_eq!(admissions(OnOcclusion::Count), [Admit; 5]);
}

#[test]
fn sampling_backs_off_under_repainting_and_recovers_after_a_pause() {
    let mut pace = Pace::new(ms(500));
    let gaps: Vec<_> = (0..10).map(|_| pace.after_damage(ms(16)).as_millis()).collect();
    assert_eq!(gaps, [2, 4, 8, 16, 32, 64, 128, 256, 500, 500]);
    assert_eq!(pace.after_damage(ms(400)), ms(0));
}

#[test]
fn a_change_without_damage_brings_back_polling() {
    let mut pace = Pace::new(ms(500));
    assert_eq!(pace.without_damage(), ms(5000));
    pace.saw_unreported_change();
    assert_eq!(pace.without_damage(), ms(500));
}

#[test]
fn time_spent_suspended_is_not_observed() {
    assert_eq!(observed(ms(500), ms(620)), ms(620));
    assert_eq!(observed(ms(500), ms(3_600_000)), ms(0));
}
