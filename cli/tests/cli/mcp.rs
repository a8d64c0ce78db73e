//! `easel mcp`, as far as it goes without a browser. `tests/gateway` has the rest.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::{feed, start};

/// A window opens only once there is something to show, so this browser never runs.
const WITHOUT_BROWSER: &str = "mcp --browser false";

fn hello() -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": { "name": "test", "version": "1" },
    } })
}

/// The replies to `lines`, apart from that to the greeting before them.
fn replies(lines: &str) -> Vec<Value> {
    let directory = tempfile::tempdir().unwrap();
    let mut child = start(directory.path(), "export DISPLAY=unused", WITHOUT_BROWSER);
    feed(&mut child, format!("{}\n{lines}\n", hello()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let replies = output.stdout.lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    replies.filter(|reply| reply["id"] != 1).collect()
}

#[test]
fn a_line_that_is_not_json_gets_a_parse_error_and_the_session_goes_on() {
    let ping = r#"{"jsonrpc":"2.0","id":2,"method":"ping","params":{"_meta":{"cut":"\ud83c"}}}"#;
    let replies = replies(&format!("{{\"jsonrpc\":\"2.0\",\"id\":\n\r\nhello\n{ping}"));
    let (errors, results): (Vec<_>, Vec<_>) =
        replies.iter().partition(|reply| reply.get("error").is_some());
    let errors: Vec<_> =
        errors.iter().map(|reply| (reply.get("id"), &reply["error"]["code"])).collect();
    assert_eq!(errors, [(Some(&Value::Null), &json!(-32700)); 2]);
    assert_eq!(results, [&json!({ "jsonrpc": "2.0", "id": 2, "result": {} })]);
}

#[test]
fn waiting_takes_an_action_and_so_is_not_marked_read_only() {
    let listed = replies(r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#);
    let tool = &listed[0]["result"]["tools"][2];
    assert_eq!(
        (&tool["name"], &tool["annotations"]["readOnlyHint"]),
        (&json!("wait_for_action"), &Value::Null)
    );
}

#[test]
fn other_users_cannot_read_the_temporary_documents_which_end_with_the_server() {
    let temporary = tempfile::tempdir().unwrap();
    let folders = || temporary.path().read_dir().unwrap().map(Result::unwrap);
    let setup = "umask 022; export DISPLAY=unused TMPDIR=$PWD";
    let mut child = start(temporary.path(), setup, WITHOUT_BROWSER);
    writeln!(child.stdin.as_mut().unwrap(), "{}", hello()).unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();

    let modes = folders().map(|folder| folder.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o700]);
    assert!(child.wait().unwrap().success());
    assert_eq!(folders().count(), 0);
}
