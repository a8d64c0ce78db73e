//! The peak memory of a process that takes one costly input, with a page open.

use easel_core::a2ui::web::{PageId, Pages};
use easel_core::a2ui::{Engine, Mode, Stream};
use serde_json::{Value, json};

use crate::messages::*;
use crate::{MIB, capped, peak_bytes};

const MB: usize = 1_000_000;

/// Pushes the input to one engine, and streams it to another.
#[track_caller]
fn assert_peak(most: usize, input: &str) {
    for is_streamed in [false, true] {
        let (mut engine, mut pages) = (Engine::default(), Pages::default());
        pages.open(&mut engine, PageId(1));
        pages.connect(&mut engine, PageId(1), 1);
        if is_streamed {
            let mut stream = Stream::new(Mode::Lenient);
            input.as_bytes().chunks(4096).for_each(|chunk| _ = stream.feed(&mut engine, chunk));
            stream.finish(&mut engine);
        } else {
            _ = engine.push(input, Mode::Lenient);
        }
        pages.next_frame(&mut engine, PageId(1));
        assert!(peak_bytes() < most, "{} bytes; streamed: {is_streamed}", peak_bytes());
    }
}

fn start() -> String {
    surface(json!([text("root", "")]), json!({}))
}

/// A write of a list that holds `item` so often that it has about this many bytes.
fn list_of(item: &str, bytes: usize) -> String {
    let items = format!("[{}0]", format!("{item},").repeat(bytes / (item.len() + 1)));
    start() + &write("/l", json!("x")).replace(r#""x""#, &items)
}

#[test]
fn small_inputs_stay_within_64_mb() {
    capped(|| {
        let padding = (0..1000).map(|key| write(&format!("/p{key}/10000"), json!(1)));
        let field = json!({"id": "b", "component": "TextField", "label": "", "value": bind("/v")});
        let square = |n| {
            json!([column("root", json!(vec!["a"; n])), column("a", json!(vec!["b"; n])), field])
        };
        let doubled = repeated(5000, format("${/t}".repeat(100)));
        for input in [
            start() + &String::from_iter(padding),
            surface(square(70), json!({})),
            surface(square(300), json!({})),
            surface(doubled, json!({"t": "x".repeat(50_000)})),
        ] {
            assert!(input.len() < 100_000);
            assert_peak(64 * MB, &input);
        }
    });
}

#[test]
fn the_most_numbers_stay_within_256_mb() {
    capped(|| assert_peak(256 * MB, &list_of("0", 31 * MIB)));
}

#[test]
fn the_most_nested_objects_stay_within_256_mb() {
    capped(|| assert_peak(256 * MB, &list_of(r#"{"a":{"a":{"a":{"a":0}}}}"#, 31 * MIB)));
}

#[test]
fn a_card_is_redrawn_with_fresh_ids_in_flat_memory() {
    capped(|| {
        let mut engine = Engine::default();
        engine.push(&start(), Mode::Lenient).unwrap();
        let mut peak_after = |redraws: std::ops::Range<usize>| {
            for redraw in redraws {
                let ids: Vec<_> = (0..20).map(|row| format!("t{redraw}_{row}")).collect();
                let texts = ids.iter().map(|id| text(id, id.as_str()));
                let card = Value::from_iter(texts.chain([column("root", json!(ids))]));
                engine.push(&update(card), Mode::Lenient).unwrap();
            }
            peak_bytes()
        };
        let (early, late) = (peak_after(0..3000), peak_after(3000..11_000));
        assert!(late < early + 4 * MB, "{early} bytes became {late}");
    });
}
