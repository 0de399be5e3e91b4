//! The built server on whatever system this is. The desktop tests, which are for Linux, do the rest.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

#[test]
fn it_lists_the_tools_that_can_work_here_captures_by_command_and_exits() {
    let print = if cfg!(windows) { "echo P6 1 1 255 abc" } else { "printf 'P6 1 1 255 abc'" };
    let mut server = Command::new(env!("CARGO_BIN_EXE_pir-mcp"));
    server.env("DISPLAY", "").env("WAYLAND_DISPLAY", "").env("PIR_CAPTURE_CMD", print);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method, params| -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params });
        writeln!(input, "{request}").unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["result"].take()
    };

    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    assert_eq!(ask("initialize", hello)["serverInfo"]["name"], "pir-mcp");

    let tools = ask("tools/list", json!({})).to_string();
    let lists = |name| tools.contains(&format!(r#""name":"{name}""#));
    assert_eq!(lists("pir_pick_region"), cfg!(any(target_os = "linux", target_os = "macos")));
    assert_eq!(lists("pir_define_window"), cfg!(any(target_os = "linux", windows)));
    assert_eq!(lists("pir_pick_window"), cfg!(target_os = "linux"));

    let region = json!({ "name": "r", "x": 0, "y": 0, "w": 1, "h": 1 });
    ask("tools/call", json!({ "name": "pir_define_region", "arguments": region }));
    let wait = json!({ "name": "r", "still_for_ms": 100 });
    let reply = ask("tools/call", json!({ "name": "pir_wait_for_stillness", "arguments": wait }));
    assert_eq!(reply["structuredContent"]["result"]["still"], true, "{reply}");

    drop(input);
    assert!(server.wait().unwrap().success());
}
