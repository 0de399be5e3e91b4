use super::{FilterDecision::*, *};
use crate::{OnOcclusion, testing::greys};

const RMSE: ChangeRule = ChangeRule { metric: Metric::Rmse, threshold: 0.05 };
const PEAK: ChangeRule = ChangeRule { metric: Metric::Peak, threshold: 0.05 };

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Shows the detector one grey after another, 100 ms apart.
fn show(detector: &mut impl Detector, levels: impl IntoIterator<Item = u8>) {
    for level in levels {
        detector.update(&greys(&[level]), Elapsed { observed: ms(100), unobserved: ms(0) });
    }
}

#[test]
fn a_score_at_the_threshold_is_a_change_but_zero_never_is() {
    let score = |value| Score { rmse: value, peak: value };
    assert!(RMSE.is_change(score(0.05)) && !RMSE.is_change(score(0.0499)));
    assert!(!ChangeRule { threshold: 0.0, ..RMSE }.is_change(score(0.0)));
}

#[test]
fn a_small_thing_passes_only_on_peak() {
    let mut bar = [0; 64];
    bar[60] = 60;
    let score = greys(&[0; 64]).score(&greys(&bar));
    assert!(
        RMSE.passes_only_on_peak(score)
            && PEAK.is_change(score)
            && !PEAK.passes_only_on_peak(score)
    );
}

#[test]
fn small_steps_add_up_to_a_change() {
    let mut detector = ChangeDetector::new(RMSE, None, None);
    show(&mut detector, [0, 5, 10]);
    assert_eq!((detector.remaining(), detector.change), (None, None));
    show(&mut detector, [15]);
    let change = detector.change.unwrap();
    assert!(change.vs_previous.rmse < 0.02 && change.vs_baseline.rmse > 0.05);
    assert_eq!(detector.remaining(), Some(ms(0)));
}

#[test]
fn an_earlier_baseline_is_compared_with_the_first_sample() {
    let mut detector = ChangeDetector::new(RMSE, Some(greys(&[0])), None);
    show(&mut detector, [255]);
    assert_eq!(detector.change.unwrap().vs_baseline.rmse, 1.0);
}

#[test]
fn settling_starts_at_the_change_and_again_at_each_movement() {
    let mut detector = ChangeDetector::new(RMSE, None, Some(ms(200)));
    show(&mut detector, [0, 0, 0, 0]);
    assert_eq!((detector.remaining(), detector.settled()), (None, Some(false)));
    show(&mut detector, [100, 100, 0, 0]);
    assert_eq!(detector.remaining(), Some(ms(100)));
    show(&mut detector, [0]);
    assert_eq!(detector.settled(), Some(true));
    assert!(detector.change.unwrap().vs_baseline.rmse > 0.3, "the flash is what is reported");
}

#[test]
fn a_slow_drift_is_not_stillness() {
    let mut detector = StillnessDetector::new(RMSE, ms(1000), None);
    for level in (0..250).step_by(5) {
        show(&mut detector, [level]);
        assert!(!detector.is_still());
    }
    show(&mut detector, [245; 10]);
    assert!(detector.is_still());
}

#[test]
fn a_swing_around_the_first_frame_is_not_stillness() {
    let mut detector = StillnessDetector::new(RMSE, ms(200), None);
    show(&mut detector, [100, 110, 90]);
    assert_eq!(detector.remaining(), Some(ms(200)));
}

#[test]
fn a_period_resumes_only_if_the_region_matches_and_the_rule_is_no_stricter() {
    let remaining = |first: ChangeRule, second: ChangeRule, level| {
        let mut earlier = StillnessDetector::new(first, ms(1000), None);
        show(&mut earlier, [0; 5]);
        let mut detector = StillnessDetector::new(second, ms(1000), earlier.period);
        detector.update(&greys(&[level]), Elapsed { observed: ms(0), unobserved: ms(60_000) });
        detector.remaining().unwrap()
    };
    assert_eq!([remaining(RMSE, RMSE, 0), remaining(PEAK, RMSE, 0)], [ms(600); 2]);
    assert_eq!([remaining(RMSE, RMSE, 99), remaining(RMSE, PEAK, 0)], [ms(1000); 2]);
    assert_eq!(remaining(RMSE, ChangeRule { threshold: 0.01, ..RMSE }, 0), ms(1000));
}

#[test]
fn a_resumed_period_is_not_still_before_a_new_sample() {
    let mut earlier = StillnessDetector::new(RMSE, ms(100), None);
    show(&mut earlier, [0; 5]);
    assert!(!StillnessDetector::new(RMSE, ms(100), earlier.period).is_still());
}

#[test]
fn each_occlusion_mode_filters_samples_in_its_own_way() {
    let decisions = |mode| {
        let mut filter = OcclusionFilter::new(mode);
        let decisions = [false, true, true, false, false].map(|b| filter.decide(b, ms(100)));
        assert_eq!(filter.blocked_for, ms(200));
        decisions
    };
    assert_eq!(decisions(OnOcclusion::Report)[..2], [Use, Stop]);
    assert_eq!(decisions(OnOcclusion::Pause), [Use, Skip, Skip, Resume, Use]);
    assert_eq!(decisions(OnOcclusion::PauseRebaseline), [Use, Skip, Skip, Rebaseline, Use]);
    assert_eq!(decisions(OnOcclusion::Count), [Use; 5]);
}

#[test]
fn sampling_backs_off_under_repainting_and_recovers_after_a_pause() {
    let mut schedule = Schedule::new(ms(500));
    let gaps: Vec<_> = (0..10).map(|_| schedule.after_damage(ms(16)).as_millis()).collect();
    assert_eq!(gaps, [2, 4, 8, 16, 32, 64, 128, 256, 500, 500]);
    assert_eq!(schedule.after_damage(ms(400)), ms(0));
}

#[test]
fn a_change_without_damage_brings_back_polling() {
    let mut schedule = Schedule::new(ms(500));
    assert_eq!(schedule.without_damage(), ms(5000));
    schedule.saw_unreported_change();
    assert_eq!(schedule.without_damage(), ms(500));
}

#[test]
fn slow_captures_are_observed_once_they_repeat_and_a_suspend_never() {
    let mut captures = CaptureTimes::new(ms(10_000));
    let observed = [5, 2500, 5, 3000, 60_000, 60_000, 2800].map(|took| captures.observe(ms(took)));
    assert_eq!(observed, [5, 0, 5, 3000, 0, 0, 2800].map(ms));
}

#[test]
fn captures_are_called_slow_when_that_is_the_rule() {
    let were_slow = |times: &[u64]| {
        let mut captures = CaptureTimes::new(ms(10_000));
        for &took in times {
            captures.observe(ms(took));
        }
        captures.were_slow()
    };
    assert!(were_slow(&[1500, 1500]) && were_slow(&[1500, 900, 1500, 900]));
    assert!(!were_slow(&[1500]) && !were_slow(&[1500, 5, 5, 1500, 5]));
}

#[test]
fn time_spent_suspended_is_not_observed() {
    assert_eq!(observed_time(ms(500), ms(620)), ms(620));
    assert_eq!(observed_time(ms(500), ms(3_600_000)), ms(0));
}
