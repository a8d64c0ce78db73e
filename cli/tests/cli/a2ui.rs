//! `easel check` and `easel render`.

use super::*;

const PRICE: &str = r#"{"version":"1.0","createSurface":{"surfaceId":"s","components":[
  {"id":"root","component":"Text","text":{"@call":"formatNumber","args":{"value":1234.5}}}]}}"#;

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn stdout(output: &Output) -> &str {
    assert!(output.status.success(), "{output:?}");
    str::from_utf8(&output.stdout).unwrap()
}

#[test]
fn every_example_passes_the_strict_check_with_no_warning() {
    for example in ["form.jsonl", "wizard.jsonl", "dashboard.jsonl", "chart/solar.jsonl"] {
        let args = format!(
            "check examples/{example} --strict --json --catalog examples/chart/catalog.json"
        );
        let verdict = json(run(repository(), &args, ""));
        assert_eq!(
            (&verdict["shown"], &verdict["warnings"]),
            (&true.into(), &serde_json::json!([])),
            "{example}"
        );
    }
}

#[test]
fn the_manual_s_example_renders_as_the_manual_says() {
    let manual = std::fs::read_to_string(repository().join("docs/a2ui.md")).unwrap();
    let blocks: Vec<_> = manual.split("```").collect();
    let output = run(repository(), "render - --strict", blocks[1].strip_prefix("json").unwrap());
    assert_eq!(stdout(&output), blocks[3].strip_prefix("text\n").unwrap());
}

#[test]
fn an_error_is_shown_in_its_source_or_as_json() {
    let misspelled = PRICE.replace("createSurface", "createSurfce");
    let output = run(repository(), "check -", &misspelled);
    assert_refused(output.clone(), 1, "--> stdin:1:33");
    assert_refused(output, 1, "did you mean `createSurface`?");

    let output = run(repository(), "check - --json", &misspelled);
    let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &verdict["ok"]), (Some(1), &false.into()));
    assert_eq!(verdict["errors"][0]["pointer"], "/createSurfce");
}

#[test]
fn a_warning_goes_to_stderr_and_fails_only_the_strict_check() {
    let sloppy = PRICE.replace("]}}", ",]}}");
    let output = run(repository(), "check -", &sloppy);
    assert_eq!(stdout(&output), "ok: 1 message, 1 surface, 1 warning\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("comma"));
    assert_refused(run(repository(), "check - --strict", &sloppy), 1, "comma");
}

#[test]
fn render_follows_the_locale_and_reads_and_writes_files() {
    let directory = tempfile::tempdir().unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{PRICE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(directory.path().join("in.json"), utf16).unwrap();
    assert_eq!(stdout(&run(directory.path(), "render in.json --locale de-DE -o out.txt", "")), "");
    assert!(
        std::fs::read_to_string(directory.path().join("out.txt")).unwrap().contains("\"1.234,5\"")
    );
    let view = json(run(directory.path(), "render in.json --locale en --format json", ""));
    assert_eq!(view["surfaces"][0]["children"][0]["text"], "1,234.5");
}

#[test]
fn wrong_usage_and_unreadable_input_have_their_own_status() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("latin1.json"), b"\n{\"a\":\"\xe9\"}").unwrap();
    assert_refused(run(directory.path(), "render latin1.json", ""), 1, "line 2 is not valid UTF-8");
    assert_refused(run(directory.path(), "check missing.json", ""), 1, "cannot read missing.json");
    assert_refused(run(directory.path(), "render x --locale 12345678910", ""), 2, "not a locale");
    assert_refused(run(directory.path(), "render x --format svg", ""), 2, "outline");
}

#[test]
fn a_fault_far_into_a_line_keeps_its_column_and_its_key_is_escaped() {
    let padding = " ".repeat(100_000);
    let message = format!(r#"{padding}{{"deleteSurface":{{"\u001b[2J":1}}}}"#);
    let output = run(repository(), "check - --strict", &message);
    assert_refused(output.clone(), 1, "at stdin:1:100031");
    assert_refused(output, 1, r"/deleteSurface/\u{1b}[2J");
}

#[test]
fn a_suggestion_or_a_name_cannot_drive_the_terminal() {
    let create = r#"{"version":"1.0","createSurface":{"surfaceId":"surface\u001bc"}}"#;
    let update = r#"{"version":"1.0","updateDataModel":{"surfaceId":"surface-c","value":{}}}"#;
    let mut child = start(repository(), "export CLICOLOR_FORCE=1", "check -");
    feed(&mut child, format!("{create}\n{update}"));
    assert_refused(child.wait_with_output().unwrap(), 1, r"did you mean `surface\u{1b}c`");
    assert_refused(run(repository(), "check 'a\x1bc'", ""), 1, r"cannot read a\u{1b}c");
}

#[test]
fn the_status_is_the_verdict_even_if_the_reader_of_either_output_has_left() {
    for args in ["check -", "check - --json", "render -"] {
        for (input, status) in [(PRICE, 0), ("{}", 1)] {
            let mut child = start(repository(), "", args);
            drop((child.stdout.take(), child.stderr.take()));
            feed(&mut child, input);
            assert_eq!(child.wait().unwrap().code(), Some(status), "{args}: {input}");
        }
    }
}

#[test]
fn render_takes_its_format_from_the_output_s_name_and_never_overwrites_its_input() {
    let directory = tempfile::tempdir().unwrap();
    let read = |file: &str| std::fs::read_to_string(directory.path().join(file)).unwrap();
    std::fs::write(directory.path().join("in.json"), PRICE).unwrap();
    stdout(&run(directory.path(), "render in.json -o out.JSON", ""));
    assert!(read("out.JSON").starts_with(r#"{"surfaces":"#));
    stdout(&run(directory.path(), "render in.json -o out.png --format outline", ""));
    assert!(read("out.png").starts_with("Surface"));
    assert_eq!(stdout(&run(directory.path(), "render in.json -o -", "")), read("out.png"));
    let picture = run(directory.path(), "render in.json -o out.png --browser ./none", "");
    assert_refused(picture, 1, "./none is not a program");

    assert_refused(run(directory.path(), "render in.json -o ./in.json", ""), 1, "both the input");
    assert_eq!(read("in.json"), PRICE);
}

#[test]
fn render_warns_of_bound_data_that_cannot_be_shown() {
    let undated = r#"{"version":"1.0","createSurface":{"surfaceId":"s","dataModel":{"day":"soon"},
      "components":[{"id":"root","component":"Text",
      "text":{"@call":"formatDate","args":{"value":{"@path":"/day"},"format":"d MMM"}}}]}}"#;
    let output = run(repository(), "render -", undated);
    assert!(stdout(&output).contains("#root"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning[EXPRESSION_ERROR]"));
}
