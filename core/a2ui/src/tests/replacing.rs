//! A stream takes nothing off the screen before its replacement is there, and leaves no garbage.

use super::*;
use crate::Stream;

fn form() -> Screen {
    let components =
        json!([column("root", json!(["a", "b"])), text("a", "A"), field("b", bind("/b"))]);
    Screen::showing(&surface(components, json!({})))
}

/// Streams `input` in 4-byte chunks, and gives each different list of texts on the way.
fn stages(screen: &mut Screen, input: &str, check: impl Fn(&Screen)) -> Vec<Vec<Value>> {
    let (mut stream, mut stages) = (Stream::new(Mode::Lenient), vec![screen.texts()]);
    for chunk in input.as_bytes().chunks(4) {
        assert_eq!(stream.feed(&mut screen.engine, chunk).errors, []);
        screen.sync();
        check(screen);
        stages.push(screen.texts());
    }
    stages.dedup();
    stages
}

#[test]
fn old_children_stay_while_they_are_wrapped_in_one_message_or_in_several() {
    let parts = [
        column("root", json!(["title", "wrap"])),
        text("title", "T"),
        column("wrap", json!(["a", "b"])),
    ];
    for input in
        [update(parts.to_vec().into()), parts.iter().map(|part| update(json!([part]))).collect()]
    {
        let mut screen = form();
        let key = screen.key("TextField");
        let stages =
            stages(&mut screen, &input, |screen| assert_eq!(screen.keys("TextField"), [key]));
        assert_eq!(stages, [vec!["A"], vec!["T", "A"]]);
    }
}

#[test]
fn what_only_adds_is_shown_at_once_and_what_replaces_waits_for_its_message() {
    let parts = json!([
        column("root", json!(["a", "b", "c", "d"])),
        text("a", "New"),
        text("c", "C"),
        text("d", "D")
    ]);
    let stages = stages(&mut form(), &update(parts), |_| {});
    assert_eq!(stages, [vec!["A"], vec!["A", "C"], vec!["A", "C", "D"], vec!["New", "C", "D"]]);
}

#[test]
fn a_placeholder_stays_until_the_list_in_its_place_has_rows() {
    let list =
        json!([column("root", json!({"componentId": "row", "path": "/l"})), text("row", bind(""))]);
    let stages = stages(&mut form(), &(update(list) + &write("/l", json!(["one"]))), |_| {});
    assert_eq!(stages, [["A"], ["one"]]);
}

#[test]
fn a_line_of_text_gives_way_to_the_first_part_of_what_replaces_it() {
    let parts = [
        column("root", json!(["top", "b"])),
        column("top", json!(["a"])),
        text("a", "A"),
        text("b", "B"),
    ];
    let split = update(parts[..3].to_vec().into()) + &update(json!([parts[3]]));
    let one_each = parts.iter().map(|part| update(json!([part]))).collect();
    for input in [update(parts.to_vec().into()), split, one_each] {
        let mut screen = Screen::showing(&surface(json!([text("root", "Loading")]), json!({})));
        assert_eq!(
            stages(&mut screen, &input, |_| {}),
            [vec!["Loading"], vec!["A"], vec!["A", "B"]]
        );
    }
}

#[test]
fn a_new_root_in_v0_8_is_shown_once_it_has_come() {
    let labelled = |id| json!([{"id": id, "component": {"Text": {"text": {"literalString": id}}}}]);
    let mut screen = Screen::showing(&surface_v08(labelled("root"), json!([])));
    let begin = json!({"beginRendering": {"surfaceId": "s", "root": "next"}});
    let send = json!({"surfaceUpdate": {"surfaceId": "s", "components": labelled("next")}});
    assert_eq!(stages(&mut screen, &format!("{begin}{send}"), |_| {}), [["root"], ["next"]]);
}

#[test]
fn a_child_that_never_comes_holds_the_old_screen_only_until_the_next_message() {
    let typo = update(json!([column("root", json!(["c", "typo"])), text("c", "C")]));
    let ends: [fn(Stream, &mut Engine); 4] = [
        |mut stream, engine| {
            stream.feed(engine, write("/x", json!(1)).as_bytes());
            std::mem::forget(stream);
        },
        |stream, engine| {
            engine.push(&update(json!([column("root", json!(["c"]))])), Mode::Lenient).unwrap();
            std::mem::forget(stream);
        },
        |stream, engine| _ = stream.finish(engine),
        |stream, _| drop(stream),
    ];
    for end in ends {
        let (mut screen, mut stream) = (form(), Stream::new(Mode::Lenient));
        stream.feed(&mut screen.engine, typo.as_bytes());
        screen.sync();
        assert_eq!(screen.texts(), ["A"]);
        end(stream, &mut screen.engine);
        screen.sync();
        assert_eq!(screen.texts(), ["C"]);
    }
}

#[test]
fn a_message_past_a_limit_is_rolled_back_in_a_surface_of_any_size() {
    let ids: Vec<_> = (0..3000).map(|n| format!("t{n}")).collect();
    let components = ids.iter().map(|id| text(id, "")).chain([column("root", json!(ids))]);
    let mut engine = engine_with(&surface(components.collect(), json!({})));
    let mut stream = Stream::new(Mode::Lenient);
    let mut feed = |engine: &mut Engine, text: String| stream.feed(engine, text.as_bytes()).errors;
    assert_eq!(feed(&mut engine, update(json!([column("t5", json!(vec!["wide"; 800]))]))), []);
    let nested = |id, row| column(id, json!({"componentId": row, "path": "/l"}));
    assert_eq!(
        feed(&mut engine, update(json!([nested("t6", "r"), nested("r", "q"), nested("q", "t7")]))),
        []
    );
    let chain = (0..50).map(|n| column(&format!("t{}", 100 + n), json!([format!("t{}", 101 + n)])));
    let before = engine.save();
    for message in [
        update(json!([column("wide", json!(vec!["t7"; 400]))])),
        write("/l", json!(vec![1; 90])),
        update(chain.collect()),
    ] {
        assert_eq!(feed(&mut engine, message).len(), 1);
        assert_eq!(engine.save(), before);
    }
    assert_eq!(feed(&mut engine, write("/l", json!([1, 2]))), []);
}

#[test]
fn a_card_can_be_redrawn_with_fresh_ids_in_flat_memory() {
    let mut engine =
        engine_with(&surface(json!([text("waiting", "Sent before its parent")]), json!({})));
    let (mut stream, mut most) = (Stream::new(Mode::Lenient), [0; 2]);
    let card = |round: usize| {
        let (id, words) = (format!("t{round}"), "word ".repeat(2000));
        update(json!([column("root", json!([id])), text(&id, format!("{round} {words}"))]))
    };
    for round in 0..2000 {
        assert_eq!(stream.feed(&mut engine, card(round).as_bytes()).errors, []);
        most[round / 1000] = engine.model.bytes().max(most[round / 1000]);
    }
    assert!(most[1] <= most[0] * 11 / 10 && most[1] < 8 << 20, "{most:?}");
    let again = update(json!([column("root", json!(["t1990", "waiting"]))]));
    assert_eq!(engine.push(&again, Mode::Lenient).unwrap().warnings, []);
    let freed = engine.push(&update(json!([column("root", json!(["t0"]))])), Mode::Lenient);
    assert!(freed.unwrap().warnings[0].reason.contains("not defined"));
}
