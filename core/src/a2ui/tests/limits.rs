use super::*;
use crate::a2ui::{PUSH_BYTES, Stream};

/// As on an iOS worker thread.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

fn nested(depth: usize, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(json!(true), |inner, _| wrap(inner))
}

/// Each level refers `copies` times to the next.
fn chain(depth: usize, copies: usize) -> Value {
    let id = |level: usize| if level == 0 { "root".into() } else { format!("c{level}") };
    let levels = (0..depth - 1).map(|level| column(&id(level), json!(vec![id(level + 1); copies])));
    levels.chain([text(&id(depth - 1), "end")]).collect()
}

fn nots(depth: usize) -> Value {
    nested(depth, |inner| call("not", json!({"value": inner})))
}

#[test]
fn past_a_limit_the_push_is_refused_by_name_and_changes_nothing() {
    on_small_stack(|| {
        let surfaces = (0..256).map(|n| {
            json!({"version": "1.0", "createSurface": {"surfaceId": n.to_string()}}).to_string()
        });
        let deep_template = format!("{}1{}", "${".repeat(5000), "}".repeat(5000));
        let nested_lists = json!([
            column("root", json!({"componentId": "a", "path": "/rows"})),
            column("a", json!({"componentId": "b", "path": "/rows"})),
            column("b", json!({"componentId": "c", "path": "/rows"})),
        ]);
        let padding = (0..700).map(|n| write(&format!("/p{n}/9999"), json!(1)));
        for (stream, limit) in [
            (" ".repeat(PUSH_BYTES + 1), "32 MiB"),
            (write("/a", json!("x")).replace("\"x\"", &"[".repeat(100_000)), "50 levels"),
            (update(chain(51, 1)), "50 deep"),
            (update(chain(5000, 1)), "50 deep"),
            (update(chain(40, 2)), "250000 nodes"),
            (update(nested_lists) + &write("/rows", json!(vec![1; 100])), "250000 nodes"),
            (update(json!([text("root", nots(17))])), "16 deep"),
            (
                update(json!([text(
                    "root",
                    call("formatString", json!({"value": deep_template}))
                )])),
                "less nesting",
            ),
            (write(&"/a".repeat(33), json!(1)), "32 segments"),
            (surfaces.collect(), "256 surfaces"),
            (padding.collect(), "256 MiB"),
        ] {
            let mut screen = Screen::showing(&surface(json!([text("root", "A")]), json!({})));
            let before = screen.engine.save();
            let error = errors(screen.engine.push(&stream, Mode::Lenient)).remove(0);
            assert!(error.reason.contains(limit), "{limit}: {error}");
            assert_eq!((screen.sync(), screen.engine.save()), (Value::Null, before));
        }
    });
}

#[test]
fn all_that_is_just_inside_the_limits_works_at_once_on_a_small_stack() {
    on_small_stack(|| {
        let mut screen = Screen::showing(&surface(chain(50, 1), json!({})));
        screen.push(&write(&"/a".repeat(32), nested(48, |inner| json!([inner]))));
        for (content, shown) in [
            (nots(16), "true"),
            (bind("/"), "{\"a\":"),
            (json!(">".repeat(10_000) + " deep"), ">>>"),
        ] {
            screen.push(&update(json!([text("c49", content)])));
            assert!(screen.texts()[0].as_str().unwrap().starts_with(shown));
            let mut copy = Engine::default();
            copy.restore(&screen.engine.save()).unwrap();
            assert_eq!(copy.outline(None).unwrap().lines().count(), 51);
        }
    });
}

#[test]
fn a_write_that_would_overflow_nested_templates_is_refused_too() {
    let level = |id: &str, next: &str| column(id, json!({"componentId": next, "path": "/rows"}));
    let mut engine = engine_with(&surface(
        json!([level("root", "a"), level("a", "b"), level("b", "c"), text("c", "")]),
        json!({"rows": [1]}),
    ));
    assert_eq!(
        errors(engine.push(&write("/rows", json!(vec![1; 100])), Mode::Lenient))[0].code,
        "LIMIT_EXCEEDED"
    );
}

#[test]
fn text_that_multiplies_is_cut_off_with_a_visible_reason() {
    let data = json!({"big": "x".repeat(1 << 20)});
    let mut screen = Screen::showing(&surface(
        json!([text("root", call("formatString", json!({"value": "${/big}".repeat(99)})))]),
        data,
    ));
    assert!(screen.events()[0]["error"]["message"].as_str().unwrap().contains("16 MiB"));
}

#[test]
fn an_oversized_action_fails_on_the_page() {
    let action =
        json!({"event": {"name": "go", "context": {"a": bind("/big"), "b": bind("/big")}}});
    let mut screen = Screen::showing(&surface(
        json!([button("root", action), text("label", "")]),
        json!({"big": "x".repeat(600_000)}),
    ));
    assert!(
        screen.tap(screen.key("Button"))["statuses"][0]["error"]
            .as_str()
            .unwrap()
            .contains("1 MiB")
    );
}

#[test]
fn an_endless_message_is_given_up_and_the_stream_goes_on() {
    let (mut engine, mut stream) = (Engine::default(), Stream::new(Mode::Lenient));
    stream.feed(&mut engine, b"{\"createSurface\":\"");
    let error =
        (0..40).find_map(|_| stream.feed(&mut engine, &[b'x'; 1 << 20]).errors.pop()).unwrap();
    assert!(error.reason.contains("32 MiB"));
    assert!(
        stream
            .feed(
                &mut engine,
                format!("\n{}", surface(json!([text("root", "A")]), json!({}))).as_bytes()
            )
            .shown
    );
}

#[test]
fn a_report_has_at_most_a_hundred_warnings() {
    let components =
        (0..500).map(|n| json!({"id": n.to_string(), "component": "Divider", "nope": 1}));
    assert_eq!(warnings(&surface(components.collect(), json!({}))).len(), 100);
}

#[test]
fn small_writes_that_pad_lists_cannot_fill_the_memory() {
    let padded = write(&format!("/a{}", "/10000".repeat(30)), json!(1));
    let rounds = format!("{padded}\n{}\n", write("/a", json!(null))).repeat(1000);
    let mut engine = engine_with(&surface(json!([text("root", "")]), json!({})));
    assert!(errors(engine.push(&rounds, Mode::Lenient))[0].reason.contains("one push writes"));
    assert_eq!(data_of(&engine), json!({}));
}

#[test]
fn a_full_report_still_says_why_nothing_is_shown() {
    let sloppy = (0..200).map(|n| json!({"id": n.to_string(), "component": "Divider", "x": 1}));
    let warnings = warnings(&surface(sloppy.collect(), json!({})));
    assert_eq!(warnings.len(), 100);
    assert!(warnings[99].reason.contains("nothing is shown"));
}

#[test]
fn a_shared_child_cannot_multiply_long_paths_or_large_arguments() {
    let long = "x".repeat(1 << 20);
    for (value, data) in [
        (bind(&long), json!({})),
        (call("regex", json!({"value": bind("/long"), "pattern": "y"})), json!({"long": long})),
    ] {
        let components = json!([column("root", json!(vec!["a"; 20_000])), text("a", value)]);
        let report = Engine::default().check(&surface(components, data), Mode::Lenient).unwrap();
        assert!(report.warnings.iter().any(|warning| warning.reason.contains("too large to show")));
    }
    let list = column("root", json!({"componentId": "a", "path": long}));
    let input = surface(json!([list, text("a", "")]), json!({&long: [1]}));
    let report = Engine::default().check(&input, Mode::Lenient).unwrap();
    assert!(report.warnings[0].reason.contains("at most 4096 bytes"));
}

#[test]
fn a_lookahead_on_long_text_counts_towards_its_component_s_limit() {
    let check = |pattern: &str| {
        let condition = call("regex", json!({"value": bind("/long"), "pattern": pattern}));
        let mut input = field("root", json!(""));
        input["@checks"] = vec![json!({"condition": condition}); 20].into();
        let input = surface(json!([input]), json!({"long": "a".repeat(16_000)}));
        Engine::default().check(&input, Mode::Lenient).unwrap().warnings
    };
    assert_eq!(check("^a"), []);
    assert!(check("^(?=a)")[0].reason.contains("at most 16 MiB"));
}
