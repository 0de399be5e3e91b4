//! What only a program, and no tool, can ask of the client.

use aipm_client::api::{GetActionStats, GetActivity, Invoke, VerifyLedger};
use aipm_client::{Element, ErrorKind, Hwnd, Until, blocking};
use serde_json::json;

use crate::stand_in::{Answer, StandIn, answer};

fn client(engine: &StandIn) -> blocking::Client {
    blocking::Client::new(aipm_client::Client::builder().url(&engine.url).build().unwrap()).unwrap()
}

#[test]
fn a_wait_goes_on_past_the_end_of_one_call() {
    let mut script = [(false, true), (false, true), (true, false)].into_iter();
    let engine = StandIn::new(move |_| {
        let (satisfied, was_running) = script.next().unwrap();
        answer(200, json!({ "satisfied": satisfied, "was_running": was_running }))
    });
    let waited = client(&engine).wait(Until::process_ended("job")).unwrap();
    assert_eq!((waited.satisfied, waited.was_running), (true, Some(true)));
    assert_eq!(engine.requests(), ["GET /wait?process_ended=job"; 3]);
}

#[test]
fn the_routes_without_a_tool_are_covered() {
    let engine = StandIn::always(200, json!({ "intact": true, "agents": [], "actions": [] }));
    let aipm = client(&engine);
    aipm.send(GetActivity::new()).unwrap();
    aipm.send(GetActionStats::new()).unwrap();
    assert!(aipm.send(VerifyLedger::new()).unwrap().intact);
    assert_eq!(
        engine.requests(),
        ["GET /activity", "GET /analytics/actions", "GET /ledger/verify"]
    );
}

#[test]
fn a_read_survives_an_engine_that_closes_a_kept_connection() {
    let unannounced = "HTTP/1.1 200 OK\r\nContent-Length: 15\r\n\r\n{\"intact\":true}";
    let engine = StandIn::new(|_| Answer::Bytes(unannounced.into()));
    let aipm = client(&engine);
    for _ in 0..20 {
        assert!(aipm.send(VerifyLedger::new()).unwrap().intact);
    }
    assert_eq!(engine.requests().len(), 20);
}

#[test]
fn a_list_that_a_reply_lacks_is_not_an_empty_list() {
    for body in [json!({ "janelas": [{ "hwnd": 1 }] }), json!({ "windows": "many" })] {
        let error = client(&StandIn::always(200, &body)).list_windows().run().unwrap_err();
        assert_eq!((error.kind(), &error.details()["reply"]), (ErrorKind::InvalidReply, &body));
    }
    let empty = StandIn::always(200, json!({ "windows": [] }));
    assert_eq!(client(&empty).list_windows().run().unwrap().windows, []);
    assert_eq!(client(&empty).system().run().unwrap().disks, None);
}

#[test]
fn an_error_is_typed_with_its_candidates() {
    let candidate = json!({ "element_index": 4, "rect": { "x": 1, "y": 2, "w": 3, "h": 4 } });
    let engine =
        StandIn::always(409, json!({ "error": "alvo_ambiguo", "candidates": [candidate] }));
    let error = client(&engine).send(Invoke::new(Hwnd(1), Element::named("OK"))).unwrap_err();
    assert_eq!((error.kind(), error.http_status()), (ErrorKind::Ambiguous, Some(409)));
    assert_eq!(error.candidates()[0].rect.unwrap().w, 3);
}
