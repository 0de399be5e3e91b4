//! Command templates in the platform's own shell.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::{
    env, fs,
    io::Read,
    net::{TcpListener, TcpStream},
    time::Duration,
};

use pir_core::{ErrorKind, Region, Sensor, Settings};

fn sensor(template: String) -> Sensor {
    let settings = Settings::from_vars([("DISPLAY", "")]).unwrap().capture_command(template);
    let sensor = Sensor::new(settings.capture_timeout(Duration::from_secs(600))).unwrap();
    sensor.define("r", Region::rect(-1, 2, 3, 4)).unwrap();
    sensor
}

#[tokio::test]
async fn a_template_runs_as_typed_with_quotes_and_spaces() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("at -1,2 3x4.ppm"), "P6 2 1 255 abcdef").unwrap();
    let print = if cfg!(windows) { "type" } else { "cat" };
    let file = folder.path().join("at {x},{y} {w}x{h}.ppm");
    let sample = sensor(format!("{print} \"{}\"", file.display())).sample("r").await.unwrap();
    assert_eq!((sample.size.width, sample.size.height), (2, 1));
}

#[tokio::test]
async fn a_failure_carries_the_status_and_the_complaint() {
    let error = sensor("echo denied>&2 && exit 3".into()).sample("r").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::CommandFailed);
    assert!(error.to_string().ends_with("3): denied"), "{error}");
}

/// This test's own program stands in for a tool that hangs. It holds a connection to the test,
/// which closes when it dies.
#[tokio::test]
async fn an_abandoned_command_is_ended_with_what_it_started() {
    const MARK: &str = "hang-on-port-";

    if let Some(port) = env::args().find_map(|word| word.strip_prefix(MARK)?.parse().ok()) {
        let _ = TcpStream::connect(("127.0.0.1", port)).unwrap().read(&mut [0]);
        return;
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (program, port) = (env::current_exe().unwrap(), listener.local_addr().unwrap().port());
    let nowhere = if cfg!(windows) { "NUL" } else { "/dev/null" };
    let line = format!("\"{}\" an_abandoned {MARK}{port} >{nowhere} && exit 1", program.display());

    let sensor = sensor(line);
    let (mut tool, _) = tokio::select! {
        outcome = sensor.sample("r") => panic!("{outcome:?}"),
        accepted = tokio::task::spawn_blocking(move || listener.accept()) => accepted.unwrap().unwrap(),
    };
    tool.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    match tool.read(&mut [0]) {
        Ok(length) => assert_eq!(length, 0),
        Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset),
    }
}
