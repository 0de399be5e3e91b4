//! Any bytes, read as PPM, give an error or a grid that equals itself.
//!
//! In `pir-core`: `RUSTC_BOOTSTRAP=1 cargo fuzz run ppm`.

#![no_main]

use pir_core::{
    ErrorKind, Region, Result, Score, Sensor, Settings,
    backend::{Backend, Grid, Request},
};

struct Bytes(Vec<u8>);

impl Backend for Bytes {
    async fn capture(&self, request: Request) -> Result<Grid> {
        request.reduce_ppm(&self.0)
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let settings = Settings::from_vars([("DISPLAY", "")]).unwrap();
    let sensor = Sensor::with_backend(settings, Bytes(bytes.into())).unwrap();
    sensor.define("r", Region::rect(0, 0, 9, 9)).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    match runtime.block_on(async { sensor.sample("r").await.and(sensor.sample("r").await) }) {
        Ok(sample) => assert_eq!(sample.vs_previous, Some(Score::default())),
        Err(error) => assert_eq!(error.kind(), ErrorKind::BadFrame),
    }
});
