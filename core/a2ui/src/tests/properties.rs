//! Random streams over a few ids and paths, so that messages collide often.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::Stream;

const IDS: &[&str] = &["root", "a", "b", "c", "d", "e"];
const PLACES: &[&str] =
    &["/", "/w", "/w/y", "/rows", "/rows/0", "/rows/1/x", "/rows/-", "/rows/2/rows", "/é"];
/// No row has a `w`. A path that can be read both ways is read by what the data was when it came.
const BINDINGS: &[&str] = &["/", "/w", "/w/y", "x", "", "/rows/1/x", "rows", "/rows", "/é"];

fn data() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        (0..3).prop_map(Value::from),
        select(&["", "*é*", "😀 \"}]\\", "// x"][..]).prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        let member = (select(&["x", "y", "rows", "id"][..]), inner.clone());
        prop_oneof![
            vec(inner, 0..4).prop_map(Value::from),
            vec(member, 0..3).prop_map(Value::from_iter)
        ]
    })
}

/// Mostly refers to later ids, and now and then to any, which may close a cycle.
fn component(index: usize) -> impl Strategy<Value = Value> {
    let id = IDS[index];
    let child = move || prop_oneof![20 => select([&IDS[index + 1..], &["missing"]].concat()), 1 => select(IDS)];
    prop_oneof![
        select(BINDINGS).prop_map(move |path| text(id, bind(path))),
        select(BINDINGS).prop_map(move |path| text(
            id,
            call("formatString", json!({"value": format!("${{@index()}} ${{{path}/}}")}))
        )),
        select(BINDINGS).prop_map(move |path| field(id, bind(path))),
        Just(field(id, json!(""))),
        vec(child(), 0..4).prop_map(move |children| column(id, json!(children))),
        (child(), select(BINDINGS))
            .prop_map(move |(child, path)| column(id, json!({"componentId": child, "path": path}))),
    ]
}

fn components() -> impl Strategy<Value = Value> {
    let each: Vec<_> =
        (0..IDS.len()).map(|index| proptest::option::weighted(0.6, component(index))).collect();
    each.prop_map(|components| components.into_iter().flatten().collect::<Vec<_>>())
        .prop_shuffle()
        .prop_map(Value::from)
}

fn message() -> impl Strategy<Value = String> {
    let recreate = (components(), data()).prop_map(|(components, rows)| {
        format!(
            r#"{{"deleteSurface":{{"surfaceId":"s"}}}}{}"#,
            surface(components, json!({"rows": rows}))
        )
    });
    prop_oneof![
        3 => components().prop_map(update),
        5 => (select(PLACES), data()).prop_map(|(path, value)| write(path, value)),
        1 => recreate,
    ]
}

/// Messages that are harmless alone, and too heavy or too deep below what others have built.
fn past_a_limit() -> impl Strategy<Value = String> {
    (select(IDS), 0..4).prop_map(|(id, kind)| {
        let link = |n| column(&format!("{id}{n}"), json!([format!("{id}{}", n + 1)]));
        let video = json!({"id": "video", "component": "Video", "url": ""});
        match kind {
            0 => update(json!([column(id, json!(vec!["video"; 90])), video])),
            1 => {
                update(json!([column(id, json!({"componentId": "video", "path": "rows"})), video]))
            }
            2 => update((0..47).map(link).chain([column(id, json!([format!("{id}0")]))]).collect()),
            _ => write("/rows/-", json!({"rows": vec![1; 90]})),
        }
    })
}

fn start() -> String {
    surface(
        json!([column("root", json!({"componentId": "a", "path": "/rows"}))]),
        json!({"rows": [{"x": 1}, {"x": 2}]}),
    )
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_split_of_a_valid_stream_shows_what_the_whole_does(
        messages in vec(message(), 1..8),
        separator in select(&["\n", "", "\r\n```\nprose\n```json\n", "\n\ndata: "][..]),
        sizes in vec(1..40_usize, 1..8),
    ) {
        let mut judge = engine_with(&start());
        let valid = messages.into_iter().filter(|message| judge.push(message, Mode::Lenient).is_ok());
        let text = [start()].into_iter().chain(valid).collect::<Vec<_>>().join(separator);
        let (mut screen, mut stream) = (Screen::of(Engine::default()), Stream::new(Mode::Lenient));
        let (mut rest, mut sizes) = (text.as_bytes(), sizes.into_iter().cycle());
        while let Some(chunk) = rest.split_off(..sizes.next().unwrap().min(rest.len())).filter(|chunk| !chunk.is_empty()) {
            prop_assert_eq!(stream.feed(&mut screen.engine, chunk).errors, []);
            screen.sync();
        }
        prop_assert_eq!(stream.finish(&mut screen.engine).errors, []);
        screen.sync();
        let whole = Screen::showing(&text);
        prop_assert_eq!((screen.picture(), screen.engine.save()), (whole.picture(), whole.engine.save()));
    }

    #[test]
    fn any_chunking_of_any_stream_ends_as_one_chunk_does(
        messages in vec(prop_oneof![8 => message(), 1 => past_a_limit()], 1..10),
        separator in select(&["\n", "", "\r\n```\nprose\n```json\n", "\n\ndata: ", "\n/* note\n"][..]),
        damage in vec((any::<prop::sample::Index>(), select(&b"{}[]\",:\\/*\n`<d#\xff "[..])), 0..3),
        sizes in vec(1..40_usize, 1..8),
        is_strict: bool,
    ) {
        let mut bytes = messages.join(separator).into_bytes();
        damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        let run = |sizes: &[usize]| {
            let mode = if is_strict { Mode::Strict } else { Mode::Lenient };
            let (mut screen, mut stream) = (Screen::showing(&start()), Stream::new(mode));
            screen.push(&update(json!([field("a", json!(""))])));
            screen.enter(screen.key("TextField"), "typed");
            let (mut rest, mut sizes, mut errors) = (&bytes[..], sizes.iter().cycle(), Vec::new());
            while !rest.is_empty() {
                let chunk = rest.split_off(..rest.len().min(*sizes.next().unwrap())).unwrap();
                errors.extend(stream.feed(&mut screen.engine, chunk).errors);
                screen.sync();
            }
            errors.extend(stream.finish(&mut screen.engine).errors);
            screen.sync();
            (screen.picture(), screen.engine.save(), errors)
        };
        prop_assert_eq!(run(&sizes), run(&[usize::MAX]));
    }

    #[test]
    fn a_stream_refuses_the_messages_that_pushes_would(
        messages in vec(prop_oneof![3 => message(), 1 => past_a_limit()], 1..12),
    ) {
        let (mut pushed, mut streamed) = (engine_with(&start()), engine_with(&start()));
        let mut stream = Stream::new(Mode::Lenient);
        for message in messages.iter().filter(|text| !text.contains("deleteSurface")) {
            let errors = stream.feed(&mut streamed, format!("{message}\n").as_bytes()).errors;
            prop_assert_eq!(errors.is_empty(), pushed.push(message, Mode::Lenient).is_ok(), "{}", message);
        }
        prop_assert_eq!(streamed.save(), pushed.save());
    }

    #[test]
    fn the_patches_in_order_equal_a_fresh_render(steps in vec((message(), any::<bool>(), 0..6_usize), 1..16)) {
        let mut screen = Screen::showing(&start());
        for (message, takes_frame, typed_into) in steps {
            _ = screen.engine.push(&message, Mode::Lenient);
            if let Some(key) = screen.keys("TextField").get(typed_into) {
                screen.enter(*key, "typed");
            } else if takes_frame {
                screen.sync();
            }
        }
        screen.sync();
        let patched = screen.picture();
        screen.reload();
        prop_assert_eq!(&patched, &screen.picture());
        let mut copy = Engine::default();
        copy.restore(&screen.engine.save()).unwrap();
        prop_assert_eq!(patched, Screen::of(copy).picture());
    }

    #[test]
    fn a_refused_push_changes_nothing(
        before in vec(message(), 0..4),
        refused in vec(message(), 1..8),
        fault in select(&[r#"{"type":"form"}"#, r#"{"deleteSurface":"#, r#"{"updateComponents":{"surfaceId":"s","components":[{"id":"z","component":"Card","child":"z"}]}}"#][..]),
    ) {
        let mut screen = Screen::showing(&start());
        before.iter().for_each(|message| _ = screen.engine.push(message, Mode::Lenient));
        screen.sync();
        let (saved, picture) = (screen.engine.save(), screen.picture());
        let text = format!("{}\n{fault}", refused.join("\n"));
        prop_assert!(screen.engine.push(&text, Mode::Lenient).is_err());
        prop_assert_eq!((&screen.sync()["nodes"], screen.engine.save()), (&Value::Null, saved));
        screen.reload();
        prop_assert_eq!(screen.picture(), picture);
    }

    #[test]
    fn damaged_input_never_panics(
        messages in vec(message(), 1..4),
        damage in vec((any::<prop::sample::Index>(), select(&b"{}[]\",:\\/*\n`<d#\xff "[..])), 1..6),
        size in 1..50_usize,
    ) {
        let mut bytes = messages.join("\n").into_bytes();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        let (mut screen, mut stream) = (Screen::showing(&start()), Stream::new(Mode::Lenient));
        for chunk in bytes.chunks(size) {
            stream.feed(&mut screen.engine, chunk);
            screen.sync();
        }
        stream.finish(&mut screen.engine);
        screen.sync();
        let patched = screen.picture();
        screen.reload();
        prop_assert_eq!(patched, screen.picture());
    }
}
