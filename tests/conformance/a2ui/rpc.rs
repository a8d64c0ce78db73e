//! The official cases on function calls between an agent and a renderer.

use std::time::SystemTime;

use easel_core::a2ui::view::{FunctionCall, Input, Selection, ViewId};
use easel_core::a2ui::{Event, Mode};

use super::*;

/// Opens a view, and returns it with the calls that it is to run.
fn view_with_calls(engine: &mut Engine) -> (ViewId, Vec<FunctionCall>) {
    let id = engine.open_view(Selection::All);
    let mut view = engine.view(id).unwrap();
    view.take_patch();
    (id, view.take_calls())
}

fn only_message(engine: &mut Engine) -> Value {
    let [Event::Message { json }] = &engine.take_events()[..] else {
        panic!("expected one message")
    };
    serde_json::from_str(json).unwrap()
}

#[test]
fn the_draft_rpc_cases_pass() {
    let cases = cases("v1.0-rc-2026-08/cases/conformance/rpc_functions.yaml");
    assert_eq!(cases.len(), 7);
    for case in &cases {
        match case["args"].get("outboundCall") {
            Some(outbound) => calls_agent(case, &outbound["callFunction"]),
            None => answers_agent(case, &case["args"]),
        }
    }
}

fn answers_agent(case: &Value, args: &Value) {
    let mut engine = Engine::default();
    let catalog =
        args["message"]["callRendererFunction"]["callFunction"]["catalogId"].as_str().unwrap();
    register(&mut engine, &json!({"functions": args["functionMetadata"]}), catalog, "1.0");
    engine.push(&args["message"].to_string(), Mode::Lenient).unwrap();
    let expected = &case["expect"]["response"]["rendererFunctionResponse"];
    let (view, calls) = view_with_calls(&mut engine);
    if let Some(call) = calls.first() {
        let value = serde_json::from_value(expected["value"].clone()).unwrap();
        let result =
            Some(expected["error"]["message"].as_str().map(String::from).map_or(Ok(value), Err));
        engine
            .view(view)
            .unwrap()
            .handle(Input::Return { call: call.id, result }, SystemTime::UNIX_EPOCH);
    }
    let response = &only_message(&mut engine)["rendererFunctionResponse"];
    assert_eq!(response["functionCallId"], expected["functionCallId"]);
    // A gesture never covers an agent's call here, as the final catalog schema has it.
    if args["userActivationPresent"] == true {
        return assert_eq!(response["error"]["code"], "INVALID_FUNCTION_CALL");
    }
    assert_eq!(
        (response.get("value"), &response["error"]["code"]),
        (expected.get("value"), &expected["error"]["code"]),
        "{}",
        case["name"]
    );
}

fn calls_agent(case: &Value, call: &Value) {
    let mut engine = Engine::default();
    register(&mut engine, &json!({}), call["catalogId"].as_str().unwrap(), "1.0");
    let root = json!({"id": "root", "component": "Text", "text": call});
    engine.push(&surface_of(root, "v1.0").to_string(), Mode::Lenient).unwrap();
    view_with_calls(&mut engine);
    let request = &only_message(&mut engine)["callAgentFunction"];
    assert_eq!(
        request["callFunction"],
        json!({"@call": call["call"], "catalogId": call["catalogId"], "args": call["args"]})
    );
    let mut response = case["args"]["inboundResponse"].clone();
    response["agentFunctionResponse"]["functionCallId"] = request["functionCallId"].clone();
    engine.push(&response.to_string(), Mode::Lenient).unwrap();
    assert_eq!(shown_root(&engine)["text"], case["expect"]["result"].to_string());
}
