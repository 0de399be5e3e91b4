//! The tools' arguments, with the ranges that are listed and enforced.

use std::time::Duration;

use pir_core::{Metric, OnOcclusion, Rect, Since, Wait};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Named {
    pub(crate) name: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Area {
    x: i32,
    y: i32,
    w: u32,
    h: u32,
}

impl From<Area> for Rect {
    fn from(Area { x, y, w, h }: Area) -> Self {
        Self::new(x, y, w, h)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DefineRegion {
    #[schemars(length(min = 1, max = 64))]
    pub(crate) name: String,
    pub(crate) x: i32,
    pub(crate) y: i32,
    #[schemars(range(min = 1, max = 16_384))]
    pub(crate) w: u32,
    #[schemars(range(min = 1, max = 16_384))]
    pub(crate) h: u32,
    #[schemars(length(max = 32))]
    pub(crate) masks: Option<Vec<Area>>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DefineWindow {
    #[schemars(length(min = 1, max = 64))]
    pub(crate) name: String,
    pub(crate) window: String,
    pub(crate) anchor: Option<Area>,
    #[schemars(length(max = 32))]
    pub(crate) masks: Option<Vec<Area>>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PickRegion {
    #[schemars(length(min = 1, max = 64))]
    pub(crate) name: String,
    #[schemars(length(min = 1, max = 200))]
    pub(crate) purpose: String,
    pub(crate) follow_window: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PickWindow {
    #[schemars(length(min = 1, max = 64))]
    pub(crate) name: String,
    #[schemars(length(max = 200))]
    pub(crate) purpose: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WaitForChange {
    pub(crate) name: String,
    since: Option<Since>,
    settle_ms: Option<u64>,
    #[serde(flatten)]
    timing: Timing,
}

impl WaitForChange {
    pub(crate) fn wait(&self) -> Wait {
        let settle = self.settle_ms.map(Duration::from_millis);
        self.timing.wait().since(self.since.unwrap_or_default()).settle(settle)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct WaitForStillness {
    pub(crate) name: String,
    #[schemars(range(min = 100))]
    pub(crate) still_for_ms: u64,
    resume: Option<bool>,
    #[serde(flatten)]
    timing: Timing,
}

impl WaitForStillness {
    pub(crate) fn wait(&self) -> Wait {
        self.timing.wait().resume(self.resume.unwrap_or_default())
    }
}

#[derive(Deserialize, JsonSchema)]
struct Timing {
    #[schemars(range(min = 0, max = 1))]
    threshold: Option<f64>,
    metric: Option<Metric>,
    #[schemars(range(min = 100))]
    interval_ms: Option<u64>,
    #[schemars(range(min = 100))]
    timeout_ms: Option<u64>,
    on_occlusion: Option<OnOcclusion>,
}

impl Timing {
    fn wait(&self) -> Wait {
        self.metric
            .map_or_else(Wait::default, |metric| Wait::default().metric(metric))
            .threshold(self.threshold)
            .interval(self.interval_ms.map(Duration::from_millis))
            .timeout(self.timeout_ms.map(Duration::from_millis))
            .on_occlusion(self.on_occlusion.unwrap_or_default())
    }
}
