//! The tools: what a model is told of each, and the library call behind it.

use std::time::Duration;

use mcp_stdio::{Failure, Server, Tool};
use pir_core::{Error, ErrorKind, Rect, Region, RegionInfo, Sensor, Setup};
use serde::Serialize;
use serde_json::json;

use crate::{advice::next_action, arguments::*};

const INSTRUCTIONS: &str = "A motion sensor for the screen: it tells that a region changed or \
    stopped, never what is in it. Define or pick a region, then sample it or wait on it. Scores \
    run from 0 (same) to 1. To see the effect of an action: pir_sample, act, then \
    pir_wait_for_change with since=last. A timeout is a normal result. Read any `warning`.";

pub(crate) fn server(sensor: &'static Sensor) -> Server {
    let can = sensor.abilities();
    Server::new("pir-mcp", env!("CARGO_PKG_VERSION"))
        .enveloped()
        .instructions(INSTRUCTIONS)
        .hint("masks", "Parts to ignore (a clock, a caret), from the region's corner")
        .hint("purpose", "Why you want to watch it, for the person to read")
        .hint("threshold", "Usually omit. Score that is a change for rmse or peak (0.05)")
        .hint(
            "metric",
            "auto (default): any change but a blinking caret. rmse (default with a threshold): \
            the whole moved. peak: any small part did",
        )
        .hint("timeout_ms", "Usually 55000")
        .hint("on_occlusion", "If the window is covered. report (default) returns at once")
        .tool(define_region(sensor))
        .tools(can.windows.then(|| define_window(sensor)))
        .tools(can.pick_region.then(|| pick_region(sensor)))
        .tools(can.pick_window.then(|| pick_window(sensor)))
        .tools(can.pick_region.then(|| pick_mask(sensor)))
        .tools([sample, wait_for_change, wait_for_stillness, list, remove].map(|tool| tool(sensor)))
}

fn define_region(sensor: &'static Sensor) -> Tool {
    let about = "Name a screen rectangle to watch, in global coordinates, which may be negative. \
        Reusing a name forgets its samples.";
    Tool::new("pir_define_region", "Define a region", about).run(
        move |DefineRegion { name, x, y, w, h, masks }, _| async move {
            let region =
                Region::rect(x, y, w, h).masks(masks.into_iter().flatten().map(Rect::from));
            sensor.define(&name, region).map_err(failure)
        },
    )
}

fn define_window(sensor: &'static Sensor) -> Tool {
    let about = "Name a window to watch. It is followed: a move is no change, a resize scores 1.";
    Tool::new("pir_define_window", "Define a window region", about)
        .hint("window", "Native id, such as the hwnd from list_windows")
        .hint("anchor", "Only this part, from the window's corner")
        .run(move |DefineWindow { name, window, anchor, masks }, _| async move {
            let mut region = Region::window(window.parse().map_err(failure)?)
                .masks(masks.into_iter().flatten().map(Rect::from));
            if let Some(anchor) = anchor {
                region = region.anchor(anchor.into());
            }
            sensor.define_and_locate(&name, region).await.map_err(failure)
        })
}

#[derive(Serialize)]
struct Picked {
    #[serde(flatten)]
    region: RegionInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<String>,
}

fn pick_region(sensor: &'static Sensor) -> Tool {
    let about = "Have the person draw the rectangle to watch. Prefer it when someone is at the \
        screen. Blocks until they draw or press Escape.";
    Tool::new("pir_pick_region", "Ask for a region", about)
        .hint("follow_window", "Move with the window under it")
        .run(move |PickRegion { name, purpose, follow_window }, _| async move {
            let region = match follow_window {
                Some(true) => sensor.pick_window_part(&name).await,
                _ => sensor.pick_region(&name).await,
            };
            Ok(Picked { region: region.map_err(failure)?, purpose: Some(purpose) })
        })
}

fn pick_window(sensor: &'static Sensor) -> Tool {
    let about = "Have the person click the window to watch. Blocks until they do.";
    Tool::new("pir_pick_window", "Ask for a window", about).run(
        move |PickWindow { name, purpose }, _| async move {
            Ok(Picked { region: sensor.pick_window(&name).await.map_err(failure)?, purpose })
        },
    )
}

fn pick_mask(sensor: &'static Sensor) -> Tool {
    let about = "Have the person draw a part of a region to ignore. Forgets its samples.";
    Tool::new("pir_pick_mask", "Ask for a mask", about)
        .run(move |Named { name }, _| async move { sensor.pick_mask(&name).await.map_err(failure) })
}

fn sample(sensor: &'static Sensor) -> Tool {
    let about = "Capture a region once and score it against its last sample (null at first). \
        Call it before acting, to set the baseline for since=last.";
    Tool::new("pir_sample", "Sample a region", about)
        .read_only()
        .run(move |Named { name }, _| async move { sensor.sample(&name).await.map_err(failure) })
}

fn wait_for_change(sensor: &'static Sensor) -> Tool {
    let about = "Block until a region changes (changed=true) or the timeout. A change before the \
        call is missed unless since=last.";
    Tool::new("pir_wait_for_change", "Wait for change", about)
        .read_only()
        .hint("since", "last: compare with the previous sample or wait")
        .hint("settle_ms", "After the change, also wait until it is still this long")
        .run(move |call: WaitForChange, _| async move {
            sensor.wait_for_change(&call.name, call.wait()).await.map_err(failure)
        })
}

fn wait_for_stillness(sensor: &'static Sensor) -> Tool {
    let about = "Block until a region has not moved for still_for_ms (still=true) or the timeout. \
        Short: it has settled. Long, on what should tick: it is frozen.";
    Tool::new("pir_wait_for_stillness", "Wait for stillness", about)
        .read_only()
        .hint("resume", "Carry on the last call's clock, for periods longer than one call")
        .run(move |call: WaitForStillness, _| async move {
            let still_for = Duration::from_millis(call.still_for_ms);
            sensor.wait_for_stillness(&call.name, still_for, call.wait()).await.map_err(failure)
        })
}

fn list(sensor: &'static Sensor) -> Tool {
    #[derive(Serialize)]
    struct Listing {
        regions: Vec<RegionInfo>,
        #[serde(flatten)]
        setup: Setup,
    }
    Tool::new("pir_list_regions", "List regions", "The regions, back end and commands in use.")
        .read_only()
        .run(move |Nothing {}, _| async move {
            Ok(Listing { regions: sensor.regions(), setup: sensor.setup().await })
        })
}

fn remove(sensor: &'static Sensor) -> Tool {
    Tool::new("pir_remove_region", "Remove a region", "Forget a region.")
        .idempotent()
        .run(move |Named { name }, _| async move { Ok(json!({ "removed": sensor.remove(&name) })) })
}

fn failure(error: Error) -> Failure {
    let code = match error.kind() {
        // The code of the arguments that are refused before they get here.
        ErrorKind::InvalidArgument => "invalid_params",
        kind => kind.code(),
    };
    Failure::new(code, error.to_string(), next_action(&error))
}
